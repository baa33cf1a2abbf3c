/* Finding out why a blob cannot be used. */
#ifndef CCCL_C_SERIALIZATION_DIAGNOSTICS_H
#define CCCL_C_SERIALIZATION_DIAGNOSTICS_H

#include <cuda.h>

#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

/* The message of this thread's latest `serialize`, `deserialize` or `validate_blob`: empty if it succeeded, never
 * null. The library owns it, and it lasts until the thread's next such call. */
CCCL_C_API const char* cccl_serialization_last_error(void);

/* Checks a blob's header only. Returns CUDA_ERROR_INVALID_VALUE if it is no blob, and CUDA_ERROR_NO_BINARY_FOR_GPU if
 * its cubin cannot run on the current context's device (device 0 without a context). With no device, any target
 * passes. */
CCCL_C_API CUresult cccl_serialization_validate_blob(const void* blob, size_t size);

CCCL_C_EXTERN_C_END

#endif
