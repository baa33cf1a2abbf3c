/* Histogram. <jitprim/plan.h> says, for its functions, who owns what, what may be null and what a failure leaves. */
#ifndef JITPRIM_HISTOGRAM_H
#define JITPRIM_HISTOGRAM_H

#include <stdbool.h>

#include <jitprim/helpers.h>
#include <jitprim/plan.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct jitprim_histogram_args {
    cccl_iterator_t in;
    uint64_t count;
    cccl_iterator_t out; /* an array of `bins` floats, or integers of 32 or 64 bits, which is overwritten */
    uint64_t bins;

    /* Either even bins from `lower` up to, but without, `upper`; these two have one type. */
    cccl_value_t lower;
    cccl_value_t upper;
    /* Or bins + 1 edges that never fall: bin b is from edges[b] up to, but without, edges[b + 1]. If there are
     * samples, an edge that falls or is NaN is reported as jitprim_check() says. */
    cccl_iterator_t edges;

    /* The rest is optional. */
    cccl_iterator_t weights; /* what each sample adds in place of 1, at the sample's own index */
    uint64_t rows;           /* If not 0, the samples are this many rows of `count`, */
    uint64_t row_stride;     /* which begin this many items apart. */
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
 * Counts, and weights that add in integers, keep every level of determinism. With floating-point counters, weights add
 * in double and are rounded once. Their bits repeat from run to run, which takes a sort of the samples if there are
 * more than a few thousand bins. JITPRIM_NOT_GUARANTEED spares that sort, and JITPRIM_GPU_TO_GPU is refused. */
CCCL_C_API CUresult jitprim_histogram(const jitprim_plan* plan, const jitprim_histogram_args* args,
                                      const jitprim_env* env);
CCCL_C_API CUresult jitprim_histogram_compile(jitprim_plan** plan, const jitprim_histogram_args* args,
                                              const jitprim_env* env);

CCCL_C_EXTERN_C_END

#endif
