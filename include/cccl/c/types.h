/* The descriptors of the cccl.c.parallel ABI. */
#ifndef CCCL_C_TYPES_H
#define CCCL_C_TYPES_H

#ifndef CCCL_C_EXPERIMENTAL
#error "Define CCCL_C_EXPERIMENTAL to use the cccl/c headers, or include <jitprim/jitprim.h> instead."
#endif

/* They are shared with jitprim's own API, which needs no macro. */
#include <jitprim/descriptors.h>

#endif
