// Segmented scan, in the passes of grid/segment_passes.cuh:
//
// 1. Each warp scans or defers a batch.
// 2. Each warp reduces the part of its share whose segment goes on in the next.
// 3. Each warp scans its share, starting from the parts that its first segment has in earlier shares.
//
// That reads long segments twice. So if the ring of tiles can be used, the first pass lists the long segments, and a
// fourth pass scans them in the ring.
#ifndef JITPRIM_KERNELS_SEGMENTED_SCAN_CUH
#define JITPRIM_KERNELS_SEGMENTED_SCAN_CUH

#include "../core/kernel.cuh"
#include "../core/start.cuh"
#include "../grid/segment_passes.cuh"
#include "../warp/range_reduce.cuh"
#include "../warp/staged_reduce.cuh"
#include "../warp/window_scan.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct SegmentedScanItems : Kernel<Policy, Arguments> {
    using Value = typename decltype(Arguments::source)::Value;
    using Start = decltype(Arguments::start);
    using Scanner =
        WindowScan<decltype(Arguments::source), decltype(Arguments::results), decltype(Arguments::segments), Policy>;
    static constexpr u32 warps = Policy::warps_per_block;
    static_assert(sizeof(Value) == Policy::accumulator_bytes, "the host sizes the scratch by this");

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        for_each_turn<Policy>(arguments.launch, arguments.segment_count, [&](u32 warp) { run_warp(arguments, warp); });
    }

    static JITPRIM_DEVICE void run_warp(const Arguments& arguments, u32 warp) {
        Scanner& scanner = block_shared<Scanner[warps]>()[warp_index()];
        auto op = arguments.op.instance();
        WarpWork<Policy, decltype(Arguments::others)> work{arguments.launch, arguments.others, warp};
        if (!work.start(arguments.segment_count))
            return;

        const auto start = [&](u32 segment) { return arguments.start.at(work.first_segment + segment); };
        OpenSegment<Value> open{};
#pragma unroll 1
        do {
            if (!work.open_window(scanner.tiles.table, arguments.segments))
                return;
            if (work.is_first_window && work.window.starts_inside) {
                const u32 parts = shares_holding(scanner.tiles.table.underhang, work.share_items);
                open.total = warp_reduce_parts<Value>(arguments.launch.last_parts, work.warp - parts, parts, op);
                if (Start::is_operand && lane_index() == 0)
                    open.total = op(start(work.window.first_segment), open.total);
                open.total = shuffle(open.total, 0);
                open.has_total = true;
            }
            if constexpr (Policy::has_out_begins) {
                scanner.place_results(work.window, work.segments, [&](u32 segment) {
                    return static_cast<u64>(arguments.out_begins.load(work.first_segment + segment));
                });
            }
            scanner.template scan<Start::is_operand>(arguments.source, arguments.results, work.window, open, start, op);
        } while (work.close_window());
    }
};

template <class Arguments, class Policy>
struct SegmentedScanLastParts : Kernel<Policy, Arguments> {
    using Input = decltype(Arguments::source);
    using Value = typename Input::Value;
    using Table = typename WindowTiles<Input, decltype(Arguments::segments), Policy>::Table;
    static constexpr u32 warps = Policy::warps_per_block;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        auto& table = block_shared<Table[warps]>()[warp_index()];
        auto op = arguments.op.instance();
        WarpWork<Policy, decltype(Arguments::others)> work{arguments.launch, arguments.others};
        if (!work.start(arguments.segment_count) || !work.look_past_share(table, arguments.segments) ||
            !work.window.starts_inside)
            return;
        const u64 count = smaller(table.underhang, work.share_items);
        const u64 first = table.origins[0] - count;
        Value part;
        if constexpr (Policy::stages_structs != 0) {
            auto& staged = block_shared<StagedReduce<Input, Policy::vectors_per_lane>[warps]>()[warp_index()];
            part = staged.reduce(arguments.source, first, count, op);
        } else {
            part = warp_reduce_long_range<Policy::vectors_per_lane, Policy::vector_items>(arguments.source, first,
                                                                                          count, op);
        }
        if (lane_index() == 0)
            static_cast<Value*>(arguments.launch.last_parts)[work.warp] = part;
    }
};

} // namespace jitprim

#endif
