/* The algorithms and the members of their arguments, as data. A language binding can serve every algorithm from these
 * tables, with no code for any one of them. The library owns the tables, and they last as long as it is loaded. */
#ifndef JITPRIM_REFLECTION_H
#define JITPRIM_REFLECTION_H

#include <stdbool.h>

#include <jitprim/plan.h>

CCCL_C_EXTERN_C_BEGIN

typedef enum jitprim_member_kind {
    JITPRIM_MEMBER_INPUT = 0,    /* a cccl_iterator_t that is read */
    JITPRIM_MEMBER_OUTPUT = 1,   /* a cccl_iterator_t that is written */
    JITPRIM_MEMBER_OPERATOR = 2, /* a cccl_op_t */
    JITPRIM_MEMBER_VALUE = 3,    /* a cccl_value_t */
    JITPRIM_MEMBER_TYPE = 4,     /* a cccl_type_info */
    JITPRIM_MEMBER_SWITCH = 5,   /* a bool */
    JITPRIM_MEMBER_UINT64 = 6,   /* a uint64_t */
    JITPRIM_MEMBER_UINT32 = 7,   /* a uint32_t */
    JITPRIM_MEMBER_INT = 8,      /* an int */
    JITPRIM_MEMBER_ADDRESS = 9   /* a pointer into host memory */
} jitprim_member_kind;

typedef struct jitprim_member {
    const char* name; /* its path in the struct, such as "in" or "segments.begins" */
    size_t offset;    /* in bytes */
    jitprim_member_kind kind;
    bool is_required;
} jitprim_member;

typedef struct jitprim_algorithm {
    const char* name; /* the X of jitprim_X() */
    size_t args_size; /* of jitprim_X_args */
    CUresult (*run)(const jitprim_plan* plan, const void* args, const jitprim_env* env);
    CUresult (*compile)(jitprim_plan** plan, const void* args, const jitprim_env* env);
} jitprim_algorithm;

/* Both give null for an index past the last. jitprim_member_at() also gives null for an algorithm that did not come
 * from jitprim_algorithm_at().
 */
CCCL_C_API const jitprim_algorithm* jitprim_algorithm_at(size_t index);
CCCL_C_API const jitprim_member* jitprim_member_at(const jitprim_algorithm* algorithm, size_t index);

CCCL_C_EXTERN_C_END

#endif
