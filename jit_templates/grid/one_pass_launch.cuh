// What the host tells a kernel that is built on one_pass.cuh. Host and device both include this.
#ifndef JITPRIM_GRID_ONE_PASS_LAUNCH_CUH
#define JITPRIM_GRID_ONE_PASS_LAUNCH_CUH

#include "../grid/look_back_layout.cuh"

namespace jitprim {

struct OnePassLaunch {
    u64 items;
    LookBackMemory look_back;
    u32 prefetch_items; // without the ring: how far ahead of its own tile a block prefetches
    u32 stages;         // In the ring: how many tiles a block holds.
    // The ring's kernel clears the look-back's words itself. If one block takes all tiles, that block clears them
    // before it starts. Otherwise an earlier launch with `only_clears` set clears them. That launch is quicker than a
    // memset, since the main launch can start while it runs.
    u64 words_to_clear;
    u32 only_clears;
};

} // namespace jitprim

#endif
