// Three-way partition, in one pass that tests each item once.
#ifndef JITPRIM_KERNELS_PARTITION_CUH
#define JITPRIM_KERNELS_PARTITION_CUH

#include "../core/kernel.cuh"
#include "../grid/grid_scan.cuh"
#include "../warp/tile_select.cuh"
#include "../warp/tile_transfer.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct Partition : Kernel<Policy, Arguments> {
    using Value = typename decltype(Arguments::source)::Value;
    static constexpr u32 items_per_lane = Policy::items_per_lane;

    struct Counts {
        u64 first;
        u64 second;
    };

    struct Shared {
        WarpTile<Value, items_per_lane> tiles[Policy::warps_per_block];
        GridScan<Counts, Policy> grid;
    };

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        auto& shared = grid_scan_shared<Shared, Policy>();
        auto first_test = arguments.first_test.instance();
        auto second_test = arguments.second_test.instance();
        prefetch_later_tile<Policy>(arguments.source, arguments.launch);
        const WarpItems items = shared.grid.take_items(arguments.launch);
        auto& tile = shared.tiles[warp_index()];
        TileTransfer<Value, items_per_lane>::start_load(tile, arguments.source, items.first, items.count);
        finish_tile_loads();

        const u32 past_end = run_positions_from<items_per_lane>(items.count);
        const Selection firsts = select(tile, past_end, first_test);
        const Selection seconds = select(tile, past_end | firsts.bits, second_test);
        auto add = [](Counts left, Counts right) {
            return Counts{left.first + right.first, left.second + right.second};
        };
        const Counts before = shared.grid.total_before(arguments.launch, items, {firsts.count, seconds.count}, add,
                                                       [&] { pack(tile, firsts, seconds); });

        const u32 chosen = firsts.count + seconds.count;
        store_chosen(tile, 0, firsts.count, arguments.first_out, before.first);
        store_chosen(tile, firsts.count, seconds.count, arguments.second_out, before.second);
        store_chosen(tile, chosen, items.count - chosen, arguments.rest_out,
                     items.first - before.first - before.second);
        if (items.ends_grid && lane_index() == 0) {
            store_converted(arguments.counts_out, 0, before.first + firsts.count);
            store_converted(arguments.counts_out, 1, before.second + seconds.count);
        }
    }

private:
    // What lies past the items lands behind the rest.
    static JITPRIM_DEVICE void pack(WarpTile<Value, items_per_lane>& tile, const Selection& firsts,
                                    const Selection& seconds) {
        u32 first = firsts.before;
        u32 second = firsts.count + seconds.before;
        const u32 rest = 2 * firsts.count + seconds.count + lane_index() * items_per_lane;
        const Vector<Value, items_per_lane> own = lift_run(tile);
#pragma unroll
        for (u32 item = 0; item < items_per_lane; ++item) {
            const bool is_first = firsts.has(item);
            const bool is_second = seconds.has(item);
            tile.packed(is_first ? first : is_second ? second : rest + item - (first + second)) = own.items[item];
            first += is_first;
            second += is_second;
        }
        sync_warp();
    }
};

} // namespace jitprim

#endif
