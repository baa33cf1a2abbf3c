/* What the examples need for memory and from the CUDA driver. Each function ends the program with a message if it
 * fails. */
#ifndef DEVICE_H
#define DEVICE_H

#include <cuda.h>

#define CUDA(call) require_cuda(call, #call)

void require_cuda(CUresult result, const char* call);
void require_jitprim(CUresult result);

/* Makes the primary context of device 0 current. */
CUdevice use_first_device(void);

/* Zeroed host memory. */
void* allocate(size_t count, size_t size);

/* Allocates device memory, and fills it. */
void* copy_to_device(const void* values, size_t bytes);
void copy_to_host(void* values, const void* device_values, size_t bytes);
void free_on_device(const void* device_values);

#endif
