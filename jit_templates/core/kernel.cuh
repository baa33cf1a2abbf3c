// What every kernel tells JITPRIM_KERNEL.
#ifndef JITPRIM_CORE_KERNEL_CUH
#define JITPRIM_CORE_KERNEL_CUH

#include "../core/integers.cuh"

namespace jitprim {

// A kernel derives from this, and adds `run`. The host writes the structs Arguments and Policy for each request, and a
// kernel uses their members by name.
template <class Policy, class Arguments>
struct Kernel {
    using Parameters = Arguments;
    static constexpr u32 threads_per_block = Policy::warps_per_block * warp_lanes;
    static constexpr u32 blocks_per_sm = Policy::blocks_per_sm;
};

// Takes the place of Policy for a kernel whose block has a shape of its own.
template <u32 warps, u32 blocks>
struct BlockShape {
    static constexpr u32 warps_per_block = warps;
    static constexpr u32 blocks_per_sm = blocks;
};

// Takes the place of a DeviceCount (see counts.cuh) in a call whose count the host knows.
struct alignas(8) HostCount {
    static constexpr bool is_on_device = false;

    static JITPRIM_PORTABLE u64 of(u64 bound) { return bound; }
};

} // namespace jitprim

#endif
