// Segmented scan over rows, in the shares of grid/row_shares.cuh:
//
// 1. Each warp folds the rows of its share whose segment goes on in the next.
// 2. Those parts are joined into the carry of each share.
// 3. Each warp scans its share.
//
// Steps 1 and 3 are one kernel, to save compile time.
#ifndef JITPRIM_KERNELS_ROW_SCAN_CUH
#define JITPRIM_KERNELS_ROW_SCAN_CUH

#include "../grid/row_shares.cuh"
#include "../warp/row_prefix.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct RowScanShares : Kernel<Policy, Arguments> {
    using Walk = RowWalk<Arguments, Policy, true>;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const RowSharesLaunch& launch = arguments.launch;
        Walk walk{arguments};
        if (!walk.start())
            return;
        auto op = arguments.op.instance();
        const bool finds_carries = launch.finds_carries != 0;
        const Share& share = walk.share;
        Cut start = share.start;
        if (finds_carries && share.stop.segment != start.segment)
            start = {share.stop.segment, 0};
        walk.is_open = !finds_carries && start.skip != 0;
        if (walk.is_open)
            walk.carry = walk.part_in(launch.closing_parts);

        walk.walk(start, op, [&](const RowWindow& window, const FoldedTile& tile) {
            if (!finds_carries && walk.lane.is_active)
                write_rows(walk, window, tile, op);
        });
        if (finds_carries && lane_index() < launch.layout.group_lanes)
            walk.part_in(launch.open_parts) = walk.carry;
    }

private:
    template <class Op>
    static JITPRIM_DEVICE void write_rows(const Walk& walk, const RowWindow& window, const FoldedTile& folded, Op& op) {
        const Arguments& arguments = walk.arguments;
        const auto& lane = walk.lane;
        const auto& [tile, table] = walk.memory;
#pragma unroll 1
        for (u32 row = lane.group; row < folded.rows; row += lane.layout.groups) {
            const u32 position = folded.first + row;
            const u32 segment = Policy::needs_segment != 0 ? table.segment_at(window, position) : 0;
            const u64 number = window.start.segment + segment;
            RowNumber place = table.row_at(window, position);
            if constexpr (Policy::has_out_begins != 0) {
                const auto begin = static_cast<u64>(arguments.out_begins.load(number));
                place = {begin + (segment == 0 ? window.start.skip : 0), position - table.bounds[segment]};
            }

            const auto prefix =
                prefix_of<typename Walk::Totals>(arguments.start, number, lane.columns, lane.layout.is_aligned != 0);
            typename Walk::Totals totals = prefix.total;
            if constexpr (Policy::is_exclusive == 0)
                totals = prefix.then(tile.at(lane, row), op);
            else if (row == 0 ? walk.is_open : !tile.is_end(row - 1))
                totals = prefix.then(pick(row == 0, walk.carry, tile.at(lane, row - (row != 0))), op);
            store_converted_row(arguments.results, place, lane.columns, lane.layout.is_aligned != 0, totals);
        }
    }
};

template <class Arguments, class Policy>
struct RowScanCarries : Kernel<Policy, Arguments> {
    static constexpr u32 blocks_per_sm = 1;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const PartsJoin<Arguments, Policy> parts{arguments.launch};
        if (!parts.start())
            return;
        auto op = arguments.op.instance();
        const Cut cut = parts.cut_at(parts.share);
        const auto carry = parts.total_before(cut, true, op);
        if (cut.skip != 0)
            parts.parts_in(arguments.launch.closing_parts)[parts.share] = carry;
    }
};

} // namespace jitprim

#endif
