/* Top-k. <jitprim/plan.h> has the rules for ownership, null pointers and failures. */
#ifndef JITPRIM_TOP_K_H
#define JITPRIM_TOP_K_H

#include <stdbool.h>

#include <jitprim/helpers.h>
#include <jitprim/plan.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct jitprim_top_k_args {
    cccl_iterator_t keys; /* of a primitive type */
    uint64_t count;
    uint64_t k;

    /* Give at least one of these. Each gets k items for each segment. */
    cccl_iterator_t keys_out;
    cccl_iterator_t index_out; /* of any integer type. An index counts from the start of its segment. */

    /* Give one of these two. With neither, there are no segments and so no results. */
    jitprim_segments segments;
    bool whole; /* All items form one segment. */

    /* The rest is optional, and part of a plan. */
    bool smallest;       /* Take the smallest keys instead of the largest. */
    bool wide_positions; /* needed for a segment of 2^32 - 2^16 items or more */
    void* reserved[8];
} jitprim_top_k_args;

/* Gives the best k keys of each segment, best first, in the order of <jitprim/sort.h>. Of equal keys the first wins.
 * The result is exact under every level of determinism.
 *
 * The places that a short segment cannot fill get the index -1 and the worst number: the type's lowest, or its highest
 * if `smallest`. For floats that is an infinity.
 *
 * Up to a k of 2,048, this reads the keys about once. Past that, one block reads a segment again for every 2,048
 * results, so a sort is quicker for long segments.
 *
 * Segments may overlap. An offset below 0 or above `count` is clamped, and jitprim_check() reports it. */
CCCL_C_API CUresult jitprim_top_k(const jitprim_plan* plan, const jitprim_top_k_args* args, const jitprim_env* env);
CCCL_C_API CUresult jitprim_top_k_compile(jitprim_plan** plan, const jitprim_top_k_args* args, const jitprim_env* env);

CCCL_C_EXTERN_C_END

#endif
