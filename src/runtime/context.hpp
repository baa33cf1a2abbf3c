// Which context and device a call works on.
#pragma once

#include "core/integers.cuh"

#include <cuda.h>

#include <optional>

namespace jitprim {

CUcontext current_context();

// Makes sure that a context is current for the length of a call: the stream's, else the thread's own, else the primary
// context of device 0.
class ContextScope {
public:
    explicit ContextScope(CUstream stream);
    ~ContextScope();
    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;

private:
    bool pushed_ = false;
};

bool is_capturing(CUstream stream);

// While this lives, the thread may make calls that would otherwise spoil a capture that any thread has begun.
class RelaxedCapture {
public:
    RelaxedCapture();
    ~RelaxedCapture();
    RelaxedCapture(const RelaxedCapture&) = delete;
    RelaxedCapture& operator=(const RelaxedCapture&) = delete;

private:
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

// The current context's device, else device 0. Creates no context.
CUdevice current_device();

u32 multiprocessor_count(CUdevice device);
u32 shared_bytes_per_multiprocessor(CUdevice device);

// 10 * major + minor.
u32 compute_capability(CUdevice device);

// The compute capability of the current device, or nothing on a machine with no driver or no GPU.
std::optional<u32> find_compute_capability();

} // namespace jitprim
