// Segmented reduce, in the passes of grid/segment_passes.cuh:
//
// 1. Each warp reduces or defers a batch.
// 2. Each warp reduces a share of the deferred items. A segment may be split over several shares. The warp that stores
//    its last missing part joins all its parts, in order.
//
// Both are one kernel, since they differ only in how a warp finds its windows, and code costs compile time.
#ifndef JITPRIM_KERNELS_SEGMENTED_REDUCE_CUH
#define JITPRIM_KERNELS_SEGMENTED_REDUCE_CUH

#include "../core/kernel.cuh"
#include "../core/sink.cuh"
#include "../grid/segment_passes.cuh"
#include "../warp/window_reduce.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct SegmentedReduce : Kernel<Policy, Arguments> {
    using Value = typename decltype(Arguments::source)::Value;
    static_assert(sizeof(Value) == Policy::accumulator_bytes, "the host sizes the scratch by this");
    // The first pass has at least as many blocks per multiprocessor as the pass over the shares.
    static constexpr u32 blocks_per_sm = Policy::batch_blocks_per_sm;

    struct WarpMemory {
        WindowReduce<decltype(Arguments::source), decltype(Arguments::segments), Policy> reducer;
        u64 share_items;
        u64 earlier_items; // the items that the share's first segment has in earlier shares
    };

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        for_each_turn<Policy>(arguments.launch, arguments.segment_count, [&](u32 warp) { run_warp(arguments, warp); });
    }

    static JITPRIM_DEVICE void run_warp(const Arguments& arguments, u32 warp) {
        const SegmentPassesLaunch& launch = arguments.launch;
        WarpMemory& memory = block_shared<WarpMemory[Policy::warps_per_block]>()[warp_index()];
        auto& reducer = memory.reducer;
        auto op = arguments.op.instance();
        const NoOtherKernel none;
        WarpWork<Policy> work{launch, none, warp};
        if (const u32 share = work.warp * warp_lanes + lane_index(); launch.takes_shares == 0 && share < launch.shares)
            launch.splits[share].balance = 0;
        if (!work.start(arguments.segment_count))
            return;
        // Packed tiles leave room for few warps, so each wait costs more.
        if constexpr (Policy::packed_vectors_per_lane != 0)
            work.prefetch_later_batch(arguments.segments);

        OpenSegment<Value> open{};
        bool began_earlier = false; // The open segment began in an earlier share.
#pragma unroll 1
        do {
            if (!work.open_window(reducer.tiles.table, arguments.segments))
                return;
            const auto write = [&](i32 segment, const Value& total, bool has_items) {
                write_segment(arguments, work.first_segment + segment, total, has_items, op);
            };
            if constexpr (Policy::tiny_items != 0) {
                if (work.window.is_tiny) {
                    // A tiny batch is always light, so it is this warp's only work.
                    reducer.reduce_tiny(arguments.source, work.window, work.segments, op, write);
                    return;
                }
            }

            if (work.is_first_window) {
                began_earlier = work.window.starts_inside;
                if (lane_index() == 0) {
                    memory.share_items = work.share_items;
                    memory.earlier_items = began_earlier ? reducer.tiles.table.underhang : 0;
                }
            }
            // The shuffle tells the compiler that all lanes agree, as in warp_index().
            const u32 partial_segment = shuffle(began_earlier ? work.window.first_segment : ~0U, 0);
            reducer.reduce(arguments.source, work.window, work.segments, open, partial_segment, op, write);
            began_earlier &= open.segment == partial_segment;
        } while (work.close_window());

        if (launch.takes_shares == 0)
            return;
        if (open.has_total && !began_earlier && lane_index() == 0)
            static_cast<Value*>(launch.last_parts)[work.warp] = open.total;
        if (lane_index() == 0 && memory.earlier_items != 0)
            static_cast<Value*>(launch.first_parts)[work.warp] = reducer.partial_total;
        const u64 later_items = open.has_total && !began_earlier ? reducer.tiles.table.overhang : 0;
        sync_warp();

        // Lane 0 reports the share's first part, and lane 1 its last.
        const u32 lane = lane_index();
        const u64 outside_items = lane == 0 ? memory.earlier_items : lane == 1 ? later_items : 0;
        const u32 others = shares_holding(outside_items, memory.share_items);
        const u32 first_share = lane == 0 ? work.warp - others : work.warp;
        SplitSegment& split = launch.splits[first_share];
        if (lane == 1) {
            split.segment = work.first_segment + open.segment;
            split.later_shares = others;
        }
        const u32 amount = lane == 0 ? 1 : 0 - others;
        const bool is_complete = others != 0 && atomic_add_ordered(&split.balance, amount) + amount == 0;
        sync_warp();
#pragma unroll 1
        for (u32 lanes = ballot(is_complete); lanes != 0; lanes &= lanes - 1)
            join_parts(arguments, shuffle(first_share, count_trailing_zeros(lanes)), op);
    }

private:
    template <class Instance>
    static JITPRIM_DEVICE void join_parts(const Arguments& arguments, u32 first_share, Instance& op) {
        const SegmentPassesLaunch& launch = arguments.launch;
        const SplitSegment& split = launch.splits[first_share];
        const Value rest = warp_reduce_parts<Value>(launch.first_parts, first_share + 1, split.later_shares, op);
        if (lane_index() == 0) {
            const Value total = op(static_cast<Value*>(launch.last_parts)[first_share], rest);
            write_segment(arguments, split.segment, total, true, op);
        }
        sync_warp();
    }
};

} // namespace jitprim

#endif
