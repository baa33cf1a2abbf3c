/* jitprim's own C API. */
#ifndef JITPRIM_JITPRIM_H
#define JITPRIM_JITPRIM_H

#include <cuda.h>

#include <jitprim/descriptors.h>

CCCL_C_EXTERN_C_BEGIN

/* Why this thread's latest failed call failed, through either API: empty if none has, never null. The library owns the
 * text, and it lasts until the thread's next failure. */
CCCL_C_API const char* jitprim_last_error(void);

CCCL_C_EXTERN_C_END

#endif
