// What the host tells the kernels of merge sort and segmented sort. Host and device both include this.
#ifndef JITPRIM_KERNELS_MERGE_SORT_LAUNCH_CUH
#define JITPRIM_KERNELS_MERGE_SORT_LAUNCH_CUH

#include "../core/integers.cuh"
#include "../kernels/sort_side.cuh"

namespace jitprim {

// The part of a segment that starts `offset` items into it. A merge sort has one segment.
struct SortTile {
    u64 segment_begin;
    u64 segment_length;
    u64 offset;
};

// What a segmented sort finds out on the device. It starts as zeros.
struct SortCensus {
    u64 tiles;
    u32 passes; // those of the longest segment
    // The progress of the passes: see segment_merges.cuh.
    u32 tickets;
    u64 hands_done;
};

constexpr u32 either_side = 2;

struct MergeSortLaunch {
    SortSide sides[2]; // Keys and values go back and forth between these, and end on side 0.
    u64 items;
    u64* splits; // one per tile, or four per tile if a pass merges four runs
    // Under Policy::checks_order: 0, or one more than the latest pass whose splits do not fit together.
    u32* unmerged_pass;
    u32 first_side; // where the sorted runs must go before the first pass
    u32 pass;
    u32 passes;
    u32 moves_values;
    u32 tiles_ahead; // A block prefetches the tile this far after its own.

    // The rest is for a segmented sort.
    SortCensus* census;
    SortTile* tiles;
    u64 most_tiles;
    u64 segments;
    u32 segments_per_warp;
    u32 table_offset; // Shared memory has a table behind the tiles, with the size of a SlotOwner for each thread.
};

// The short segment that a lane's slots belong to.
struct alignas(vector_bytes) SlotOwner {
    u64 shift; // from a slot to its item
    u32 begin;
    u32 end;
};

// How many keys a block of `warps` warps takes. In a merge of four runs, one thread in every `tile_warps` warps gets no
// keys.
JITPRIM_PORTABLE u32 merge_tile_items(u32 warps, u32 tile_warps, u32 items_per_lane, bool merges_four) {
    return (warps * warp_lanes - (merges_four ? warps / tile_warps : 0)) * items_per_lane;
}

// The number of passes for a segment. It may include one with nothing left to merge, which copies the result to side 0.
JITPRIM_PORTABLE u32 merge_passes(u64 length, u32 first_run, u32 first_side, u32 runs_merged = 2) {
    u32 passes = 0;
    for (u64 run = first_run; run < length; run *= runs_merged)
        ++passes;
    return first_side == either_side ? passes : passes + (passes + first_side) % 2;
}

// To compare each split with the next, a warp's last lane repeats the search of the next warp's first.
// A split of four runs takes four lanes.
JITPRIM_PORTABLE u32 splits_per_warp(bool checks_order, bool merges_four) {
    return merges_four ? warp_lanes / 4 : checks_order ? warp_lanes - 1 : warp_lanes;
}

// The shared memory of a MergeTile has this many bytes for the keys, and then a u16 for each slot if there are values.
JITPRIM_PORTABLE u64 merge_key_bytes(u32 threads, u32 items_per_lane, u64 key_size) {
    return round_up(threads * items_per_lane * key_size, vector_bytes);
}

} // namespace jitprim

#endif
