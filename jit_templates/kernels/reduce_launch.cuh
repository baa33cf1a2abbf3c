// What the host tells the reduce kernels. Both sides include this.
#ifndef JITPRIM_KERNELS_REDUCE_LAUNCH_CUH
#define JITPRIM_KERNELS_REDUCE_LAUNCH_CUH

#include "../core/integers.cuh"

namespace jitprim {

// The input is a head up to the first vector boundary, whole tiles, and a tail. The grid's warps take them in that
// order: one for the head if there is one, then those with tiles, then one for the tail if there is one.
struct ReduceLaunch {
    void* block_totals;
    u64 tiles;
    u64 tiles_per_warp;
    u32 head_items;
    u32 tail_items;
    u32 warps;
    u32 blocks;
};

} // namespace jitprim

#endif
