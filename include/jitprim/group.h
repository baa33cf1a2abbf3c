/* The algorithms on keys or indices that are not sorted. <jitprim/plan.h> has the rules for ownership, null pointers
 * and failures.
 *
 * An index counts from the end if it is negative. One that is still out of range belongs to no group, and is reported
 * as jitprim_check() says. */
#ifndef JITPRIM_GROUP_H
#define JITPRIM_GROUP_H

#include <stdbool.h>

#include <jitprim/helpers.h>
#include <jitprim/plan.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct jitprim_group_by_args {
    cccl_iterator_t keys; /* of a primitive type */
    uint64_t count;

    /* Give any of these outputs. All but `keys_out` have an integer type that can hold `count`. Below, G is the number
     * of groups. */
    cccl_iterator_t keys_out;    /* G items: each group's first key */
    cccl_iterator_t offsets_out; /* G + 1 items: where each group begins in `order_out`, and where the last one ends */
    cccl_iterator_t order_out;   /* `count` items: the keys' positions, group by group, increasing in each */
    cccl_iterator_t counts_out;  /* G items: the size of each group */
    cccl_iterator_t inverse_out; /* `count` items: the group of each key */
    cccl_iterator_t count_out;   /* one item: G */

    /* The rest is optional. The switches are part of a plan. */
    /* If set, keys are indices, G is `size`, and only `offsets_out` and `order_out` may be given. */
    bool by_index;
    uint64_t size;       /* below 2^32 */
    bool wide_positions; /* needed for more than 2^32 keys, if there is `order_out` or `inverse_out` */
    void* reserved[8];
} jitprim_group_by_args;

/* Finds the groups of equal keys, in the order of <jitprim/sort.h>. All NaNs form one group, and so do -0 and +0. With
 * only `keys_out` and `count_out`, the call gives the distinct keys. It supports every level of determinism.
 *
 * An output needs room only for the items that it gets. A bounded output is the exception: the library checks that it
 * has room for `count` groups.
 *
 * With `by_index`, group g has the keys that equal g, and may be empty. Indices out of range follow the last group in
 * `order_out`. To fold items or rows by their indices, run a segmented reduce over jitprim_gather(items, order) with
 * these offsets. One grouping serves any number of such reductions. */
CCCL_C_API CUresult jitprim_group_by(const jitprim_plan* plan, const jitprim_group_by_args* args,
                                     const jitprim_env* env);
CCCL_C_API CUresult jitprim_group_by_compile(jitprim_plan** plan, const jitprim_group_by_args* args,
                                             const jitprim_env* env);

typedef struct jitprim_scatter_reduce_args {
    cccl_iterator_t in;
    cccl_iterator_t indices; /* of any integer type, one for each item */
    uint64_t count;
    cccl_iterator_t out; /* `size` items, which are overwritten */
    uint64_t size;       /* below 2^31 */
    cccl_op_t op;

    /* The rest is optional, and as in jitprim_segmented_reduce_args. */
    cccl_value_t init;
    cccl_value_t empty;
    cccl_op_t transform;
    cccl_type_info transformed;
    cccl_type_info accumulator;
    jitprim_conversions convert;
    void* reserved[8];
} jitprim_scatter_reduce_args;

/* out[g] is the reduction of the items whose index is g, in their order. An empty group is treated as
 * jitprim_segmented_reduce() treats an empty segment. For rows, argmin and argmax, use jitprim_group_by().
 *
 * Under JITPRIM_NOT_GUARANTEED, a sum of floats into many groups uses atomics. JITPRIM_GPU_TO_GPU holds only for
 * associative built-ins on integers. */
CCCL_C_API CUresult jitprim_scatter_reduce(const jitprim_plan* plan, const jitprim_scatter_reduce_args* args,
                                           const jitprim_env* env);
CCCL_C_API CUresult jitprim_scatter_reduce_compile(jitprim_plan** plan, const jitprim_scatter_reduce_args* args,
                                                   const jitprim_env* env);

CCCL_C_EXTERN_C_END

#endif
