// What the host tells the kernel that scans a few long segments of rows. Both sides include this.
#ifndef JITPRIM_KERNELS_COLUMN_SCAN_LAUNCH_CUH
#define JITPRIM_KERNELS_COLUMN_SCAN_LAUNCH_CUH

#include "../warp/row_layout.cuh"

namespace jitprim {

struct ColumnScanLaunch {
    RowLayout layout;
    u64 segments;
    u64 tiles;          // down one strip of one segment; at least two
    u64 words_per_tree; // Each lane of each strip's group has a look-back of its own in each segment.
    u64* words;
};

} // namespace jitprim

#endif
