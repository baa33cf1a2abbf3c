// The CUDA driver, opened on first use so that the library loads and compiles without one.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include <string_view>

// Each entry point, with the version of its signature. The versions are fixed, so that a newer toolkit cannot change
// them.
#define JITPRIM_DRIVER_FUNCTIONS(X)                                                                                    \
    X(cuInit, 2000)                                                                                                    \
    X(cuGetErrorString, 6000)                                                                                          \
    X(cuDeviceGet, 2000)                                                                                               \
    X(cuDeviceGetAttribute, 2000)                                                                                      \
    X(cuDevicePrimaryCtxRetain, 7000)                                                                                  \
    X(cuCtxGetCurrent, 4000)                                                                                           \
    X(cuCtxGetDevice, 2000)                                                                                            \
    X(cuCtxPushCurrent, 4000)                                                                                          \
    X(cuCtxPopCurrent, 4000)                                                                                           \
    X(cuCtxGetId, 12000)                                                                                               \
    X(cuMemHostRegister, 6050)                                                                                         \
    X(cuMemHostGetDevicePointer, 3020)                                                                                 \
    X(cuMemcpyDtoDAsync, 3020)                                                                                         \
    X(cuStreamSynchronize, 2000)                                                                                       \
    X(cuStreamIsCapturing, 10000)                                                                                      \
    X(cuStreamGetCtx, 9020)                                                                                            \
    X(cuLibraryLoadData, 12000)                                                                                        \
    X(cuLibraryUnload, 12000)                                                                                          \
    X(cuLibraryGetKernel, 12000)                                                                                       \
    X(cuKernelGetAttribute, 12000)                                                                                     \
    X(cuKernelSetAttribute, 12000)                                                                                     \
    X(cuKernelGetFunction, 12000)                                                                                      \
    X(cuThreadExchangeStreamCaptureMode, 10010)                                                                        \
    X(cuMemPoolCreate, 11020)                                                                                          \
    X(cuMemPoolSetAttribute, 11020)                                                                                    \
    X(cuMemPoolTrimTo, 11020)                                                                                          \
    X(cuMemAllocFromPoolAsync, 11020)                                                                                  \
    X(cuMemFreeAsync, 11020)                                                                                           \
    X(cuLaunchKernelEx, 11060)                                                                                         \
    X(cuMemsetD32Async, 3020)

namespace jitprim {

struct Driver {
// Token pasting keeps cuda.h's macros from renaming the functions.
#define JITPRIM_DECLARE(name, version) PFN_##name##_v##version name##_;
    JITPRIM_DRIVER_FUNCTIONS(JITPRIM_DECLARE)
#undef JITPRIM_DECLARE

    int version; // 1000 * major + 10 * minor, of the newest CUDA that it supports
};

// The initialised driver. Throws if there is none, or no GPU.
const Driver& driver();

// Throws "`action`: the driver's reason".
[[noreturn]] void throw_failure(CUresult result, std::string_view action);

inline void check(CUresult result, std::string_view action) {
    if (result != CUDA_SUCCESS)
        throw_failure(result, action);
}

} // namespace jitprim
