// What the host tells the radix sort kernels. Host and device both include this.
#ifndef JITPRIM_KERNELS_RADIX_SORT_LAUNCH_CUH
#define JITPRIM_KERNELS_RADIX_SORT_LAUNCH_CUH

#include "../core/integers.cuh"
#include "../kernels/sort_side.cuh"

namespace jitprim {

constexpr u32 digit_bits = 8;
constexpr u32 radix = 1U << digit_bits;
constexpr u32 most_digits = 8;

// A block of a pass has one thread for each value of a digit.
constexpr u32 sweep_warps = radix / warp_lanes;

// What the first kernel finds out about the keys, and the passes' counters. It starts as zeros.
struct RadixCensus {
    u32 varying_digits; // a bit for each digit in which the keys do not all agree
    u32 unused;
    u32 tiles_taken[most_digits];
    // Where the keys with each value of a digit go. A launch reads one copy, and writes the other for the next launch.
    u64 starts[most_digits][2][radix];
};

struct RadixSortLaunch {
    // The last pass reads side 0, the pass before it side 1, and so on. The first pass reads the inputs instead.
    SortSide sides[2];
    u64 items;
    RadixCensus* census;
    u64* progress;   // `radix / 2` words for each tile of a launch
    u32 rows;        // the keys of a tile that each thread holds
    u32 tiles;       // the tiles of each launch; a pass that has more takes several launches
    u32 tiles_ahead; // A block prefetches the tile this far after its own.
    u32 digits;
    u32 pass;  // The passes sort by the digits that vary, so the last passes may have nothing to do.
    u32 part;  // how many launches of this pass came before
    u32 sweep; // how many launches of all passes came before
    u32 begin_bit;
    u32 end_bit;
    u32 moves_values;
    // If set, the number of passes must have the parity of `digits`, since the host relies on that.
    u32 keeps_parity;

    // The bits that count, once they are shifted down by `begin_bit`.
    JITPRIM_PORTABLE u64 mask() const { return end_bit == begin_bit ? 0 : ~u64{0} >> (64 - (end_bit - begin_bit)); }
};

// A launch numbers its keys in this many bits.
constexpr u32 launch_item_bits = 28;

// Values of 1, 2, 4 or 8 bytes pass through shared memory. For other sizes, only their positions in the tile do.
JITPRIM_PORTABLE bool is_staged(u64 value_bytes) {
    return sizeof(u64) % value_bytes == 0;
}

// A block's shared memory holds its tables, and then a tile with the padding of either of its two layouts.
constexpr u32 sweep_table_bytes = radix * (warp_lanes * sizeof(u32) + sizeof(u64) + sizeof(u16)) + 64;

JITPRIM_PORTABLE u32 sweep_shared_bytes(u32 rows, u32 slot_bytes) {
    const u32 tile_bytes = rows * radix * slot_bytes;
    return sweep_table_bytes + tile_bytes + larger(tile_bytes / warp_lanes, warp_lanes * vector_bytes);
}

constexpr u32 count_warps = 32;

} // namespace jitprim

#endif
