/* The sorts. <jitprim/plan.h> has the rules for ownership, null pointers and failures.
 *
 * All are stable, also when `descending`, and support every level of determinism. `values` and `values_out` are
 * optional and of any type: each value goes where its key does. `descending` is part of a plan.
 *
 * Floats have one order in every sort and search: a NaN of either sign is above infinity, all NaNs tie, and -0 ties
 * with +0. */
#ifndef JITPRIM_SORT_H
#define JITPRIM_SORT_H

#include <stdbool.h>

#include <jitprim/helpers.h>
#include <jitprim/plan.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct jitprim_radix_sort_args {
    cccl_iterator_t keys; /* of a primitive type */
    uint64_t count;
    cccl_iterator_t keys_out;

    /* The rest is optional. */
    cccl_iterator_t values;
    cccl_iterator_t values_out;
    bool descending;
    /* If either is not 0, the keys are sorted by their bits from `begin_bit` (included) to `end_bit` (excluded). An
     * `end_bit` of 0 means the key's width. */
    int begin_bit;
    int end_bit;
    /* If set, the inputs may be overwritten, which saves most of the scratch. The call then stores here, on the host,
     * where the result will be: 0 for the inputs and 1 for the outputs. */
    int* selector;
    void* reserved[8];
} jitprim_radix_sort_args;

/* Takes any iterators that do not overlap. It reads an input at most twice, writes an output once, and skips each byte
 * in which all keys agree. With values, `keys_out` may be left out. With `selector`, all of them must be arrays, and
 * each output must have the type of its input.
 *
 * The sort moves values in their own type, and converts them only when it writes `values_out`. So an argsort is
 * quickest with jitprim_counting(0, 1, CCCL_UINT32) for `values`, whatever the type of `values_out`.
 *
 * A range of bits is taken from an unsigned integer that has the order of the keys. To make it, the sort inverts the
 * top bit of a signed key, and all bits of a negative float. -0 still ties with +0, but a negative NaN then counts as
 * the lowest key and a positive NaN as the highest. */
CCCL_C_API CUresult jitprim_radix_sort(const jitprim_plan* plan, const jitprim_radix_sort_args* args,
                                       const jitprim_env* env);
CCCL_C_API CUresult jitprim_radix_sort_compile(jitprim_plan** plan, const jitprim_radix_sort_args* args,
                                               const jitprim_env* env);

typedef struct jitprim_merge_sort_args {
    cccl_iterator_t keys; /* of at most 256 bytes */
    uint64_t count;
    cccl_iterator_t keys_out;

    /* The rest is optional. */
    cccl_iterator_t values;
    cccl_iterator_t values_out;
    bool descending; /* swaps the operands of `op` */
    cccl_op_t op;    /* whether the left key goes strictly before the right one: by default CCCL_LESS */
    void* reserved[8];
} jitprim_merge_sort_args;

/* Takes any iterators, and the outputs may overlap the inputs.
 *
 * CCCL_LESS and CCCL_GREATER follow the order of floats above. CCCL_LESS_EQUAL and CCCL_GREATER_EQUAL sort exactly as
 * those two do.
 *
 * An `op` of your own must be a strict weak order, which `a < b` is not once there are NaNs. The kernels guard against
 * an `op` that could meet a NaN, because it has state or its keys are not integers. The outputs then hold every item
 * exactly once, whatever `op` does. A stateless `op` on integers has no such guard. If it is not an order, it may lose
 * items, but it touches nothing outside the arrays. */
CCCL_C_API CUresult jitprim_merge_sort(const jitprim_plan* plan, const jitprim_merge_sort_args* args,
                                       const jitprim_env* env);
CCCL_C_API CUresult jitprim_merge_sort_compile(jitprim_plan** plan, const jitprim_merge_sort_args* args,
                                               const jitprim_env* env);

typedef struct jitprim_segmented_sort_args {
    cccl_iterator_t keys; /* of a primitive type */
    uint64_t count;       /* the number of items in each array */
    jitprim_segments segments;
    cccl_iterator_t keys_out;

    /* The rest is optional. */
    cccl_iterator_t values;
    cccl_iterator_t values_out;
    bool descending;
    bool may_overwrite_input; /* This saves most of the scratch. The result still goes to the outputs. */
    void* reserved[7];
    bool ends_in_input; /* The result replaces the inputs, and the outputs only serve as scratch. */
    /* Each segment reads `values` from item 0 on. With a counting iterator, that gives indices from the start of the
     * segment. It is part of a plan. */
    bool restarts_values;
} jitprim_segmented_sort_args;

/* Sorts each segment by itself, with the iterators and the order of jitprim_radix_sort(). `may_overwrite_input` and
 * `ends_in_input` need arrays, as `selector` does.
 *
 * Segments must not overlap. An offset below 0 or above `count` is clamped, and jitprim_check() reports it if `keys` is
 * bounded. Items in no segment are not written. */
CCCL_C_API CUresult jitprim_segmented_sort(const jitprim_plan* plan, const jitprim_segmented_sort_args* args,
                                           const jitprim_env* env);
CCCL_C_API CUresult jitprim_segmented_sort_compile(jitprim_plan** plan, const jitprim_segmented_sort_args* args,
                                                   const jitprim_env* env);

CCCL_C_EXTERN_C_END

#endif
