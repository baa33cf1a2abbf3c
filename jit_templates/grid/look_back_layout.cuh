// The memory of a look-back. The host sizes and clears it, and look_back.cuh uses it.
#ifndef JITPRIM_GRID_LOOK_BACK_LAYOUT_CUH
#define JITPRIM_GRID_LOOK_BACK_LAYOUT_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct LookBackMemory {
    // The counter of tiles has a cache line to itself. The levels of nodes follow, from the tiles' own upwards.
    static constexpr u32 counter_words = cache_line_bytes / sizeof(u64);
    static constexpr u32 max_levels = 7; // for the 2^31 blocks of a grid

    u64* words; // zeros at first; unused with one tile
    u32 tiles;
};

// Each 32 bits of a value share a word with a flag, so that publishing a value of any size needs no fence.
JITPRIM_PORTABLE u32 words_per_node(u64 value_bytes) {
    return static_cast<u32>(divide_up(value_bytes, sizeof(u32)));
}

// Nodes that share a 32-byte sector slow each other down.
JITPRIM_PORTABLE u32 node_stride(u64 value_bytes) {
    return static_cast<u32>(round_up(words_per_node(value_bytes), 4));
}

JITPRIM_PORTABLE u64 look_back_words(u64 tiles, u64 value_bytes) {
    u64 nodes = 0;
    for (u64 width = tiles; width != 0; width /= warp_lanes)
        nodes += width;
    return tiles <= 1 ? 0 : LookBackMemory::counter_words + nodes * node_stride(value_bytes);
}

} // namespace jitprim

#endif
