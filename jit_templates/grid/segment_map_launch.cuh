// What the host tells the kernels of segment_map.cuh, beside how the tiles are cut. Both sides include this.
#ifndef JITPRIM_GRID_SEGMENT_MAP_LAUNCH_CUH
#define JITPRIM_GRID_SEGMENT_MAP_LAUNCH_CUH

#include "../grid/segment_tiles_launch.cuh"

namespace jitprim {

// Items that the tiles have left unmapped: one tile's part of a segment that is cut, or a whole segment.
struct alignas(vector_bytes) LeftPart {
    u64 first;
    u32 count;
    u32 first_cut; // in the segment, or 0 if it is whole
};

struct SegmentMapLaunch {
    // Totals, by column and then by cut: of the segment's items in the tile before its first cut, and in the tile after
    // any cut. The total of the whole segment then replaces the former.
    void* totals_before;
    void* totals_after;
    LeftPart* parts; // in any order
    u32* part_count;
    TileStrips part_strips; // The parts of rows take wider strips than the tiles, in as many slices as that has `runs`.

    // For segments of one size that are held whole.
    u32 team_threads;
    u32 team_slots;     // in shared memory
    u32 line_items;     // as in Span
    u32 cluster_blocks; // that share a segment
    u32 block_items;    // of a segment
};

constexpr u32 most_cluster_blocks = 8;

} // namespace jitprim

#endif
