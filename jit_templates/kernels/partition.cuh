// Three-way partition, in one pass that tests each item once.
#ifndef JITPRIM_KERNELS_PARTITION_CUH
#define JITPRIM_KERNELS_PARTITION_CUH

#include "../core/kernel.cuh"
#include "../grid/grid_scan.cuh"
#include "../warp/tile_select.cuh"
#include "../warp/tile_transfer.cuh"

namespace jitprim {

template <class Input, class FirstOut, class SecondOut, class RestOut, class CountsOut, class FirstTest,
          class SecondTest>
struct PartitionArguments {
    Input source;
    FirstOut first_out;
    SecondOut second_out;
    RestOut rest_out;
    CountsOut counts_out;
    FirstTest first_test;
    SecondTest second_test;
    GridScanLaunch launch;
};

template <class Arguments, class Policy>
struct Partition : Kernel<Policy, Arguments> {
    using Value = typename decltype(Arguments::source)::Value;
    static constexpr u32 rows = Policy::items_per_lane;

    struct Counts {
        u64 first;
        u64 second;
    };

    struct Shared {
        WarpTile<Value, rows> tiles[Policy::warps_per_block];
        GridScan<Counts, Policy> grid;
    };

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        auto& shared = grid_scan_shared<Shared, Policy>();
        auto first_test = arguments.first_test.instance();
        auto second_test = arguments.second_test.instance();
        prefetch_later_tile<Policy>(arguments.source, arguments.launch);
        const WarpItems items = shared.grid.take_items(arguments.launch);
        auto& tile = shared.tiles[warp_index()];
        TileTransfer<Value, rows>::start_load(tile, arguments.source, items.first, items.count);
        finish_tile_loads();

        Selection firsts;
        Selection seconds;
#pragma unroll(smaller(rows, 4U))
        for (u32 row = 0; row < rows; ++row) {
            const bool is_item = row * warp_lanes + lane_index() < items.count;
            const Value item = tile.in_row(row);
            const bool is_first = is_item && convert<bool>(first_test(item));
            firsts.set_row(row, is_first);
            seconds.set_row(row, is_item && !is_first && convert<bool>(second_test(item)));
        }
        auto add = [](Counts left, Counts right) {
            return Counts{left.first + right.first, left.second + right.second};
        };
        const Counts before = shared.grid.total_before(arguments.launch, items, {firsts.count(), seconds.count()}, add);

        // These count from the warp's first item of each part.
        u32 first = 0;
        u32 second = 0;
        const u64 rest_before = items.first - before.first - before.second;
#pragma unroll(smaller(rows, 2U))
        for (u32 row = 0; row < rows; ++row) {
            const u32 first_bits = firsts.of_row(row);
            const u32 second_bits = seconds.of_row(row);
            const u32 own_first = first + ones_before_own_bit(first_bits);
            const u32 own_second = second + ones_before_own_bit(second_bits);
            const u32 position = row * warp_lanes + lane_index();
            const Value item = tile.in_row(row);
            if (has_own_bit(first_bits))
                store_converted(arguments.first_out, before.first + own_first, item);
            if (has_own_bit(second_bits))
                store_converted(arguments.second_out, before.second + own_second, item);
            if (!has_own_bit(first_bits | second_bits) && position < items.count)
                store_converted(arguments.rest_out, rest_before + (position - own_first - own_second), item);
            first += count_ones(first_bits);
            second += count_ones(second_bits);
        }
        if (items.ends_grid && lane_index() == 0) {
            store_converted(arguments.counts_out, 0, before.first + first);
            store_converted(arguments.counts_out, 1, before.second + second);
        }
    }
};

} // namespace jitprim

#endif
