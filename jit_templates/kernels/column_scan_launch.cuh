// What the host tells the kernel that scans a few long segments of rows. Host and device both include this.
#ifndef JITPRIM_KERNELS_COLUMN_SCAN_LAUNCH_CUH
#define JITPRIM_KERNELS_COLUMN_SCAN_LAUNCH_CUH

#include "../grid/look_back_layout.cuh"
#include "../warp/row_layout.cuh"

namespace jitprim {

struct ColumnScanLaunch {
    static constexpr u32 most_levels = 6;

    RowLayout layout;
    u64 segments;
    u64 words_per_tree; // Each lane of each strip's group has a look-back of its own in each segment.
    u64* words;
    u32* tickets;
    u32 tiles; // down one strip of one segment
    u32 levels;
};

// Each level of a tree has whole families of 32 nodes.
JITPRIM_PORTABLE u64 column_look_back_words(u64 tiles, u64 value_bytes) {
    u64 families = 0;
    for (u64 nodes = tiles; nodes != 0; nodes /= warp_lanes)
        families += nodes / warp_lanes + 1;
    return families * warp_lanes * words_per_node(value_bytes);
}

} // namespace jitprim

#endif
