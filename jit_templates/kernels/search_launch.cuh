// What the host tells the search kernel. Both sides include this.
#ifndef JITPRIM_KERNELS_SEARCH_LAUNCH_CUH
#define JITPRIM_KERNELS_SEARCH_LAUNCH_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct SearchLaunch {
    u64 items;
    u64 values;
    u32 shared_steps; // This many first steps of every search read shared memory. There must be items for them.
};

} // namespace jitprim

#endif
