// What the host tells the search kernels. Host and device both include this.
#ifndef JITPRIM_KERNELS_SEARCH_LAUNCH_CUH
#define JITPRIM_KERNELS_SEARCH_LAUNCH_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct SearchLaunch {
    u64 items;
    u64 values;
    // The first this many steps of every search read shared memory. There must be at least 2^shared_steps items.
    u32 shared_steps;
    u32 batch; // how many values a block puts in order at once
};

struct OrderedSearchBlock {
    static constexpr u32 warps_per_block = 32;
    static constexpr u32 blocks_per_sm = 1;
};

// Values are put in order only roughly: by which of `search_parts` parts of the items they fall in.
constexpr u32 search_part_steps = 10;
constexpr u32 search_parts = 1U << search_part_steps;

} // namespace jitprim

#endif
