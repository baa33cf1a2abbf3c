/* The scans. <jitprim/plan.h> has the rules for ownership, null pointers and failures.
 *
 * An inclusive scan gives out[i] = init op in[0] op ... op in[i], in that order, and an exclusive one stops before
 * in[i]. `op` must be associative, and need not commute.
 *
 * Init. Give `init`, `device_init` or neither. An inclusive scan needs none. An exclusive scan needs none for the
 * built-in operators that have an identity, which is then its first result.
 *
 * Types. `transform`, `transformed`, `accumulator` and `convert` are as in <jitprim/reduce.h>.
 *
 * Rows. A segmented scan takes the rows of jitprim_rows(), and scans each column. `device_init` then has a row, or one
 * item, for each segment.
 *
 * In reverse. Give `in` and `out` as jitprim_strided(&items, count - 1, -1). The offsets into those reversed items are
 * `count` minus the original offsets, in reverse order. A jitprim_gather() from jitprim_counting(count, -1,
 * CCCL_INT64), by the reversed offsets, computes them.
 *
 * In place. `out` may be the same array as `in`, if their items have the same size. They must not overlap in any other
 * way, and in a segmented scan `out` must not overlap any other input. */
#ifndef JITPRIM_SCAN_H
#define JITPRIM_SCAN_H

#include <stdbool.h>

#include <jitprim/helpers.h>
#include <jitprim/plan.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct jitprim_scan_args {
    cccl_iterator_t in;
    uint64_t count;
    cccl_iterator_t out;
    cccl_op_t op;

    /* The rest is optional. */
    bool exclusive; /* part of a plan */
    cccl_value_t init;
    cccl_iterator_t device_init; /* Its first item is the init, read on the device when the scan runs. */
    cccl_op_t transform;
    cccl_type_info transformed;
    cccl_type_info accumulator;
    jitprim_conversions convert;
    void* reserved[8];
} jitprim_scan_args;

/* Scans `count` items, in one pass. It supports every level of determinism. */
CCCL_C_API CUresult jitprim_scan(const jitprim_plan* plan, const jitprim_scan_args* args, const jitprim_env* env);
CCCL_C_API CUresult jitprim_scan_compile(jitprim_plan** plan, const jitprim_scan_args* args, const jitprim_env* env);

typedef struct jitprim_segmented_scan_args {
    cccl_iterator_t in;
    jitprim_segments segments; /* They may leave gaps and come in any order. Their results must not overlap. */
    cccl_iterator_t out;       /* Items in no segment are not written. */
    cccl_op_t op;

    /* The rest is optional. */
    bool exclusive;
    cccl_value_t init;           /* the same for all segments */
    cccl_iterator_t device_init; /* one item for each segment; those of empty segments are not read */
    /* One integer for each segment: the item of `out` that gets its first result. By default that is the segment's
     * begin. */
    cccl_iterator_t out_begins;
    cccl_op_t transform;
    cccl_type_info transformed;
    cccl_type_info accumulator;
    jitprim_conversions convert;
    void* reserved[8];
} jitprim_segmented_scan_args;

/* Scans each segment by itself, at a speed that hardly depends on the mix of lengths. It works in place only where each
 * result replaces its own item. JITPRIM_GPU_TO_GPU is honoured for associative built-ins on integers, and refused
 * otherwise. With offsets, only the device knows whether there are items, so a null array cannot be refused. */
CCCL_C_API CUresult jitprim_segmented_scan(const jitprim_plan* plan, const jitprim_segmented_scan_args* args,
                                           const jitprim_env* env);
CCCL_C_API CUresult jitprim_segmented_scan_compile(jitprim_plan** plan, const jitprim_segmented_scan_args* args,
                                                   const jitprim_env* env);

CCCL_C_EXTERN_C_END

#endif
