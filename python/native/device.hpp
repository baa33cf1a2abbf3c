// The little that the binding asks of the driver itself. Array libraries name a device by its number.
#pragma once

#include <cuda.h>
#include <nanobind/nanobind.h>

#include <vector>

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

// Host memory to which a call's kernels write its counts. That is quicker than to allocate them and copy them back. The
// context must stay current while this object lives, and the thread must hold the GIL to use it.
class HostCounts {
public:
    explicit HostCounts(CUstream stream);
    ~HostCounts();
    HostCounts(const HostCounts&) = delete;
    HostCounts& operator=(const HostCounts&) = delete;

    [[nodiscard]] void* address() const { return memory_; }

    // Waits for the stream. It throws if a kernel has met an index out of range.
    nanobind::bytes wait();

private:
    CUstream stream_;
    std::vector<void*>& spares_;
    void* memory_ = nullptr;
    bool has_waited_ = false;
};

bool is_capturing(CUstream stream);

void bind_devices(nanobind::module_& module);

} // namespace binding
