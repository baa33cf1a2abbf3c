#include "device.hpp"

#include "error.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nanobind/nanobind.h>

#include <map>

namespace binding {
namespace {

// Opened on first use, so that the package imports and compiles with no driver.
void* driver_symbol(const char* name) {
    void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    void* symbol = library == nullptr ? nullptr : dlsym(library, name);
    if (symbol == nullptr)
        throw Error(CUDA_ERROR_NO_DEVICE, fmt::format("running needs the NVIDIA driver: {}", dlerror()));
    return symbol;
}

// The second macro sees a name after cuda.h has renamed it to its current version.
#define DRIVER(function) DRIVER_SYMBOL(function)
#define DRIVER_SYMBOL(function)                                                                                        \
    [] {                                                                                                               \
        static const auto found = reinterpret_cast<decltype(&(function))>(driver_symbol(#function));                   \
        return found;                                                                                                  \
    }()

void check(CUresult result, std::string_view action) {
    if (result == CUDA_SUCCESS)
        return;
    const char* reason = nullptr;
    DRIVER(cuGetErrorString)(result, &reason);
    throw Error(result, fmt::format("{}: {}", action, reason == nullptr ? "unknown error" : reason));
}

// Never released, like the array libraries' own references.
CUcontext primary_context(int number) {
    thread_local std::map<int, CUcontext> retained;
    CUcontext& context = retained[number];
    if (context == nullptr) {
        CUdevice device = 0;
        check(DRIVER(cuInit)(0), "cannot start the CUDA driver");
        check(DRIVER(cuDeviceGet)(&device, number), "cannot find the arrays' GPU");
        check(DRIVER(cuDevicePrimaryCtxRetain)(&context, device), "cannot open the arrays' GPU");
    }
    return context;
}

} // namespace

DeviceScope::DeviceScope(int device) {
    CUcontext wanted = primary_context(device);
    CUcontext current = nullptr;
    check(DRIVER(cuCtxGetCurrent)(&current), "cannot get the current context");
    if (current == wanted)
        return;
    check(DRIVER(cuCtxPushCurrent)(wanted), "cannot make a context current");
    pushed_ = true;
}

DeviceScope::~DeviceScope() {
    CUcontext popped = nullptr;
    if (pushed_)
        DRIVER(cuCtxPopCurrent)(&popped);
}

void synchronize(int device, std::uintptr_t stream) {
    const nanobind::gil_scoped_release released;
    const DeviceScope scope(device);
    check(DRIVER(cuStreamSynchronize)(reinterpret_cast<CUstream>(stream)), "cannot wait for the stream");
}

void copy_to_host(int device, void* to, const void* from, std::size_t bytes) {
    const nanobind::gil_scoped_release released;
    const DeviceScope scope(device);
    check(DRIVER(cuMemcpyDtoH)(to, reinterpret_cast<CUdeviceptr>(from), bytes), "cannot copy from the GPU");
}

void copy_to_device(int device, void* to, const void* from, std::size_t bytes) {
    const nanobind::gil_scoped_release released;
    const DeviceScope scope(device);
    check(DRIVER(cuMemcpyHtoD)(reinterpret_cast<CUdeviceptr>(to), from, bytes), "cannot copy to the GPU");
    // From pageable memory, the copy returns before the bytes have arrived.
    check(DRIVER(cuStreamSynchronize)(CU_STREAM_LEGACY), "cannot copy to the GPU");
}

} // namespace binding
