// Reduce: every warp takes consecutive items, so operands stay in order and nothing depends on timing.
#ifndef JITPRIM_KERNELS_REDUCE_CUH
#define JITPRIM_KERNELS_REDUCE_CUH

#include "../block/reduce.cuh"
#include "../core/kernel.cuh"
#include "../core/sink.cuh"
#include "../kernels/reduce_launch.cuh"
#include "../warp/range_reduce.cuh"

namespace jitprim {

template <class Policy, class Arguments>
JITPRIM_DEVICE ReduceLaunch divided_launch(const Arguments& arguments) {
    ReduceLaunch launch = arguments.launch;
    if constexpr (decltype(Arguments::count)::is_on_device) {
        launch.items = arguments.count.of(launch.items);
        launch.divide(Policy::vectors_per_lane * Policy::vector_items * warp_lanes, Policy::warps_per_block);
    }
    return launch;
}

// Leaves one total a block, or the result itself if there is only one block.
template <class Arguments, class Policy>
struct ReduceItems : Kernel<Policy, Arguments> {
    using Value = typename decltype(Arguments::source)::Value;
    using Tiles = WarpTileReduce<Policy::vectors_per_lane, Policy::vector_items, Policy::always_aligned != 0>;
    static constexpr u32 warps = Policy::warps_per_block;
    static_assert(sizeof(Value) == Policy::accumulator_bytes, "the host sizes the scratch by this");

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const ReduceLaunch launch = divided_launch<Policy>(arguments);
        auto op = arguments.op.instance();
        admit_next_kernel();
        if (arguments.count.is_on_device && block_index() >= launch.blocks)
            return;

        const u32 first_warp = block_index() * warps;
        const u32 warp = first_warp + warp_index();
        const bool has_head = launch.head_items != 0;
        const bool takes_head = has_head && warp == 0;
        Value total{};
        if (takes_head || (launch.tail_items != 0 && warp + 1 == launch.warps)) {
            const u64 first = takes_head ? 0 : launch.head_items + launch.tiles * Tiles::tile_items;
            total = warp_reduce_range(arguments.source, first, takes_head ? launch.head_items : launch.tail_items, op);
        } else if (warp < launch.warps) {
            const u64 tile = (warp - has_head) * launch.tiles_per_warp;
            Tiles::append(total, false, arguments.source, launch.head_items + tile * Tiles::tile_items,
                          smaller(launch.tiles_per_warp, launch.tiles - tile), op);
        }

        total = block_shared<BlockReduce<Value, warps>>().reduce(total, op, smaller(warps, launch.warps - first_warp));
        if (thread_index() != 0)
            return;
        if (launch.blocks == 1)
            arguments.sink.write(0, total, ItemCount{launch.items}, op);
        else
            static_cast<Value*>(launch.block_totals)[block_index()] = total;
    }
};

// One block combines the blocks' totals.
template <class Arguments, class Policy>
struct ReduceTotals : Kernel<Policy, Arguments> {
    using Value = typename decltype(Arguments::source)::Value;
    static constexpr u32 warps = Policy::warps_per_block;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const ReduceLaunch launch = divided_launch<Policy>(arguments);
        auto op = arguments.op.instance();
        const u32 per_warp = (launch.blocks + warps - 1) / warps;
        const u32 first = warp_index() * per_warp;
        const u32 valid_warps = count_ones(ballot(lane_index() * per_warp < launch.blocks));
        wait_for_previous_kernel();
        if (arguments.count.is_on_device && launch.blocks == 1)
            return;

        Value total{};
        if (first < launch.blocks)
            total = warp_reduce_parts<Value>(launch.block_totals, first, smaller(per_warp, launch.blocks - first), op);
        total = block_shared<BlockReduce<Value, warps>>().reduce(total, op, valid_warps);
        if (thread_index() == 0)
            arguments.sink.write(0, total, ItemCount{launch.items}, op);
    }
};

} // namespace jitprim

#endif
