// What the host tells the radix sort kernels. Both sides include this.
#ifndef JITPRIM_KERNELS_RADIX_SORT_LAUNCH_CUH
#define JITPRIM_KERNELS_RADIX_SORT_LAUNCH_CUH

#include "../core/integers.cuh"
#include "../kernels/sort_side.cuh"

namespace jitprim {

constexpr u32 digit_bits = 8;
constexpr u32 radix = 1U << digit_bits;

// It starts as zeros.
struct RadixPass {
    u64 digit_starts[radix];
    u64 tiles_taken;
};

struct RadixSortLaunch {
    SortSide from;
    SortSide to;
    u64 items;
    RadixPass* passes;
    u64* progress; // `radix` words for each tile of a launch
    u32 first_tile;
    u32 tiles;
    u32 sweep;       // how many launches came before
    u32 tiles_ahead; // A block prefetches the tile this far after its own.
    u32 pass;
    u32 pass_count;
    u32 begin_bit;
    u32 end_bit;
};

// The launch for the real count. With a count on the device, the grid may have more blocks than that has tiles.
template <class Count>
JITPRIM_PORTABLE RadixSortLaunch counted_launch(RadixSortLaunch launch, const Count& count, u32 tile_items) {
    if constexpr (Count::is_on_device) {
        launch.items = count.of(launch.items);
        const auto tiles = static_cast<u32>(divide_up(launch.items, tile_items));
        launch.tiles = smaller(launch.tiles, tiles - smaller(tiles, launch.first_tile));
    }
    return launch;
}

// Values of up to this size pass through shared memory. For larger ones, their positions in the tile do.
constexpr u32 largest_staged_value = 8;

// A block's shared memory holds these, and then its tile of keys and of values.
JITPRIM_PORTABLE u32 radix_table_bytes(u32 warps) {
    return radix * static_cast<u32>(sizeof(u64) + warps * sizeof(u32)) + cache_line_bytes;
}

} // namespace jitprim

#endif
