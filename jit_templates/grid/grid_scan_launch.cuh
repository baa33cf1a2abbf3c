// What the host tells a kernel that is built on grid_scan.cuh. Both sides include this.
#ifndef JITPRIM_GRID_GRID_SCAN_LAUNCH_CUH
#define JITPRIM_GRID_GRID_SCAN_LAUNCH_CUH

#include "../grid/look_back_layout.cuh"

namespace jitprim {

struct GridScanLaunch {
    u64 items;
    u64 prefetch_items; // how far ahead of its own tile a block prefetches
    LookBackMemory look_back;
};

} // namespace jitprim

#endif
