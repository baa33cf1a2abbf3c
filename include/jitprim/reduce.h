/* The reductions. <jitprim/plan.h> has the rules for ownership, null pointers and failures.
 *
 * A reduction gives init op item op item ..., in that order. `op` must be associative, and need not commute.
 *
 * Init. It is optional. Without it, an empty input gives the identity of a built-in operator: for the minimum,
 * +infinity or the type's largest value. An operator of your own has no known identity, so an empty input then leaves
 * its result unwritten.
 *
 * Types. `op` works on the accumulator type alone: `accumulator` if given, else the type of `init`, else that of the
 * items after `transform`. Primitive types convert as in C++, and structs by the functions in `convert`. Unless
 * `accumulator` is given, the built-in sum and product avoid needless rounding and wrapping:
 * - They work in float instead of a 16-bit float, and round once, on output.
 * - With no `init`, they work in the type of `out` if that is wider than the items' type. If `out` is a float, integers
 *   of up to 32 bits are summed exactly, in INT64. Other folds of integers into a float work in FLOAT64, and so cannot
 *   wrap.
 *
 * Argmin and argmax. With an `index_out` of any integer type, the built-in minima and maxima also give the index of the
 * first item that has the result, counted from the start of its segment. For an empty input the index is -1, or all
 * ones in an unsigned type. `out` is then optional, and there is no `init`. A type that is too small for the indices is
 * refused. If only the device knows the lengths, an index that does not fit is written as -1 instead.
 *
 * NaN. JITPRIM_MINIMUM_OR_NAN and JITPRIM_MAXIMUM_OR_NAN give the first NaN if there is one. CCCL_MINIMUM and
 * CCCL_MAXIMUM pass over NaNs, and give NaN, at index 0, only if there is nothing else. */
#ifndef JITPRIM_REDUCE_H
#define JITPRIM_REDUCE_H

#include <jitprim/helpers.h>
#include <jitprim/plan.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct jitprim_reduce_args {
    cccl_iterator_t in;
    uint64_t count;
    cccl_iterator_t out; /* one item, which may lie among the inputs */
    cccl_op_t op;

    /* The rest is optional. */
    cccl_value_t init;
    cccl_iterator_t index_out;
    cccl_op_t transform;        /* Maps each item first. It may be called more than once for an item. */
    cccl_type_info transformed; /* what `transform` gives: by default the type that it takes */
    cccl_type_info accumulator;
    jitprim_conversions convert;
    void* reserved[8];
} jitprim_reduce_args;

/* Reduces `count` items to one. */
CCCL_C_API CUresult jitprim_reduce(const jitprim_plan* plan, const jitprim_reduce_args* args, const jitprim_env* env);
CCCL_C_API CUresult jitprim_reduce_compile(jitprim_plan** plan, const jitprim_reduce_args* args,
                                           const jitprim_env* env);

typedef jitprim_reduce_args jitprim_transform_reduce_args;

/* The same, where `transform` must be given. It runs inside the reduction, on the items as they are loaded. */
CCCL_C_API CUresult jitprim_transform_reduce(const jitprim_plan* plan, const jitprim_transform_reduce_args* args,
                                             const jitprim_env* env);
CCCL_C_API CUresult jitprim_transform_reduce_compile(jitprim_plan** plan, const jitprim_transform_reduce_args* args,
                                                     const jitprim_env* env);

typedef struct jitprim_segmented_reduce_args {
    cccl_iterator_t in;
    jitprim_segments segments; /* They may overlap, leave gaps and come in any order. */
    cccl_iterator_t out;       /* one item for each segment */
    cccl_op_t op;

    /* The rest is optional, and as in jitprim_reduce_args. */
    cccl_value_t init;
    cccl_iterator_t index_out;
    cccl_op_t transform;
    cccl_type_info transformed;
    cccl_type_info accumulator;
    jitprim_conversions convert;
    /* The result of an empty segment. It is converted as `init` is, but is never an operand. It cannot be given
     * together with `index_out`. */
    cccl_value_t empty;
    void* reserved[4];
} jitprim_segmented_reduce_args;

/* Reduces each segment, at a speed that hardly depends on the mix of lengths. If `in` has rows (see jitprim_rows()),
 * each segment gives a row of results. JITPRIM_GPU_TO_GPU is honoured where the bracketing cannot matter (associative
 * built-ins on integers, argmin and argmax), and refused otherwise. */
CCCL_C_API CUresult jitprim_segmented_reduce(const jitprim_plan* plan, const jitprim_segmented_reduce_args* args,
                                             const jitprim_env* env);
CCCL_C_API CUresult jitprim_segmented_reduce_compile(jitprim_plan** plan, const jitprim_segmented_reduce_args* args,
                                                     const jitprim_env* env);

typedef jitprim_reduce_args jitprim_reduce_each_row_args;

/* Reduces each of the `count` rows of `in` to one item of `out`, as for a dot product of two gathered rows. A warp
 * takes whole rows, so use segments of one size for a few long rows. JITPRIM_GPU_TO_GPU is as for segments. */
CCCL_C_API CUresult jitprim_reduce_each_row(const jitprim_plan* plan, const jitprim_reduce_each_row_args* args,
                                            const jitprim_env* env);
CCCL_C_API CUresult jitprim_reduce_each_row_compile(jitprim_plan** plan, const jitprim_reduce_each_row_args* args,
                                                    const jitprim_env* env);

typedef struct jitprim_warp_reduce_args {
    cccl_iterator_t in;
    uint64_t count;
    uint32_t width; /* Each `width` items, 1 to 64, are one logical warp. The last may be short. */
    cccl_iterator_t out;
    cccl_op_t op;

    /* The rest is optional. */
    uint32_t valid_lanes;       /* Only this many items of each logical warp are read. 0 means all. */
    cccl_iterator_t head_flags; /* one integer or boolean for each item: not zero where a segment begins */
    cccl_iterator_t tail_flags; /* the same, where a segment ends; not together with `head_flags` */
    cccl_type_info accumulator; /* a primitive type; by default the type of the items */
    void* reserved[8];
} jitprim_warp_reduce_args;

/* The forms of <jitprim/warp_reduce.cuh>, over arrays. With no flags, out[w] is the total of logical warp w. With
 * flags, out[i] is the total of the segment that begins at item i, other items of `out` are not written, and each
 * logical warp begins a segment. One plan serves all widths. The bits are the same on every GPU. */
CCCL_C_API CUresult jitprim_warp_reduce(const jitprim_plan* plan, const jitprim_warp_reduce_args* args,
                                        const jitprim_env* env);
CCCL_C_API CUresult jitprim_warp_reduce_compile(jitprim_plan** plan, const jitprim_warp_reduce_args* args,
                                                const jitprim_env* env);

CCCL_C_EXTERN_C_END

#endif
