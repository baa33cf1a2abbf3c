// Reduce: every warp takes consecutive items, so operands stay in order and nothing depends on timing.
#ifndef JITPRIM_KERNELS_REDUCE_CUH
#define JITPRIM_KERNELS_REDUCE_CUH

#include "../block/reduce.cuh"
#include "../core/kernel.cuh"
#include "../core/sink.cuh"
#include "../grid/last_arrival.cuh"
#include "../kernels/reduce_launch.cuh"
#include "../warp/range_reduce.cuh"
#include "../warp/staged_reduce.cuh"

namespace jitprim {

// Each block reduces its items to a total, and one block then joins those. In a small grid, the last block to finish
// does that. Finding that block would slow a large grid down, so there the host launches one more block to join the
// totals.
template <class Arguments, class Policy>
struct Reduce : Kernel<Policy, Arguments> {
    using Value = typename decltype(Arguments::source)::Value;
    using Tiles = WarpTileReduce<Policy::vectors_per_lane, Policy::vector_items, Policy::always_aligned != 0>;
    static constexpr u32 warps = Policy::warps_per_block;
    static_assert(sizeof(Value) == Policy::accumulator_bytes, "the host sizes the scratch by this");

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        ReduceLaunch launch = arguments.launch;
        if constexpr (decltype(Arguments::count)::is_on_device) {
            launch.items = arguments.count.of(launch.items);
            launch.divide(Policy::vectors_per_lane * Policy::vector_items * warp_lanes, warps);
        }
        auto op = arguments.op.instance();
        admit_next_kernel();
        if (launch.only_joins != 0)
            wait_for_previous_kernel();
        if (arguments.count.is_on_device && block_index() + launch.only_joins >= launch.blocks)
            return;

#pragma unroll 1
        for (bool joins = launch.only_joins != 0;; joins = true) {
            Value total{};
            u32 valid_warps = 0;
            if (joins) {
                const u32 per_warp = (launch.blocks + warps - 1) / warps;
                valid_warps = count_ones(ballot(lane_index() * per_warp < launch.blocks));
                if (const u32 first = warp_index() * per_warp; first < launch.blocks)
                    total = warp_reduce_parts<Value>(launch.block_totals, first,
                                                     smaller(per_warp, launch.blocks - first), op);
            } else {
                valid_warps = smaller(warps, launch.warps - block_index() * warps);
                if (const u32 warp = block_index() * warps + warp_index(); warp < launch.warps)
                    total = reduce_share(arguments.source, launch, warp, op);
            }
            total = block_shared<BlockReduce<Value, warps>>().reduce(total, op, valid_warps);
            if (joins || launch.blocks == 1) {
                if (thread_index() == 0)
                    arguments.sink.write(0, total, ItemCount{launch.items}, op);
                return;
            }
            if (thread_index() == 0)
                static_cast<Value*>(launch.block_totals)[block_index()] = total;
            if (launch.marks.words == nullptr ||
                !block_shared<LastArrival>().arrive(launch.marks.words, launch.marks.mark, block_index(),
                                                    launch.blocks))
                return;
        }
    }

private:
    // A warp takes the head, the tail, or whole tiles.
    template <class Input, class Op>
    static JITPRIM_DEVICE Value reduce_share(const Input& source, const ReduceLaunch& launch, u32 warp, Op& op) {
        constexpr u32 tile_items = Policy::vectors_per_lane * Policy::vector_items * warp_lanes;
        const bool has_head = launch.head_items != 0;
        const bool takes_head = has_head && warp == 0;
        const bool takes_edge = takes_head || (launch.tail_items != 0 && warp + 1 == launch.warps);
        const u32 edge_items = takes_head ? launch.head_items : launch.tail_items;
        const u64 tile = takes_edge ? launch.tiles : (warp - has_head) * launch.tiles_per_warp;
        const u64 first = takes_head ? 0 : launch.head_items + tile * tile_items;
        const u64 tiles = smaller(launch.tiles_per_warp, launch.tiles - tile);
        if constexpr (Policy::stages_structs != 0) {
            auto& staged = block_shared<StagedReduce<Input, Policy::vectors_per_lane>[warps]>()[warp % warps];
            return staged.reduce(source, first, takes_edge ? edge_items : tiles * tile_items, op);
        } else {
            if (takes_edge)
                return warp_reduce_range(source, first, edge_items, op);
            Value total{};
            Tiles::append(total, false, source, first, tiles, op);
            return total;
        }
    }
};

} // namespace jitprim

#endif
