// The little that the binding asks of the driver itself. Array libraries name a device by its number.
#pragma once

#include <cuda.h>
#include <nanobind/nanobind.h>

namespace binding {

// Makes a context of the device current for as long as this object lives. If the thread already has a context on that
// device, such as a green context, it stays. Otherwise the primary context is used.
class DeviceScope {
public:
    explicit DeviceScope(int device);
    ~DeviceScope();
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;

private:
    bool pushed_ = false;
};

bool is_capturing(CUstream stream);

void bind_devices(nanobind::module_& module);

} // namespace binding
