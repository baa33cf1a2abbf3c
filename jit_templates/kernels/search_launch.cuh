// What the host tells the search kernels. Both sides include this.
#ifndef JITPRIM_KERNELS_SEARCH_LAUNCH_CUH
#define JITPRIM_KERNELS_SEARCH_LAUNCH_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct SearchLaunch {
    u64 items;
    u64 values;
    u32 shared_steps; // This many first steps of every search read shared memory. There must be items for them.
    u32 batch;        // of the values that a block puts in order
};

struct OrderedSearchBlock {
    static constexpr u32 warps_per_block = 32;
    static constexpr u32 blocks_per_sm = 1;
};

// Values count as in order if the parts of the items that they fall in do.
constexpr u32 search_part_steps = 10;
constexpr u32 search_parts = 1U << search_part_steps;

} // namespace jitprim

#endif
