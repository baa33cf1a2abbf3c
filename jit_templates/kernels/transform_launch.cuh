// What the host tells the transform kernel. Host and device both include this.
#ifndef JITPRIM_KERNELS_TRANSFORM_LAUNCH_CUH
#define JITPRIM_KERNELS_TRANSFORM_LAUNCH_CUH

#include "../core/integers.cuh"

namespace jitprim {

// Under a count on the device a block takes this many tiles in turn, since idle blocks take time too. One larger tile
// is a tenth slower.
constexpr u32 counted_transform_tiles = 4;

struct TransformLaunch {
    u64 items;
    u32 shift; // The first tile is this much shorter, which aligns the results of all others.
};

} // namespace jitprim

#endif
