/* How a caller describes types, values, operators and iterators, to jitprim's own API and to the compatible one.
 * Every layout and value here is fixed by the cccl.c.parallel ABI. */
#ifndef JITPRIM_DESCRIPTORS_H
#define JITPRIM_DESCRIPTORS_H

#include <stddef.h>
#include <stdint.h>

#include <cccl/c/extern_c.h>

#define CCCL_C_API __attribute__((visibility("default")))

CCCL_C_EXTERN_C_BEGIN

typedef enum cccl_type_enum {
    CCCL_INT8 = 0,
    CCCL_INT16 = 1,
    CCCL_INT32 = 2,
    CCCL_INT64 = 3,
    CCCL_UINT8 = 4,
    CCCL_UINT16 = 5,
    CCCL_UINT32 = 6,
    CCCL_UINT64 = 7,
    CCCL_FLOAT16 = 8,
    CCCL_FLOAT32 = 9,
    CCCL_FLOAT64 = 10,
    CCCL_STORAGE = 11, /* Any trivially copyable struct. Every other type is called primitive. */
    CCCL_BOOLEAN = 12,
    CCCL_BFLOAT16 = 13
} cccl_type_enum;

typedef struct cccl_type_info {
    size_t size;      /* 1 to 1,024, a multiple of the alignment */
    size_t alignment; /* a power of two, at most 128 */
    cccl_type_enum type;
} cccl_type_info;

typedef struct cccl_value_t {
    cccl_type_info type;
    void* state; /* The value, in host memory. It is copied before a call returns. */
} cccl_value_t;

/* The kinds from CCCL_PLUS on are built in for primitive types. On structs they mean the same as CCCL_STATELESS. */
typedef enum cccl_op_kind_t {
    CCCL_STATELESS = 0,
    CCCL_STATEFUL = 1,
    CCCL_PLUS = 2,
    CCCL_MINUS = 3,
    CCCL_MULTIPLIES = 4,
    CCCL_DIVIDES = 5,
    CCCL_MODULUS = 6,
    CCCL_EQUAL_TO = 7,
    CCCL_NOT_EQUAL_TO = 8,
    CCCL_GREATER = 9,
    CCCL_LESS = 10,
    CCCL_GREATER_EQUAL = 11,
    CCCL_LESS_EQUAL = 12,
    CCCL_LOGICAL_AND = 13,
    CCCL_LOGICAL_OR = 14,
    CCCL_LOGICAL_NOT = 15,
    CCCL_BIT_AND = 16,
    CCCL_BIT_OR = 17,
    CCCL_BIT_XOR = 18,
    CCCL_BIT_NOT = 19,
    CCCL_IDENTITY = 20,
    CCCL_NEGATE = 21,
    CCCL_MINIMUM = 22,
    CCCL_MAXIMUM = 23
} cccl_op_kind_t;

typedef enum cccl_op_code_type { CCCL_OP_LTOIR = 0, CCCL_OP_CPP_SOURCE = 1 } cccl_op_code_type;

/* An `extern "C" __device__ void` function of pointers: the state if CCCL_STATEFUL, the arguments, the result. */
typedef struct cccl_op_t {
    cccl_op_kind_t type;
    const char* name;
    const char* code; /* `code_size` bytes; no terminator is needed */
    size_t code_size;
    cccl_op_code_type code_type;
    size_t size; /* `size`, `alignment` and `state` describe the host copy of the state, for CCCL_STATEFUL only. */
    size_t alignment;
    void* state;
    const char** extra_ltoirs; /* Further modules to link. The arrays are read only if the count is above 0. */
    size_t* extra_ltoir_sizes;
    size_t num_extra_ltoirs;
    cccl_op_code_type* extra_code_types; /* Null means that all are LTO-IR. */
} cccl_op_t;

/* Options for compiling the caller's source. */
typedef struct cccl_build_config {
    const char** extra_compile_flags; /* one NVRTC option each */
    size_t num_extra_compile_flags;
    const char** extra_include_dirs; /* bare directories, without -I */
    size_t num_extra_include_dirs;
} cccl_build_config;

typedef enum cccl_iterator_kind_t { CCCL_POINTER = 0, CCCL_ITERATOR = 1 } cccl_iterator_kind_t;

typedef union {
    int64_t signed_offset;
    uint64_t unsigned_offset;
} cccl_increment_t;

typedef void (*cccl_host_op_fn_ptr_t)(void*, cccl_increment_t);

/* For CCCL_POINTER, `state` is the device address of element 0, and the only other member that is read is `value_type`.
 * For CCCL_ITERATOR, `state` is `size` bytes of host memory. A kernel reaches element i by copying the state, calling
 * advance(state, &i) with a uint64_t, and then calling dereference(state, value). */
typedef struct cccl_iterator_t {
    size_t size;
    size_t alignment;
    cccl_iterator_kind_t type;
    cccl_op_t advance;
    cccl_op_t dereference;
    cccl_type_info value_type;
    void* state;
    cccl_host_op_fn_ptr_t host_advance; /* never read */
} cccl_iterator_t;

typedef enum cccl_sort_order_t { CCCL_ASCENDING = 0, CCCL_DESCENDING = 1 } cccl_sort_order_t;

typedef enum cccl_init_kind_t { CCCL_VALUE_INIT = 0, CCCL_FUTURE_VALUE_INIT = 1, CCCL_NO_INIT = 2 } cccl_init_kind_t;

typedef enum cccl_determinism_t {
    CCCL_NOT_GUARANTEED = 0,
    CCCL_RUN_TO_RUN = 1, /* The same call on the same GPU gives the same bits. */
    CCCL_GPU_TO_GPU = 2  /* The bits depend on neither the GPU model, the addresses nor the tuning. */
} cccl_determinism_t;

typedef enum cccl_binary_search_mode_t {
    CCCL_BINARY_SEARCH_LOWER_BOUND = 0,
    CCCL_BINARY_SEARCH_UPPER_BOUND = 1
} cccl_binary_search_mode_t;

typedef enum cccl_payload_kind_t { CCCL_PAYLOAD_LTOIR = 0, CCCL_PAYLOAD_CUBIN = 1 } cccl_payload_kind_t;

CCCL_C_EXTERN_C_END

#endif
