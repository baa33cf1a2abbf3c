// The little that the binding asks of the driver itself. Array libraries name a device by its number, and work in its
// primary context.
#pragma once

#include <cuda.h>

#include <cstdint>

namespace binding {

// Makes a device's primary context current while it lives.
class DeviceScope {
public:
    explicit DeviceScope(int device);
    ~DeviceScope();
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;

private:
    bool pushed_ = false;
};

// These three release the GIL, and return when the work is done.
void synchronize(int device, std::uintptr_t stream);
void copy_to_host(int device, void* to, const void* from, std::size_t bytes);
void copy_to_device(int device, void* to, const void* from, std::size_t bytes);

} // namespace binding
