// Select and unique by key: keeps the keys that pass a test, in order, each with its value.
#ifndef JITPRIM_KERNELS_COMPACT_CUH
#define JITPRIM_KERNELS_COMPACT_CUH

#include "../core/kernel.cuh"
#include "../grid/grid_scan.cuh"
#include "../warp/tile_select.cuh"
#include "../warp/tile_transfer.cuh"

namespace jitprim {

// If Policy::tests_neighbours, a key is kept unless `test` finds it equal to the one before it.
template <class Arguments, class Policy>
struct Compact : Kernel<Policy, Arguments> {
    using Key = typename decltype(Arguments::keys)::Value;
    using Value = typename decltype(Arguments::values)::Value;
    static constexpr u32 items_per_lane = Policy::items_per_lane;
    static constexpr u32 warps = Policy::warps_per_block;

    struct Shared {
        WarpTile<Key, items_per_lane> keys[warps];
        Choose<Policy::has_values != 0, WarpTile<Value, items_per_lane>, u8> values[warps];
        GridScan<u64, Policy> grid;
    };

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        auto& shared = grid_scan_shared<Shared, Policy>();
        auto test = arguments.test.instance();
        prefetch_later_tile<Policy>(arguments.keys, arguments.launch);
        prefetch_later_tile<Policy>(arguments.values, arguments.launch);
        const WarpItems items = shared.grid.take_items(arguments.launch);
        auto& keys = shared.keys[warp_index()];
        auto& values = shared.values[warp_index()];
        TileTransfer<Key, items_per_lane>::start_load(keys, arguments.keys, items.first, items.count);
        if constexpr (Policy::has_values)
            TileTransfer<Value, items_per_lane>::start_load(values, arguments.values, items.first, items.count);
        finish_tile_loads();

        const Selection kept = choose(keys, arguments.keys, items, test);
        auto add = [](u64 left, u64 right) { return left + right; };
        const u64 before = shared.grid.total_before(arguments.launch, items, kept.count, add, [&] {
            if constexpr (Policy::writes_keys)
                pack_chosen(keys, kept);
            if constexpr (Policy::has_values)
                pack_chosen(values, kept);
        });
        if constexpr (Policy::writes_keys)
            store_chosen(keys, 0, kept.count, arguments.keys_out, before);
        if constexpr (Policy::has_values)
            store_chosen(values, 0, kept.count, arguments.values_out, before);
        if (items.ends_grid && lane_index() == 0)
            store_converted(arguments.count_out, 0, before + kept.count);
    }

private:
    template <class Input, class Test>
    static JITPRIM_DEVICE Selection choose(WarpTile<Key, items_per_lane>& keys, const Input& source,
                                           const WarpItems& items, Test& test) {
        if constexpr (Policy::tests_neighbours)
            return select_heads(keys, source, items.first, items.count, test);
        else
            return select(keys, run_positions_from<items_per_lane>(items.count), test);
    }
};

} // namespace jitprim

#endif
