// What the host tells the kernels of segment_map.cuh, beside how the tiles are cut. Host and device both include this.
#ifndef JITPRIM_GRID_SEGMENT_MAP_LAUNCH_CUH
#define JITPRIM_GRID_SEGMENT_MAP_LAUNCH_CUH

#include "../grid/segment_tiles_launch.cuh"

namespace jitprim {

// Items that the tiles have left unmapped: one tile's part of a segment that is cut, or a whole segment.
struct alignas(vector_bytes) LeftPart {
    u64 first;
    u32 count;
    u32 first_cut; // the first cut in the segment, or 0 if the segment is whole
};

struct SegmentMapLaunch {
    // Totals, by column and then by cut. `totals_before` has those of a segment's items in the tile before its first
    // cut. `totals_after` has those of its items in the tile after each cut. The total of the whole segment later
    // replaces its entry in `totals_before`.
    void* totals_before;
    void* totals_after;
    LeftPart* parts; // in any order
    u32* part_count;
    // The parts of rows take wider strips than the tiles do. Each part is cut into `part_strips.runs` slices.
    TileStrips part_strips;

    // For segments of one size that are held whole.
    u32 team_threads;
    u32 team_slots;     // in shared memory
    u32 line_items;     // as in Span
    u32 cluster_blocks; // how many blocks share a segment
    u32 block_items;    // how many items of a segment each block takes
};

constexpr u32 most_cluster_blocks = 8;

} // namespace jitprim

#endif
