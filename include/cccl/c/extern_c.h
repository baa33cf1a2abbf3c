/* Opens and closes a block of C linkage. */
#ifndef CCCL_C_EXTERN_C_H
#define CCCL_C_EXTERN_C_H

#ifdef __cplusplus
#define CCCL_C_EXTERN_C_BEGIN extern "C" {
#define CCCL_C_EXTERN_C_END }
#else
#define CCCL_C_EXTERN_C_BEGIN
#define CCCL_C_EXTERN_C_END
#endif

#endif
