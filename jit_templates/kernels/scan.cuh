// Scan in one pass.
#ifndef JITPRIM_KERNELS_SCAN_CUH
#define JITPRIM_KERNELS_SCAN_CUH

#include "../core/kernel.cuh"
#include "../core/start.cuh"
#include "../grid/grid_scan.cuh"
#include "../warp/run_scan.cuh"
#include "../warp/tile_transfer.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct Scan : Kernel<Policy, Arguments> {
    using Value = typename decltype(Arguments::source)::Value;
    using Start = decltype(Arguments::start);
    static constexpr u32 items_per_lane = Policy::items_per_lane;
    using Transfer = TileTransfer<Value, items_per_lane>;

    struct Shared {
        RunScan<Value, items_per_lane> parts[Policy::warps_per_block];
        GridScan<Value, Policy> grid;
        Value start;
    };

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        auto& shared = grid_scan_shared<Shared, Policy>();
        auto op = arguments.op.instance();
        prefetch_later_tile<Policy>(arguments.source, arguments.launch);
        const WarpItems items = shared.grid.take_items(arguments.launch);
        auto& part = shared.parts[warp_index()];
        Transfer::start_load(part, arguments.source, items.first, items.count);
        finish_tile_loads();

        const u32 lane = lane_index();
        const bool has_first_item = items.first == 0 && lane == 0;
        if (has_first_item) {
            // Read once, before any tile can write: an init on the device may lie among the results.
            shared.start = arguments.start.at(0);
            if constexpr (Start::is_operand)
                part[0] = op(shared.start, part[0]);
        }
        const u32 heads = run_positions_from<items_per_lane>(items.count) | has_first_item;
        const Value folded = part.fold(heads, op);
        const Value prefix = shared.grid.total_before(arguments.launch, items, folded, op);

        Value before = shuffle_up(folded, 1);
        if (items.first != 0 && lane * items_per_lane < items.count)
            before = lane == 0 ? prefix : op(prefix, before);
        if (Policy::is_exclusive && has_first_item)
            before = shared.start;
        part.template finish<Policy::is_exclusive != 0>(before, heads, op);
        sync_warp();
        Transfer::store(part, arguments.results, items.first, items.count);
    }
};

} // namespace jitprim

#endif
