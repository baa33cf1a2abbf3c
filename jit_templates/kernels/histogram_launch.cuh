// What the host tells the histogram kernel. Both sides include this.
#ifndef JITPRIM_KERNELS_HISTOGRAM_LAUNCH_CUH
#define JITPRIM_KERNELS_HISTOGRAM_LAUNCH_CUH

#include "../core/integers.cuh"

namespace jitprim {

// Samples in rows. One row that begins on a vector boundary is read in vectors, up to `first_single`.
struct HistogramLaunch {
    u64 row_items;
    u64 rows;
    u64 row_stride;
    u64 first_single;
    void* counters; // The result itself, or doubles in scratch for a result of narrower floats.
    u32 head_items; // before that boundary
    u32 bins;
    u32 counts_in_shared;

    JITPRIM_PORTABLE void find_vectors(u64 items_before_boundary, u32 vector_items) {
        head_items = static_cast<u32>(smaller(items_before_boundary, row_items));
        first_single = row_items - (row_items - head_items) % vector_items;
    }
};

} // namespace jitprim

#endif
