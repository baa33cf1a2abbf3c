// The device, and arrays on it, for the tests and the benchmark.
#pragma once

#include "support/descriptors.hpp"

#include <cuda.h>

#include <array>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace support {

inline void check(CUresult result, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    if (result != CUDA_SUCCESS)
        throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": CUresult " +
                                 std::to_string(result));
}

// Makes device 0's primary context current in this thread.
inline void use_device() {
    static CUcontext context = [] {
        CUcontext primary = nullptr;
        check(cuInit(0));
        check(cuDevicePrimaryCtxRetain(&primary, 0));
        return primary;
    }();
    check(cuCtxSetCurrent(context));
}

inline std::string device_name() {
    use_device();
    std::array<char, 256> name{};
    check(cuDeviceGetName(name.data(), name.size(), 0));
    return name.data();
}

inline int device_attribute(CUdevice_attribute which) {
    use_device();
    int value = 0;
    check(cuDeviceGetAttribute(&value, which, 0));
    return value;
}

// 10 * major + minor.
inline int device_target() {
    return 10 * device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

// Ends where its allocation ends, so that the emulator and compute-sanitizer see any overrun. It begins `offset`
// elements into it, and starts out as 0xFF bytes.
template <class T>
class DeviceArray {
public:
    explicit DeviceArray(std::size_t size, std::size_t offset = 0) : size_(size), offset_(offset) {
        use_device();
        if (size + offset == 0)
            return;
        check(cuMemAlloc(&allocation_, (size + offset) * sizeof(T)));
        check(cuMemsetD8(allocation_, 0xFF, (size + offset) * sizeof(T)));
        check(cuStreamSynchronize(nullptr));
    }

    explicit DeviceArray(const std::vector<T>& values, std::size_t offset = 0) : DeviceArray(values.size(), offset) {
        write(values);
    }

    DeviceArray(DeviceArray&& other) noexcept
        : size_(other.size_), offset_(other.offset_), allocation_(std::exchange(other.allocation_, 0)) {}
    DeviceArray& operator=(DeviceArray&&) = delete;

    ~DeviceArray() {
        if (allocation_ != 0)
            cuMemFree(allocation_);
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] CUdeviceptr address() const { return allocation_ + offset_ * sizeof(T); }
    [[nodiscard]] T* data() const { return reinterpret_cast<T*>(address()); }
    [[nodiscard]] cccl_iterator_t begin(std::size_t skipped = 0) const { return pointer(data() + skipped); }

    void write(const std::vector<T>& values) const {
        if (!values.empty())
            check(cuMemcpyHtoD(address(), values.data(), values.size() * sizeof(T)));
        check(cuStreamSynchronize(nullptr));
    }

    [[nodiscard]] std::vector<T> read() const {
        std::vector<T> values(size_);
        if (size_ != 0)
            check(cuMemcpyDtoH(values.data(), address(), size_ * sizeof(T)));
        return values;
    }

private:
    std::size_t size_;
    std::size_t offset_;
    CUdeviceptr allocation_ = 0;
};

} // namespace support
