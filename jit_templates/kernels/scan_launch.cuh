// What the host tells the scan kernel. Both sides include this.
#ifndef JITPRIM_KERNELS_SCAN_LAUNCH_CUH
#define JITPRIM_KERNELS_SCAN_LAUNCH_CUH

#include "../grid/look_back_layout.cuh"

namespace jitprim {

struct ScanLaunch {
    u64 items;
    u64 prefetch_items; // how far ahead of its own tile a block prefetches
    LookBackMemory look_back;
};

} // namespace jitprim

#endif
