// What the host tells the transform kernel. Host and device both include this.
#ifndef JITPRIM_KERNELS_TRANSFORM_LAUNCH_CUH
#define JITPRIM_KERNELS_TRANSFORM_LAUNCH_CUH

#include "../core/integers.cuh"

namespace jitprim {

// With a count on the device, blocks past that count have no work, but still take time. So there are fewer blocks, and
// each takes this many tiles in turn. Giving each block one larger tile instead is a tenth slower.
constexpr u32 counted_transform_tiles = 4;

struct TransformLaunch {
    u64 items;
    u32 shift; // The first tile is this much shorter, which aligns the results of all others.
};

} // namespace jitprim

#endif
