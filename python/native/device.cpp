#include "device.hpp"

#include "error.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nanobind/stl/optional.h>

#include <map>
#include <optional>

namespace binding {

namespace nb = nanobind;

namespace {

// Opened on first use, so that the package imports and compiles with no driver.
void* driver_symbol(const char* name) {
    void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    void* symbol = library == nullptr ? nullptr : dlsym(library, name);
    if (symbol == nullptr)
        throw Error(CUDA_ERROR_NO_DEVICE, fmt::format("running needs the NVIDIA driver: {}", dlerror()));
    return symbol;
}

// Going through a second macro lets cuda.h first rename the function to its current version, which may end in _v2.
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

CUdevice device_numbered(int number) {
    CUdevice device = 0;
    check(DRIVER(cuInit)(0), "cannot start the CUDA driver");
    check(DRIVER(cuDeviceGet)(&device, number), "cannot find the arrays' GPU");
    return device;
}

// Gives nothing if the thread has no context, or if the driver has not started.
std::optional<CUdevice> current_device() {
    CUdevice device = 0;
    return DRIVER(cuCtxGetDevice)(&device) == CUDA_SUCCESS ? std::optional(device) : std::nullopt;
}

// The context is never released. The array libraries hold theirs in the same way.
CUcontext primary_context(int number) {
    thread_local std::map<int, CUcontext> retained;
    CUcontext& context = retained[number];
    if (context == nullptr)
        check(DRIVER(cuDevicePrimaryCtxRetain)(&context, device_numbered(number)), "cannot open the arrays' GPU");
    return context;
}

// With no number, this asks about the current device, or else about device 0.
int compute_capability(std::optional<int> number) {
    const CUdevice device = device_numbered(number.value_or(current_device().value_or(0)));
    const auto attribute = [&](CUdevice_attribute which) {
        int value = 0;
        check(DRIVER(cuDeviceGetAttribute)(&value, which, device), "cannot ask for the GPU's compute capability");
        return value;
    };
    return 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

// Waits for a stream, or with none for the whole context. Then throws if a kernel has met an index out of range.
void wait(int device, std::optional<std::uintptr_t> stream) {
    const DeviceScope scope(device);
    if (!stream)
        check(DRIVER(cuCtxSynchronize)(), "cannot wait for the GPU");
    require_success(jitprim_check(reinterpret_cast<CUstream>(stream.value_or(0))));
}

// download() and upload() copy in the caller's stream, since a plain cuMemcpy would wait for the default stream too.
nb::bytes download(int device, std::uintptr_t stream, CUdeviceptr from, std::size_t size) {
    std::string bytes(size, '\0');
    {
        const nb::gil_scoped_release released;
        const DeviceScope scope(device);
        check(DRIVER(cuMemcpyDtoHAsync)(bytes.data(), from, size, reinterpret_cast<CUstream>(stream)),
              "cannot copy from the GPU");
        wait(device, stream);
    }
    return nb::bytes(bytes.data(), size);
}

void upload(int device, std::uintptr_t stream, CUdeviceptr to, const nb::bytes& given) {
    const std::string_view bytes(given.c_str(), given.size());
    const nb::gil_scoped_release released;
    const DeviceScope scope(device);
    check(DRIVER(cuMemcpyHtoDAsync)(to, bytes.data(), bytes.size(), reinterpret_cast<CUstream>(stream)),
          "cannot copy to the GPU");
    wait(device, stream);
}

// A partition has the most counts: three, of 64 bits.
constexpr std::size_t most_count_bytes = 3 * sizeof(int64_t);

void* allocate_counts() {
    // Outside the relaxed mode, the allocation would break a graph that another thread is capturing.
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    DRIVER(cuThreadExchangeStreamCaptureMode)(&mode);
    void* memory = nullptr;
    const CUresult result = DRIVER(cuMemHostAlloc)(&memory, most_count_bytes, CU_MEMHOSTALLOC_DEVICEMAP);
    DRIVER(cuThreadExchangeStreamCaptureMode)(&mode);
    check(result, "cannot allocate the host memory for a count");
    return memory;
}

// The current context's memory for counts that no call is using. The driver frees it with the context.
std::vector<void*>& spare_counts() {
    static auto* const by_context = new std::map<unsigned long long, std::vector<void*>>;
    unsigned long long context = 0;
    check(DRIVER(cuCtxGetId)(nullptr, &context), "cannot identify the current context");
    return (*by_context)[context];
}

} // namespace

HostCounts::HostCounts(CUstream stream) : stream_(stream), spares_(spare_counts()) {
    if (spares_.empty()) {
        memory_ = allocate_counts();
        return;
    }
    memory_ = spares_.back();
    spares_.pop_back();
}

HostCounts::~HostCounts() {
    // A call that failed midway may have enqueued a kernel that has yet to write its count.
    if (!has_waited_) {
        const nb::gil_scoped_release released;
        DRIVER(cuStreamSynchronize)(stream_);
    }
    spares_.push_back(memory_);
}

nb::bytes HostCounts::wait() {
    {
        const nb::gil_scoped_release released;
        require_success(jitprim_check(stream_));
    }
    has_waited_ = true;
    return nb::bytes(memory_, most_count_bytes);
}

DeviceScope::DeviceScope(int device) {
    // A CUdevice is the device's number.
    if (current_device() == device)
        return;
    check(DRIVER(cuCtxPushCurrent)(primary_context(device)), "cannot make a context current");
    pushed_ = true;
}

DeviceScope::~DeviceScope() {
    CUcontext popped = nullptr;
    if (pushed_)
        DRIVER(cuCtxPopCurrent)(&popped);
}

bool is_capturing(CUstream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (stream != nullptr && stream != CU_STREAM_LEGACY)
        check(DRIVER(cuStreamIsCapturing)(stream, &status), "cannot ask whether the stream is captured");
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void bind_devices(nb::module_& module) {
    using namespace nb::literals;
    module.attr("LEGACY_STREAM") = reinterpret_cast<std::uintptr_t>(CU_STREAM_LEGACY);
    module.def("compute_capability", compute_capability, "device"_a.none());
    module.def("is_capturing", [](std::uintptr_t stream) { return is_capturing(reinterpret_cast<CUstream>(stream)); });
    module.def("wait", wait, "device"_a, "stream"_a.none(), nb::call_guard<nb::gil_scoped_release>());
    module.def("download", download);
    module.def("upload", upload);
}

} // namespace binding
