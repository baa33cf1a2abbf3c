// What the host tells the kernels of a segmented algorithm. Host and device both include this.
#ifndef JITPRIM_GRID_SEGMENT_PASSES_LAUNCH_CUH
#define JITPRIM_GRID_SEGMENT_PASSES_LAUNCH_CUH

#include "../grid/work_tree_layout.cuh"

namespace jitprim {

// A segment that begins in one share and goes on in `later_shares` more.
struct SplitSegment {
    u64 segment;
    u32 later_shares;
    // Each later share adds one when it has stored its part, and the first share subtracts `later_shares`. So this is
    // zero only before any part is stored, and after all are.
    u32 balance;
};

struct SegmentPassesLaunch {
    u64 all_segments; // of all rounds
    u64 first_segment;
    u32 segments;
    u32 segments_per_batch;
    u32 batches;
    u32 light_items;      // A batch of up to this many items is always light.
    u32 shares;           // 0 if no later pass follows, so that no batch may be deferred
    u32 takes_shares;     // 0 in the pass that gives each warp a batch, 1 in those that give it a share
    u32 admits_early;     // whether the next pass may start while the first still runs
    u64 share_fraction;   // 1 / shares, in units of 2^-64, rounded down
    WorkTree deferred;    // the items of each batch that was left for the shares
    SplitSegment* splits; // by share
    void* first_parts;    // by share: the total of its part of a segment that began earlier
    void* last_parts;     // by share: the total of its part of a segment that ends later
};

} // namespace jitprim

#endif
