// Reduces each run of equal keys, in one pass. The warp that holds a run's first item writes its key, and the total of
// the run before it, which is the exclusive scan at that item.
#ifndef JITPRIM_KERNELS_REDUCE_BY_KEY_CUH
#define JITPRIM_KERNELS_REDUCE_BY_KEY_CUH

#include "../core/kernel.cuh"
#include "../grid/grid_scan.cuh"
#include "../warp/run_scan.cuh"
#include "../warp/tile_select.cuh"
#include "../warp/tile_transfer.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct ReduceByKey : Kernel<Policy, Arguments> {
    using Key = typename decltype(Arguments::keys)::Value;
    using Value = typename decltype(Arguments::source)::Value;
    static constexpr u32 items_per_lane = Policy::items_per_lane;

    // Of some consecutive items: how many runs begin among them, and the total since the last of those did.
    struct Runs {
        u64 count;
        Value open_total;
    };

    struct Shared {
        WarpTile<Key, items_per_lane> keys[Policy::warps_per_block];
        RunScan<Value, items_per_lane> values[Policy::warps_per_block];
        GridScan<Runs, Policy> grid;
    };

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        auto& shared = grid_scan_shared<Shared, Policy>();
        auto equal = arguments.equal.instance();
        auto op = arguments.op.instance();
        prefetch_later_tile<Policy>(arguments.keys, arguments.launch);
        prefetch_later_tile<Policy>(arguments.source, arguments.launch);
        const WarpItems items = shared.grid.take_items(arguments.launch);
        auto& keys = shared.keys[warp_index()];
        auto& values = shared.values[warp_index()];
        TileTransfer<Key, items_per_lane>::start_load(keys, arguments.keys, items.first, items.count);
        TileTransfer<Value, items_per_lane>::start_load(values, arguments.source, items.first, items.count);
        finish_tile_loads();

        const Selection heads = select_heads(keys, arguments.keys, items.first, items.count, equal);
        const u32 count = heads.count;
        const u32 breaks = heads.bits | run_positions_from<items_per_lane>(items.count);
        const Value folded = values.fold(breaks, op);
        auto join = [&](const Runs& left, const Runs& right) {
            return Runs{left.count + right.count,
                        right.count != 0 ? right.open_total : op(left.open_total, right.open_total)};
        };
        const Runs before =
            shared.grid.total_before(arguments.launch, items, {count, folded}, join, [&] { pack_chosen(keys, heads); });
        if (items.count == 0) {
            if (items.ends_grid && lane_index() == 0)
                store_converted(arguments.count_out, 0, u64{0});
            return;
        }

        // The lane after the last item needs its start too, since that is the last run's total.
        const u32 lane = lane_index();
        const bool continues_run = heads.before == 0 && items.first != 0;
        Value start = shuffle_up(folded, 1);
        if (continues_run && lane * items_per_lane <= items.count)
            start = lane == 0 ? before.open_total : op(before.open_total, start);
        const Value through_run = values.template finish<true>(start, breaks, op);
        if (items.ends_grid && lane == smaller(items.count / items_per_lane, warp_lanes - 1)) {
            const Value last = items.count == items_per_lane * warp_lanes ? through_run : values[items.count];
            store_converted(arguments.results, before.count + count - 1, last);
            store_converted(arguments.count_out, 0, before.count + count);
        }
        sync_warp();

        store_chosen(keys, 0, count, arguments.keys_out, before.count);
        // No run ends before the very first item.
        const u32 skipped = items.first == 0;
        pack_chosen(values, heads);
        store_chosen(values, skipped, count - skipped, arguments.results, before.count + skipped - 1);
    }
};

} // namespace jitprim

#endif
