// Segmented reduce, in the passes of grid/segment_passes.cuh:
//
// 1. Each warp reduces or defers a batch.
// 2. Each warp reduces a share of the deferred items.
// 3. The parts of the segments that the shares split are joined, in order.
//
// The first two are one kernel, since they differ only in how a warp finds its windows, and code costs compile time.
#ifndef JITPRIM_KERNELS_SEGMENTED_REDUCE_CUH
#define JITPRIM_KERNELS_SEGMENTED_REDUCE_CUH

#include "../core/kernel.cuh"
#include "../core/sink.cuh"
#include "../grid/segment_passes.cuh"
#include "../warp/window_reduce.cuh"

namespace jitprim {

template <class Input, class Output, class Segments, class Op, class Policy>
struct SegmentedReduce {
    using Value = typename Input::Value;
    using Reducer = WindowReduce<Input, Segments, Policy>;

    struct Arguments {
        Input source;
        Output sink;
        Op op;
        Segments segments;
        SegmentPassesLaunch launch;
    };

    struct Items : Kernel<Policy, Arguments> {
        static JITPRIM_DEVICE void run(const Arguments& arguments) {
            const SegmentPassesLaunch& launch = arguments.launch;
            Reducer& reducer = block_shared<Reducer[Policy::warps_per_block]>()[warp_index()];
            auto op = arguments.op.instance();
            WarpWork<Policy> work{launch};
            if (!work.start())
                return;

            OpenSegment<Value> open{};
            bool began_earlier = false; // The open segment began in an earlier share.
#pragma unroll 1
            do {
                if (!work.open_window(reducer.tiles.table, arguments.segments))
                    return;
                const auto write = [&](u32 segment, const Value& total, bool has_items) {
                    arguments.sink.write(work.first_segment + segment, total, has_items, op);
                };
                if constexpr (Policy::tiny_items != 0) {
                    if (work.window.is_tiny) {
                        static_assert(Policy::tiny_items * Policy::segments_per_lane * warp_lanes <=
                                          Policy::light_batch_items,
                                      "a tiny batch must be a warp's only work");
                        reducer.reduce_tiny(arguments.source, work.window, work.segments, op, write);
                        return;
                    }
                }

                began_earlier |= work.is_first_window && work.window.starts_inside;
                const u32 partial_segment = began_earlier ? work.window.first_segment : work.segments;
                reducer.reduce(arguments.source, work.window, work.segments, open, op,
                               [&](u32 segment, const Value& total, bool has_items) {
                                   if (segment == partial_segment)
                                       static_cast<Value*>(launch.first_parts)[work.warp] = total;
                                   else
                                       write(segment, total, has_items);
                               });
                began_earlier &= open.segment == partial_segment;
            } while (work.close_window());

            if (launch.takes_shares == 0 || lane_index() != 0)
                return;
            if (open.has_total)
                static_cast<Value*>(began_earlier ? launch.first_parts : launch.last_parts)[work.warp] = open.total;
            const bool splits = open.has_total && !began_earlier;
            launch.splits[work.warp] = {work.first_segment + open.segment, splits ? reducer.tiles.table.overhang : 0};
        }
    };

    struct Splits : Kernel<Policy, Arguments> {
        static JITPRIM_DEVICE void run(const Arguments& arguments) {
            const SegmentPassesLaunch& launch = arguments.launch;
            auto op = arguments.op.instance();
            WarpWork<Policy> work{launch};
            if (!work.start())
                return;
            const SplitSegment split = launch.splits[work.warp];
            if (split.later_items == 0)
                return;

            const Value rest =
                warp_reduce_parts<Value>(launch.first_parts, work.warp + 1, work.shares_holding(split.later_items), op);
            if (lane_index() == 0) {
                const Value total = op(static_cast<Value*>(launch.last_parts)[work.warp], rest);
                arguments.sink.write(split.segment, total, true, op);
            }
        }
    };
};

} // namespace jitprim

#endif
