// What the host tells the kernels that work on segments of rows. Host and device both include this.
#ifndef JITPRIM_GRID_ROW_SHARES_LAUNCH_CUH
#define JITPRIM_GRID_ROW_SHARES_LAUNCH_CUH

#include "../grid/work_tree_layout.cuh"
#include "../warp/row_layout.cuh"

namespace jitprim {

// A place between two rows: after the first `skip` rows of a segment. `skip` is 0, or less than the segment's length.
struct Cut {
    u64 segment;
    u64 skip;
};

struct RowSharesLaunch {
    RowLayout layout;
    u64 segments;
    u32 block_warps;
    u32 keeps_step; // 1 if a block's warps have strips of one share, and synchronise at every tile
    u32 shares;
    u32 segment_work;  // what a segment costs beside its rows, counted in rows
    u64 granule;       // The work of a share is a multiple of this.
    u32 is_split;      // 0 if no cut falls inside a segment, so that there is no scratch
    u32 finds_carries; // 1 in the pass of a scan that only folds the rows which later shares continue

    // Only if the segments are measured: the work of each `leaf_segments` consecutive ones.
    u64 leaf_segments;
    WorkTree tree;

    // The rest are arrays with an entry for each share. The parts are totals, and each lane of each strip's group has
    // its own array of them.
    Cut* cuts;        // where each share begins, and where the last one ends
    void* open_parts; // the total of the share's rows in a segment that the next share continues
    // The total of the share's rows in a segment that began earlier and ends in it. A scan keeps its carry here.
    void* closing_parts;
};

} // namespace jitprim

#endif
