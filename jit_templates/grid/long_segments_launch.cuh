// The list of the segments that a segmented scan leaves to the ring of tiles. Host and device both include this.
#ifndef JITPRIM_GRID_LONG_SEGMENTS_LAUNCH_CUH
#define JITPRIM_GRID_LONG_SEGMENTS_LAUNCH_CUH

#include "../grid/one_pass_launch.cuh"
#include "../grid/work_tree_layout.cuh"

namespace jitprim {

struct ListedSegment {
    u64 first_item;
    u64 items;
    u64 segment;
    u32 first_tile; // counted over the tiles of all long segments
    u32 number;     // its index in the list
};

// It starts as zeros.
struct LongSegmentClaims {
    u64 claimed;       // the number of tiles, times 2^32, plus the number of segments
    u64 is_overflowed; // Not 0 if the tiles do not fit. The shares then take all long segments after all.
};

struct LongSegmentsLaunch {
    // Its number of tiles is the most that there is room for, or 0 if no ring is launched.
    OnePassLaunch ring;
    u64 most_short_items;
    u32 most_segments;
    LongSegmentClaims* claims;
    ListedSegment* list;
    WorkTree whole_batches; // the work of the shares after an overflow. It starts as zeros.
};

} // namespace jitprim

#endif
