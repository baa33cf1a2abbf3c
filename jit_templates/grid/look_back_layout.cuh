// The memory of a look-back. The host sizes it, and look_back.cuh or running_total.cuh uses it.
#ifndef JITPRIM_GRID_LOOK_BACK_LAYOUT_CUH
#define JITPRIM_GRID_LOOK_BACK_LAYOUT_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct LookBackMemory {
    // The counter of tiles has a cache line to itself. The nodes follow it. Those of a tree come level by level,
    // beginning with the tiles' own.
    static constexpr u32 counter_words = cache_line_bytes / sizeof(u64);
    static constexpr u32 level_bits = 5;
    static constexpr u32 max_levels = 7; // for the 2^31 blocks of a grid

    u64* words; // zeros at first; unused with one tile
    u32 tiles;
    u32 first_column; // Where the ring has several sequences of tiles, each has its own nodes: see running_total.cuh.
};

// How many words a node takes: see published.cuh.
JITPRIM_PORTABLE u32 words_per_node(u64 value_bytes) {
    return static_cast<u32>(divide_up(value_bytes, sizeof(u32)));
}

// A lane that reads a wide node by itself makes a request for each word, and all blocks ask the same few cache lines.
// So the words of 32 wide siblings lie side by side, where one request serves many lanes.
JITPRIM_PORTABLE u32 word_stride(u64 value_bytes) {
    return words_per_node(value_bytes) > 4 ? warp_lanes : 1;
}

// The words from a node to its next sibling. Narrow nodes are padded, since those that share a 32-byte sector slow each
// other down.
JITPRIM_PORTABLE u32 node_stride(u64 value_bytes) {
    return word_stride(value_bytes) == 1 ? 4 : 1;
}

JITPRIM_PORTABLE u32 words_per_family(u64 value_bytes) {
    return larger(words_per_node(value_bytes), 4U) * warp_lanes;
}

// A family is the 32 children of a node.
JITPRIM_PORTABLE u64 look_back_words(u64 tiles, u64 value_bytes) {
    u64 families = 0;
    for (u64 width = tiles; width != 0; width /= warp_lanes)
        families += width / warp_lanes + 1;
    return tiles <= 1 ? 0 : LookBackMemory::counter_words + families * words_per_family(value_bytes);
}

// In the ring, a warp reads the totals of a group of tiles at once. This is how many of them each lane holds, in at
// most 16 words.
JITPRIM_PORTABLE u32 group_tiles_per_lane(u64 value_bytes) {
    return words_per_node(value_bytes) <= 2 ? 8 : 4;
}

JITPRIM_PORTABLE u64 running_total_words(u64 tiles, u64 value_bytes) {
    const u64 nodes = round_up(tiles, u64{group_tiles_per_lane(value_bytes)} * warp_lanes);
    return tiles <= 1 ? 0 : LookBackMemory::counter_words + nodes * words_per_node(value_bytes);
}

} // namespace jitprim

#endif
