// Transform over rows. A warp takes one strip of a few consecutive rows, so an index is loaded once for many items.
#ifndef JITPRIM_KERNELS_ROW_TRANSFORM_CUH
#define JITPRIM_KERNELS_ROW_TRANSFORM_CUH

#include "../warp/row_loads.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct RowTransform : Kernel<Policy, Arguments> {
    using Left = decltype(Arguments::left);
    using Right = decltype(Arguments::right);
    using Result = typename decltype(Arguments::results)::Value;
    static constexpr u32 items = RowLane<Policy>::Columns::items;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const RowLayout& layout = arguments.launch.layout;
        const u32 warp = block_index() * Policy::warps_per_block + warp_index();
        const u32 tile = warp / layout.strips;
        const RowLane<Policy> lane(layout, warp - tile * layout.strips);
        const RowsInTurn<Policy> rows(lane, tile, arguments.count.of(arguments.launch.rows));
        if (rows.count == 0)
            return;

        const bool is_aligned = layout.is_aligned != 0;
        const auto& left_rows = arguments.left.iterator;
        const auto& right_rows = arguments.right.iterator;
        RowLoads<decltype(Left::iterator), Policy> left;
        RowLoads<decltype(Right::iterator), Policy> right;
        left.load_keys(left_rows, rows);
        right.load_keys(right_rows, rows);
        left.fetch(left_rows, rows, lane.columns, is_aligned);
        right.fetch(right_rows, rows, lane.columns, is_aligned);
#pragma unroll
        for (u32 step = 0; step < Policy::rows_per_lane; ++step) {
            if (!rows.is_own(step))
                break;
            // The operator must run exactly once for each item, so skip the repeated columns that only fill the lane.
            Vector<Result, items> results{};
#pragma unroll
            for (u32 item = 0; item < items; ++item) {
                if (lane.columns.offset_of(item) >= lane.columns.count)
                    continue;
                const auto operand = convert<typename Left::Value>(left.item(left_rows, step, item));
                if constexpr (Policy::is_binary != 0)
                    results.items[item] = convert<Result>(arguments.op.instance()(
                        operand, convert<typename Right::Value>(right.item(right_rows, step, item))));
                else
                    results.items[item] = convert<Result>(operand);
            }
            store_row(arguments.results, rows(step), lane.columns, is_aligned, results);
        }
    }
};

} // namespace jitprim

#endif
