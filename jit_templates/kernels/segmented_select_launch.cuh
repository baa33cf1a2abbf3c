// What the host tells the kernels of segmented select, beside what one_pass.cuh needs. Host and device both include
// this.
#ifndef JITPRIM_KERNELS_SEGMENTED_SELECT_LAUNCH_CUH
#define JITPRIM_KERNELS_SEGMENTED_SELECT_LAUNCH_CUH

#include "../core/bound.cuh"

namespace jitprim {

struct SegmentedSelectLaunch {
    Bound items;
    u64* order_fault; // as in Bound, for offsets that decrease
    u64 segments;
    u64* kept_before_warps;
    void* runs;         // a RunChoice for each
    u64 offsets_ahead;  // A block prefetches the offsets this far after its own.
    u32 is_only_launch; // If set, the select has one block, which also writes the offsets.
};

JITPRIM_PORTABLE u32 run_choice_bytes(u32 run_length) {
    return run_length > 32 ? 2 * sizeof(u64) : 2 * sizeof(u32);
}

struct KeptOffsetsBlock {
    static constexpr u32 warps_per_block = 8;
    static constexpr u32 blocks_per_sm = 6;
    static constexpr u32 offsets_per_thread = 4;
    static constexpr u32 offsets = warps_per_block * warp_lanes * offsets_per_thread;
};

} // namespace jitprim

#endif
