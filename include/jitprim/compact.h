/* The algorithms that keep some items, in order and in one pass. <jitprim/plan.h> has the rules for ownership, null
 * pointers and failures.
 *
 * A predicate or an equality is a built-in operator, or a function of yours that gives one byte, where anything but 0
 * is true. The counts of the results are written on the device, even if there are no items. Their integer type must be
 * able to hold `count`. A key has at most 256 bytes.
 *
 * An output needs room only for the items that it gets, and may be null if it gets none. A bounded output is the
 * exception: the library checks that it has room for all items. An output may be the same array as the input that its
 * items come from, if both have items of the same size. */
#ifndef JITPRIM_COMPACT_H
#define JITPRIM_COMPACT_H

#include <jitprim/helpers.h>
#include <jitprim/plan.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct jitprim_select_args {
    cccl_iterator_t in;
    uint64_t count;
    cccl_iterator_t out;
    cccl_iterator_t count_out;

    /* Give one of these two. */
    cccl_op_t predicate;   /* called once for each item */
    cccl_iterator_t flags; /* one primitive value for each item */
    void* reserved[8];
} jitprim_select_args;

/* Keeps the items for which `predicate` holds, or whose flag is not zero. */
CCCL_C_API CUresult jitprim_select(const jitprim_plan* plan, const jitprim_select_args* args, const jitprim_env* env);
CCCL_C_API CUresult jitprim_select_compile(jitprim_plan** plan, const jitprim_select_args* args,
                                           const jitprim_env* env);

typedef struct jitprim_segmented_select_args {
    cccl_iterator_t in;
    uint64_t count;
    jitprim_segments segments; /* CSR offsets that never decrease, or a fixed size */
    cccl_iterator_t out;
    cccl_iterator_t offsets_out; /* `segments.count` + 1 items */

    /* Give one of these two, as in jitprim_select_args. */
    cccl_op_t predicate;
    cccl_iterator_t flags;

    /* The rest is optional. */
    cccl_iterator_t count_out; /* gets a copy of the last item of `offsets_out` */
    void* reserved[8];
} jitprim_segmented_select_args;

/* Selects from the items of the segments, and gives each segment's new CSR offsets among the kept items. An offset
 * below 0 or above `count` is clamped. jitprim_check() reports such an offset, and any offset that decreases. */
CCCL_C_API CUresult jitprim_segmented_select(const jitprim_plan* plan, const jitprim_segmented_select_args* args,
                                             const jitprim_env* env);
CCCL_C_API CUresult jitprim_segmented_select_compile(jitprim_plan** plan, const jitprim_segmented_select_args* args,
                                                     const jitprim_env* env);

typedef struct jitprim_three_way_partition_args {
    cccl_iterator_t in;
    uint64_t count;
    cccl_iterator_t first_out;
    cccl_iterator_t second_out;
    cccl_iterator_t rest_out;
    cccl_iterator_t counts_out; /* two items: the sizes of the first two parts */
    cccl_op_t first_op;         /* called once for each item */
    cccl_op_t second_op;        /* called once for each item that `first_op` refuses */
    void* reserved[8];
} jitprim_three_way_partition_args;

/* An item goes to `first_out` if `first_op` holds, else to `second_out` if `second_op` does, else to `rest_out`. */
CCCL_C_API CUresult jitprim_three_way_partition(const jitprim_plan* plan, const jitprim_three_way_partition_args* args,
                                                const jitprim_env* env);
CCCL_C_API CUresult jitprim_three_way_partition_compile(jitprim_plan** plan,
                                                        const jitprim_three_way_partition_args* args,
                                                        const jitprim_env* env);

typedef struct jitprim_unique_by_key_args {
    cccl_iterator_t keys;
    uint64_t count;
    cccl_iterator_t keys_out;
    cccl_iterator_t count_out;

    /* The rest is optional. */
    cccl_iterator_t values;
    cccl_iterator_t values_out;
    cccl_op_t equal; /* by default CCCL_EQUAL_TO */
    void* reserved[8];
} jitprim_unique_by_key_args;

/* Keeps the first key, and each one for which equal(the key before it, the key) is false, with its value. */
CCCL_C_API CUresult jitprim_unique_by_key(const jitprim_plan* plan, const jitprim_unique_by_key_args* args,
                                          const jitprim_env* env);
CCCL_C_API CUresult jitprim_unique_by_key_compile(jitprim_plan** plan, const jitprim_unique_by_key_args* args,
                                                  const jitprim_env* env);

typedef struct jitprim_reduce_by_key_args {
    cccl_iterator_t keys;
    cccl_iterator_t in;
    uint64_t count;
    cccl_iterator_t keys_out;
    cccl_iterator_t out;
    cccl_iterator_t count_out;
    cccl_op_t op;

    /* The rest is optional. The members after `equal` mean what they do in <jitprim/reduce.h>. */
    cccl_op_t equal; /* by default CCCL_EQUAL_TO */
    cccl_op_t transform;
    cccl_type_info transformed;
    cccl_type_info accumulator;
    jitprim_conversions convert;
    void* reserved[8];
} jitprim_reduce_by_key_args;

/* For each run of equal keys, gives its first key and the reduction of its items, in order. With a constant 1 for `in`,
 * that is run-length encoding. It supports every level of determinism. */
CCCL_C_API CUresult jitprim_reduce_by_key(const jitprim_plan* plan, const jitprim_reduce_by_key_args* args,
                                          const jitprim_env* env);
CCCL_C_API CUresult jitprim_reduce_by_key_compile(jitprim_plan** plan, const jitprim_reduce_by_key_args* args,
                                                  const jitprim_env* env);

CCCL_C_EXTERN_C_END

#endif
