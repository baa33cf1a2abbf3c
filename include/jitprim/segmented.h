/* The algorithms that give a result for each item of a segment. <jitprim/plan.h> has the rules for ownership, null
 * pointers and failures.
 *
 * Segments. They lie within `count` items, and must not overlap. An offset below 0 or above `count` is clamped, and
 * jitprim_check() reports it. CSR offsets must never decrease, which is reported too: give `begins` and `ends` for
 * segments that come in another order. The speed hardly depends on the mix of lengths, and `max_size` is not read.
 *
 * Gaps. Items in no segment are not written. With `zeroes_gaps`, the items before the first CSR offset and from the
 * last one on get zeros, so that a new array needs no clearing. */
#ifndef JITPRIM_SEGMENTED_H
#define JITPRIM_SEGMENTED_H

#include <stdbool.h>

#include <jitprim/helpers.h>
#include <jitprim/plan.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct jitprim_segmented_transform_args {
    cccl_iterator_t in;
    uint64_t count;
    jitprim_segments segments;
    cccl_iterator_t out;
    cccl_op_t op;
    cccl_op_t then; /* takes an item of `in` and an accumulator, and gives an item of `out` */

    /* The rest is optional. The members from `init` on mean what they do in <jitprim/reduce.h>, but `convert.to_output`
     * is not used. */
    bool zeroes_gaps;
    cccl_value_t init;
    cccl_op_t transform; /* maps the operands of `op`; `then` gets the original items */
    cccl_type_info transformed;
    cccl_type_info accumulator;
    jitprim_conversions convert;
    void* reserved[8];
} jitprim_segmented_transform_args;

/* out[i] = then(in[i], total), where `total` is the reduction of the segment of item i. A segment that fits on the chip
 * is read once, and a longer one twice. `then` may be called more than once for an item. `out` may be the same array as
 * `in`, if their items have the same size. JITPRIM_GPU_TO_GPU is honoured for associative built-ins on integers, and
 * refused otherwise. */
CCCL_C_API CUresult jitprim_segmented_transform(const jitprim_plan* plan, const jitprim_segmented_transform_args* args,
                                                const jitprim_env* env);
CCCL_C_API CUresult jitprim_segmented_transform_compile(jitprim_plan** plan,
                                                        const jitprim_segmented_transform_args* args,
                                                        const jitprim_env* env);

typedef struct jitprim_softmax_args {
    cccl_iterator_t in; /* of a primitive type */
    uint64_t count;
    jitprim_segments segments;
    cccl_iterator_t out; /* of floats */

    /* The rest is optional. */
    bool zeroes_gaps;
    bool logarithm; /* gives the logarithm of the softmax; part of a plan */
    void* reserved[8];
} jitprim_softmax_args;

/* out[i] = exp(in[i]) / the sum of exp() over the segment of item i, read and written as by
 * jitprim_segmented_transform(). It works in double if `in` or `out` has FLOAT64, and else in float. Finite items never
 * overflow, and an item of -infinity gives 0. A segment gives NaNs if it has a NaN or +infinity, or only -infinity.
 * JITPRIM_GPU_TO_GPU is refused. */
CCCL_C_API CUresult jitprim_softmax(const jitprim_plan* plan, const jitprim_softmax_args* args, const jitprim_env* env);
CCCL_C_API CUresult jitprim_softmax_compile(jitprim_plan** plan, const jitprim_softmax_args* args,
                                            const jitprim_env* env);

typedef struct jitprim_repeat_args {
    cccl_iterator_t in; /* one item for each segment */
    uint64_t count;     /* the number of items of `out` */
    jitprim_segments segments;
    cccl_iterator_t out;

    /* The rest is optional. */
    bool zeroes_gaps;
    void* reserved[8];
} jitprim_repeat_args;

/* Writes in[s] to each item of segment s. With jitprim_counting() for `in`, each item gets its segment's number. */
CCCL_C_API CUresult jitprim_repeat(const jitprim_plan* plan, const jitprim_repeat_args* args, const jitprim_env* env);
CCCL_C_API CUresult jitprim_repeat_compile(jitprim_plan** plan, const jitprim_repeat_args* args,
                                           const jitprim_env* env);

CCCL_C_EXTERN_C_END

#endif
