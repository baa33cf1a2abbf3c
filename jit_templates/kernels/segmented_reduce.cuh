// Segmented reduce, in three passes that need no word from the host about the lengths:
//
// 1. Each warp takes a batch of consecutive segments. It reduces a light batch at once, and defers a heavy one.
// 2. The deferred batches, laid end to end, are cut into equal shares of items, one a warp.
// 3. The parts of the segments that those cuts split are joined, in order.
//
// The first two are one kernel, since they differ only in how a warp finds its windows, and code costs compile time.
#ifndef JITPRIM_KERNELS_SEGMENTED_REDUCE_CUH
#define JITPRIM_KERNELS_SEGMENTED_REDUCE_CUH

#include "../core/sink.cuh"
#include "../grid/work_tree.cuh"
#include "../kernels/segmented_reduce_launch.cuh"
#include "../warp/window_reduce.cuh"

namespace jitprim {

template <class Input, class Output, class Segments, class Op, class Policy>
struct SegmentedReduce {
    using Value = typename Input::Value;
    using Reducer = WindowReduce<Input, Segments, Policy>;
    static constexpr u32 warps = Policy::warps_per_block;

    struct Kernel {
        static constexpr u32 threads_per_block = warps * warp_lanes;
        static constexpr u32 blocks_per_sm = Policy::blocks_per_sm;

        struct Parameters {
            Input source;
            Output sink;
            Op op;
            Segments segments;
            SegmentedReduceLaunch launch;
        };
    };

    static JITPRIM_DEVICE u32 warp_in_grid() { return block_index() * warps + warp_index(); }

    static JITPRIM_DEVICE u64 items_per_share(const SegmentedReduceLaunch& launch, u64 total) {
        constexpr u32 granule = larger(Reducer::tile_items, Reducer::LongTiles::tile_items);
        return round_up(divide_up(total, launch.shares), granule);
    }

    struct Items : Kernel {
        static JITPRIM_DEVICE void run(const typename Kernel::Parameters& parameters) {
            const SegmentedReduceLaunch& launch = parameters.launch;
            Reducer& reducer = block_shared<Reducer[warps]>()[warp_index()];
            auto op = parameters.op.instance();
            const u32 warp = warp_in_grid();
            const bool takes_share = launch.takes_shares != 0;

            // The warp's work is `position` to `end`: of the deferred items, or of its batch once that has been read.
            u64 position = 0;
            u64 end = max_window_items;
            if (takes_share) {
                wait_for_previous_kernel();
                admit_next_kernel();
                const u64 total = total_work(launch.deferred);
                if (total == 0)
                    return;
                const u64 share = items_per_share(launch, total);
                position = warp * share;
                end = smaller(position + share, total);
                if (position >= end)
                    return;
            } else {
                admit_next_kernel();
                if (warp >= launch.batches)
                    return;
            }

            OpenSegment<Value> open{};
            bool is_first_window = true;
            bool began_earlier = false; // The open segment began in an earlier share.
            u64 first_segment = 0;
#pragma unroll 1
            do {
                const WorkPlace place = takes_share ? find_work(launch.deferred, position) : WorkPlace{warp, position};
                const u32 skipped = place.leaf * launch.segments_per_batch;
                const u32 segments = smaller(launch.segments_per_batch, launch.segments - skipped);
                first_segment = launch.first_segment + skipped;

                SegmentWindow window;
                const u64 left = end - position;
                if (place.offset != 0 ||
                    !reducer.table.try_fill_adjacent(window, parameters.segments, first_segment, segments) ||
                    window.items > left) {
                    reducer.table.fill(window, parameters.segments, first_segment, segments, place.offset,
                                       static_cast<u32>(smaller<u64>(left, max_window_items)));
                }

                if (is_first_window && !takes_share) {
                    end = window.batch_items;
                    if (launch.shares != 0) {
                        const bool is_heavy = end > Policy::light_batch_items;
                        record_work(launch.deferred, warp, is_heavy ? end : 0);
                        if (is_heavy)
                            return;
                    }
                }
                const auto write = [&](u32 segment, const Value& total, bool has_items) {
                    parameters.sink.write(first_segment + segment, total, has_items, op);
                };
                if constexpr (Policy::tiny_items != 0) {
                    if (window.is_tiny) {
                        static_assert(Policy::tiny_items * Policy::segments_per_lane * warp_lanes <=
                                          Policy::light_batch_items,
                                      "a tiny batch must be a warp's only work");
                        reducer.reduce_tiny(parameters.source, window, segments, op, write);
                        return;
                    }
                }

                began_earlier |= is_first_window && window.starts_inside;
                is_first_window = false;

                const u32 partial_segment = began_earlier ? window.first_segment : segments;
                reducer.reduce(parameters.source, window, segments, open, op,
                               [&](u32 segment, const Value& total, bool has_items) {
                                   if (segment == partial_segment)
                                       static_cast<Value*>(launch.first_parts)[warp] = total;
                                   else
                                       write(segment, total, has_items);
                               });
                began_earlier &= open.segment == partial_segment;
                position += window.items;
            } while (position < end);

            if (!takes_share || lane_index() != 0)
                return;
            if (open.has_total)
                static_cast<Value*>(began_earlier ? launch.first_parts : launch.last_parts)[warp] = open.total;
            const bool splits = open.has_total && !began_earlier;
            launch.splits[warp] = {first_segment + open.segment, splits ? reducer.table.overhang : 0};
        }
    };

    struct Splits : Kernel {
        static JITPRIM_DEVICE void run(const typename Kernel::Parameters& parameters) {
            const SegmentedReduceLaunch& launch = parameters.launch;
            auto op = parameters.op.instance();
            const u32 warp = warp_in_grid();
            wait_for_previous_kernel();

            const u64 total = total_work(launch.deferred);
            const u64 share = items_per_share(launch, total);
            if (warp * share >= total)
                return;
            const SplitSegment split = launch.splits[warp];
            if (split.later_items == 0)
                return;

            const Source<Pointer<Value>, Value> first_parts{{static_cast<Value*>(launch.first_parts)}};
            const Value rest =
                warp_reduce_range(first_parts, warp + 1, static_cast<u32>(divide_up(split.later_items, share)), op);
            if (lane_index() == 0)
                parameters.sink.write(split.segment, op(static_cast<Value*>(launch.last_parts)[warp], rest), true, op);
        }
    };
};

} // namespace jitprim

#endif
