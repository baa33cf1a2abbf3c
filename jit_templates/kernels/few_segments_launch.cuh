// What the host tells the kernel for few segments. Host and device both include this.
#ifndef JITPRIM_KERNELS_FEW_SEGMENTS_LAUNCH_CUH
#define JITPRIM_KERNELS_FEW_SEGMENTS_LAUNCH_CUH

#include "../grid/arrival_marks.cuh"

namespace jitprim {

struct FewSegmentsLaunch {
    u32 segments;
    u32 owners;  // the first blocks, which have one segment each, or one for each of their warps
    u32 helpers; // the other blocks
    // A segment of more than 2^piece_shift items is cut into pieces of that many, one for each helper. The kernel
    // doubles that size for as long as there are too few helpers.
    u32 piece_shift;
    ArrivalMarks marks; // by helper
    void* parts;        // by helper
};

} // namespace jitprim

#endif
