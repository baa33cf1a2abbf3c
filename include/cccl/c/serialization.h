/* What the serialized builds of all algorithms share. */
#ifndef CCCL_C_SERIALIZATION_H
#define CCCL_C_SERIALIZATION_H

#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

/* The 32-bit word at byte 8 of a blob. */
typedef enum cccl_serialization_algo_t {
    CCCL_SERIALIZATION_ALGO_REDUCE = 1,
    CCCL_SERIALIZATION_ALGO_SCAN = 2,
    CCCL_SERIALIZATION_ALGO_SEGMENTED_REDUCE = 3,
    CCCL_SERIALIZATION_ALGO_TRANSFORM = 4,
    CCCL_SERIALIZATION_ALGO_BINARY_SEARCH = 5,
    CCCL_SERIALIZATION_ALGO_MERGE_SORT = 6,
    CCCL_SERIALIZATION_ALGO_RADIX_SORT = 7,
    CCCL_SERIALIZATION_ALGO_SEGMENTED_SORT = 8,
    CCCL_SERIALIZATION_ALGO_THREE_WAY_PARTITION = 9,
    CCCL_SERIALIZATION_ALGO_UNIQUE_BY_KEY = 10,
    CCCL_SERIALIZATION_ALGO_HISTOGRAM = 11,
    CCCL_SERIALIZATION_ALGO_FOR = 12
} cccl_serialization_algo_t;

/* Frees a blob that any `serialize` function returned. Null is allowed. */
CCCL_C_API void cccl_serialization_buffer_free(void* buffer);

CCCL_C_EXTERN_C_END

#endif
