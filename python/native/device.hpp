// The little that the binding asks of the driver itself. Array libraries name a device by its number.
#pragma once

#include <cuda.h>
#include <nanobind/nanobind.h>

namespace binding {

// Makes a context of a device current while it lives. That is the caller's own if it has one on the device, such as a
// green context, and else the primary one.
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
