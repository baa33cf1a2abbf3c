/* The algorithms that treat each item by itself. <jitprim/plan.h> has the rules for ownership, null pointers and
 * failures.
 *
 * Both call `op` exactly once for each item, in any order. */
#ifndef JITPRIM_TRANSFORM_H
#define JITPRIM_TRANSFORM_H

#include <jitprim/helpers.h>
#include <jitprim/plan.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct jitprim_transform_args {
    cccl_iterator_t in;
    uint64_t count;
    cccl_iterator_t out;
    cccl_op_t op;

    /* The rest is optional. */
    cccl_iterator_t in2;
    void* reserved[8];
} jitprim_transform_args;

/* out[i] = op(in[i]), or op(in[i], in2[i]). `out` may be the same array as an input, if their items have the same size.
 * If an input has rows (see jitprim_rows()), `count` counts rows.
 *
 * A function of yours takes and gives the value types of those iterators. A built-in works in the common type of its
 * operands, as in C++, and its result is converted. Unlike in C++, UINT32 with a signed integer gives INT64, and UINT64
 * with a signed integer is refused. If `out` is wider than the common type, integer arithmetic works in 64 bits, and
 * float arithmetic in the type of `out`. */
CCCL_C_API CUresult jitprim_transform(const jitprim_plan* plan, const jitprim_transform_args* args,
                                      const jitprim_env* env);
CCCL_C_API CUresult jitprim_transform_compile(jitprim_plan** plan, const jitprim_transform_args* args,
                                              const jitprim_env* env);

typedef struct jitprim_for_each_args {
    cccl_iterator_t items;
    uint64_t count;
    cccl_op_t op;
    void* reserved[8];
} jitprim_for_each_args;

/* Calls `op`, which has no result, on a pointer to each item. For an array that is the item itself, which `op` may
 * change. For any other iterator it is a copy. */
CCCL_C_API CUresult jitprim_for_each(const jitprim_plan* plan, const jitprim_for_each_args* args,
                                     const jitprim_env* env);
CCCL_C_API CUresult jitprim_for_each_compile(jitprim_plan** plan, const jitprim_for_each_args* args,
                                             const jitprim_env* env);

CCCL_C_EXTERN_C_END

#endif
