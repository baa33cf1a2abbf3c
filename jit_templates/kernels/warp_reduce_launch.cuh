// What the host tells the warp reduce kernel. Host and device both include this.
#ifndef JITPRIM_KERNELS_WARP_REDUCE_LAUNCH_CUH
#define JITPRIM_KERNELS_WARP_REDUCE_LAUNCH_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct WarpReduceLaunch {
    u64 count;
    u64 groups;
    u32 width;
    u32 valid_lanes;
    u32 groups_per_warp;
};

} // namespace jitprim

#endif
