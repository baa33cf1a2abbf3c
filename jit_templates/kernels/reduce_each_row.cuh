// Reduces each row to one item. A warp takes a few consecutive rows, and walks over their strips in order.
#ifndef JITPRIM_KERNELS_REDUCE_EACH_ROW_CUH
#define JITPRIM_KERNELS_REDUCE_EACH_ROW_CUH

#include "../core/row_folds.cuh"
#include "../warp/reduce.cuh"
#include "../warp/row_loads.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct ReduceEachRow : Kernel<Policy, Arguments> {
    using Input = decltype(Arguments::source);
    using Fold = RowFold<Input>;
    using Columns = typename RowLane<Policy>::Columns;
    using Loads = RowLoads<decltype(Input::iterator), Policy>;
    using Values = Vector<typename Fold::Value, Policy::rows_per_lane>;
    using Totals = Vector<typename Fold::Total, Policy::rows_per_lane>;
    static_assert(Columns::pieces == 1, "only consecutive columns keep the operands in order");

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const RowLayout& layout = arguments.launch.layout;
        const RowLane<Policy> lane(layout, 0);
        const RowsInTurn<Policy> rows(lane, block_index() * Policy::warps_per_block + warp_index(),
                                      arguments.count.of(arguments.launch.rows));
        if (rows.count == 0)
            return;
        auto op = arguments.op.instance();
        const ByColumn<decltype(op)> join{op};
        Loads loads;
        loads.load_keys(arguments.source.iterator, rows);

        Totals totals{};
#pragma unroll 1
        for (u32 strip = 0; strip < layout.strips && layout.width != 0; ++strip) {
            const Columns columns = lane.columns_in(strip);
            loads.fetch(arguments.source.iterator, rows, columns, layout.is_aligned != 0);
            const u32 lanes = (columns.count + Columns::items - 1) / Columns::items;
            const u32 lanes_ahead = lane.is_active && lane.place < lanes ? lanes - 1 - lane.place : 0;
            const Values values =
                warp_fold<1>(fold_own_columns(arguments, loads, columns, op), join, lanes_ahead, lanes);
            Totals more = totals_of<Fold>(values, 0, columns.first);
            if (strip != 0 && lane.place == 0 && lane.is_active)
                more = join(totals, more);
            totals = more;
        }

#pragma unroll
        for (u32 step = 0; step < Policy::rows_per_lane; ++step) {
            if (lane.place == 0 && rows.is_own(step))
                arguments.sink.write(rows(step).whole(), Fold::for_sink(totals.items[step]), ItemCount{layout.width},
                                     op);
        }
    }

private:
    template <class Op>
    static JITPRIM_DEVICE Values fold_own_columns(const Arguments& arguments, const Loads& loads,
                                                  const Columns& columns, Op& op) {
        Values values{};
#pragma unroll
        for (u32 item = 0; item < Columns::items; ++item) {
            if (item != 0 && columns.offset_of(item) >= columns.count)
                break;
#pragma unroll
            for (u32 step = 0; step < Policy::rows_per_lane; ++step) {
                const auto value = Fold::value_of(Fold::operand_of(loads.item(arguments.source.iterator, step, item)),
                                                  columns.offset_of(item));
                values.items[step] = Fold::after(values.items[step], value, item == 0, op);
            }
        }
        return values;
    }
};

} // namespace jitprim

#endif
