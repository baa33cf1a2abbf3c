#include "device.h"

#include <jitprim/jitprim.h>

#include <err.h>
#include <stdlib.h>

void require_cuda(CUresult result, const char* call) {
    if (result != CUDA_SUCCESS)
        errx(1, "%s failed with CUresult %d", call, (int)result);
}

void require_jitprim(CUresult result) {
    if (result != CUDA_SUCCESS)
        errx(1, "%s", jitprim_last_error());
}

CUdevice use_first_device(void) {
    CUdevice device = 0;
    CUcontext context = NULL;
    if (cuInit(0) != CUDA_SUCCESS || cuDeviceGet(&device, 0) != CUDA_SUCCESS)
        errx(1, "there is no GPU");
    CUDA(cuDevicePrimaryCtxRetain(&context, device));
    CUDA(cuCtxSetCurrent(context));
    return device;
}

void* allocate(size_t count, size_t size) {
    void* memory = calloc(count, size);
    if (memory == NULL)
        err(1, "cannot allocate %zu items", count);
    return memory;
}

void* copy_to_device(const void* values, size_t bytes) {
    CUdeviceptr address = 0;
    CUDA(cuMemAlloc(&address, bytes));
    CUDA(cuMemcpyHtoD(address, values, bytes));
    return (void*)address;
}

void copy_to_host(void* values, const void* device_values, size_t bytes) {
    CUDA(cuMemcpyDtoH(values, (CUdeviceptr)device_values, bytes));
}

void free_on_device(const void* device_values) {
    CUDA(cuMemFree((CUdeviceptr)device_values));
}
