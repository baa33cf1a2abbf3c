// Reduces short segments of one size over rows, such as a short axis of an array. Each lane folds its columns of
// one segment by itself, which needs no shared memory and no second launch.
#ifndef JITPRIM_KERNELS_SHORT_ROW_REDUCE_CUH
#define JITPRIM_KERNELS_SHORT_ROW_REDUCE_CUH

#include "../core/row_folds.cuh"
#include "../grid/row_cuts.cuh"
#include "../warp/row_loads.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct ShortRowReduce : Kernel<Policy, Arguments> {
    static constexpr u32 blocks_per_sm = 2 * Policy::blocks_per_sm;
    using Input = decltype(Arguments::source);
    using Fold = RowFold<Input>;

    struct FewRows : Policy {
        static constexpr u32 rows_per_lane = smaller(Policy::rows_per_lane, 4U);
    };

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        constexpr u32 items = RowLane<FewRows>::Columns::items;
        const RowLayout& layout = arguments.launch.layout;
        const auto& source = arguments.source.iterator;
        const u32 warp = warp_in_grid(arguments.launch);
        const RowLane<FewRows> lane(layout, warp % layout.strips);
        const u64 segment = u64{warp / layout.strips} * layout.groups + lane.group;
        if (segment >= arguments.segment_count.of(arguments.launch.segments) || !lane.is_active)
            return;

        auto op = arguments.op.instance();
        const auto size = static_cast<u32>(arguments.segments.size);
        Vector<typename Fold::Value, items> values{};
#pragma unroll 1
        for (u32 done = 0; done < size; done += FewRows::rows_per_lane) {
            const auto row_at = [&](u32 step) { return RowNumber{segment * size, smaller(done + step, size - 1)}; };
            RowLoads<decltype(Input::iterator), FewRows> loads;
            loads.load_keys(source, row_at);
            loads.fetch(source, row_at, lane.columns, layout.is_aligned != 0);
#pragma unroll
            for (u32 step = 0; step < FewRows::rows_per_lane; ++step) {
                if (done + step >= size)
                    break;
#pragma unroll
                for (u32 item = 0; item < items; ++item) {
                    const auto value = Fold::value_of(Fold::operand_of(loads.item(source, step, item)), done + step);
                    values.items[item] = Fold::after(values.items[item], value, done + step == 0, op);
                }
            }
        }
        write_row(arguments.sink, {segment}, lane.columns, layout.is_aligned != 0, totals_of<Fold>(values, 0, 0),
                  {size}, op);
    }
};

} // namespace jitprim

#endif
