/* Histogram. <jitprim/plan.h> has the rules for ownership, null pointers and failures. */
#ifndef JITPRIM_HISTOGRAM_H
#define JITPRIM_HISTOGRAM_H

#include <stdbool.h>

#include <jitprim/helpers.h>
#include <jitprim/plan.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct jitprim_histogram_args {
    cccl_iterator_t in;
    uint64_t count;
    /* An array of `bins` counters, which are overwritten. They are floats, or integers of 32 or 64 bits. */
    cccl_iterator_t out;
    uint64_t bins;

    /* Give either even bins, from `lower` (included) to `upper` (excluded). These two have the same type. */
    cccl_value_t lower;
    cccl_value_t upper;
    /* Or give bins + 1 edges that never decrease. Bin b runs from edges[b] (included) to edges[b + 1] (excluded). If
     * there are samples, jitprim_check() reports an edge that decreases or is NaN. */
    cccl_iterator_t edges;

    /* The rest is optional. */
    cccl_iterator_t weights; /* what each sample adds in place of 1, at the sample's own index */
    uint64_t rows;           /* If not 0, the samples are this many rows of `count` items each. */
    uint64_t row_stride;     /* the number of items from the start of one row to the next */
    bool includes_upper;     /* The last bin holds its upper edge too, as in NumPy. */
    void* reserved[7];
} jitprim_histogram_args;

/* Counts the samples in each bin. Those in no bin, and NaNs, are left out.
 *
 * With integer samples and bounds, the bin is exactly floor((sample - lower) * bins / (upper - lower)). Otherwise it is
 * the one whose edges hold the sample. As in NumPy, edge b is b * ((upper - lower) / bins) + lower in double, rounded
 * to the type of floating-point samples if that type can tell the edges apart. Integers are compared with
 * floating-point edges as doubles.
 *
 * Counts, and weights that are added in integers, support every level of determinism. With floating-point counters,
 * weights are added in double and rounded once. Their bits repeat from run to run, which takes a sort of the samples if
 * the bins do not fit in shared memory. JITPRIM_NOT_GUARANTEED avoids that sort, and JITPRIM_GPU_TO_GPU is refused. */
CCCL_C_API CUresult jitprim_histogram(const jitprim_plan* plan, const jitprim_histogram_args* args,
                                      const jitprim_env* env);
CCCL_C_API CUresult jitprim_histogram_compile(jitprim_plan** plan, const jitprim_histogram_args* args,
                                              const jitprim_env* env);

CCCL_C_EXTERN_C_END

#endif
