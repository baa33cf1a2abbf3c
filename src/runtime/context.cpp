#include "runtime/context.hpp"

#include "runtime/driver.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

CUdevice first_device() {
    CUdevice device = 0;
    check(driver().cuDeviceGet_(&device, 0), "cannot find device 0");
    return device;
}

// Retained once and never released: releasing the last reference would destroy it under the work just enqueued.
CUcontext primary_context() {
    static CUcontext context = [] {
        CUcontext retained = nullptr;
        check(driver().cuDevicePrimaryCtxRetain_(&retained, first_device()), "cannot open device 0");
        return retained;
    }();
    return context;
}

u32 attribute(CUdevice device, CUdevice_attribute which) {
    int value = 0;
    check(driver().cuDeviceGetAttribute_(&value, which, device), "cannot query the device");
    return static_cast<u32>(value);
}

struct DeviceFacts {
    u32 multiprocessors;
    u32 shared_bytes;
    u32 compute_capability;
};

// The facts are cached, since asking the driver at every run would be a good part of a small run's host time.
const DeviceFacts& facts_of(CUdevice device) {
    thread_local std::optional<std::pair<CUdevice, DeviceFacts>> latest;
    if (!latest || latest->first != device) {
        latest = {device,
                  {attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                   attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
                   10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                       attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)}};
    }
    return latest->second;
}

} // namespace

CUcontext current_context() {
    CUcontext context = nullptr;
    check(driver().cuCtxGetCurrent_(&context), "cannot get the current context");
    return context;
}

ContextScope::ContextScope(CUstream stream) {
    CUcontext current = current_context();
    CUcontext context = current;
    if (stream != nullptr && stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD)
        check(driver().cuStreamGetCtx_(stream, &context), "stream has no context");
    else if (current == nullptr)
        context = primary_context();
    if (context == current)
        return;
    check(driver().cuCtxPushCurrent_(context), "cannot make a context current");
    pushed_ = true;
}

ContextScope::~ContextScope() {
    CUcontext popped = nullptr;
    if (pushed_)
        driver().cuCtxPopCurrent_(&popped);
}

bool is_capturing(CUstream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    // The legacy stream cannot be captured.
    if (stream != nullptr && stream != CU_STREAM_LEGACY)
        check(driver().cuStreamIsCapturing_(stream, &status), "cannot query stream");
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

RelaxedCapture::RelaxedCapture() {
    driver().cuThreadExchangeStreamCaptureMode_(&mode_);
}

RelaxedCapture::~RelaxedCapture() {
    driver().cuThreadExchangeStreamCaptureMode_(&mode_);
}

CUdevice current_device() {
    CUdevice device = 0;
    return driver().cuCtxGetDevice_(&device) == CUDA_SUCCESS ? device : first_device();
}

u32 multiprocessor_count(CUdevice device) {
    return facts_of(device).multiprocessors;
}

u32 shared_bytes_per_multiprocessor(CUdevice device) {
    return facts_of(device).shared_bytes;
}

u32 compute_capability(CUdevice device) {
    return facts_of(device).compute_capability;
}

std::optional<u32> find_compute_capability() {
    try {
        return compute_capability(current_device());
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace jitprim
