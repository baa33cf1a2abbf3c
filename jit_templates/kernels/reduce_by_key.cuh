// Reduces each run of equal keys, in one pass. The warp that holds a run's first item writes its key, and the total of
// the run before it, which is the exclusive scan at that item.
#ifndef JITPRIM_KERNELS_REDUCE_BY_KEY_CUH
#define JITPRIM_KERNELS_REDUCE_BY_KEY_CUH

#include "../grid/one_pass.cuh"
#include "../warp/run_scan.cuh"
#include "../warp/tile_select.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct ReduceByKeySteps {
    using Value = typename decltype(Arguments::source)::Value;

    // Describes some consecutive items: how many runs begin among them, and the total from the start of the last such
    // run.
    template <class Count>
    struct Runs {
        Count count;
        Value open_total;
    };
    using Total = Runs<u64>;
    using TileTotal = Runs<u32>;
    using Workspace = NoWorkspace;

    struct Note {
        u32 heads;
        // The total up to the end of the lane's items, as if a run began with the warp's first item.
        Value folded;
    };

    struct Part {
        InputTile<decltype(Arguments::keys), Policy> keys;
        RunScan<InputTile<decltype(Arguments::source), Policy>> values;
    };

    explicit JITPRIM_DEVICE ReduceByKeySteps(const Arguments& given)
        : arguments(given), equal(given.equal.instance()), op(given.op.instance()) {}

    template <class Visit>
    JITPRIM_DEVICE void for_each_input(Part& part, Visit visit) const {
        visit(arguments.keys, part.keys);
        visit(arguments.source, part.values);
    }

    template <class Count>
    JITPRIM_DEVICE Runs<Count> join(const Runs<Count>& left, const Runs<Count>& right) {
        return {left.count + right.count, right.count != 0 ? right.open_total : op(left.open_total, right.open_total)};
    }

    static JITPRIM_DEVICE Total widen(const TileTotal& runs) { return {runs.count, runs.open_total}; }

    template <class Publish>
    JITPRIM_DEVICE Note summarize(Part& part, const WarpItems& items, Publish publish) {
        const auto heads = select_heads(part.keys, arguments.keys, items.first, items.count, equal);
        const Value folded = part.values.fold(heads.bits | run_positions_from<items_per_lane>(items.count), op);
        publish(TileTotal{heads.count, folded});
        pack_chosen(part.keys, heads);
        return {heads.bits, folded};
    }

    JITPRIM_DEVICE void finish(Part& part, Workspace& /*none*/, const WarpItems& items, Note note,
                               const Total& before) {
        const u32 lane = lane_index();
        if (items.count == 0) {
            if (items.ends_grid && lane == 0)
                store_converted(arguments.count_out, 0, u64{0});
            return;
        }

        // The lane after the last item needs its start too, since that is the last run's total.
        const Selection<u32> heads(note.heads);
        const bool continues_run = heads.before == 0 && items.first != 0;
        Value start = shuffle_up(note.folded, 1);
        if (continues_run && lane * items_per_lane <= items.count)
            start = lane == 0 ? before.open_total : op(before.open_total, start);
        auto& values = part.values;
        const Value through_run =
            values.template finish<true>(start, heads.bits | run_positions_from<items_per_lane>(items.count), op);
        if (items.ends_grid && lane == smaller(items.count / items_per_lane, warp_lanes - 1)) {
            const Value last = items.count == items_per_lane * warp_lanes ? through_run : values[items.count];
            store_converted(arguments.results, before.count + heads.count - 1, last);
            store_converted(arguments.count_out, 0, before.count + heads.count);
        }
        sync_warp();

        store_chosen(part.keys, 0, heads.count, arguments.keys_out, before.count);
        // No run ends before the very first item.
        const u32 skipped = items.first == 0;
        pack_chosen(values, heads);
        store_chosen(values, skipped, heads.count - skipped, arguments.results, before.count + skipped - 1);
    }

private:
    static constexpr u32 items_per_lane = Policy::items_per_lane;

    const Arguments& arguments;
    decltype(arguments.equal.instance()) equal;
    decltype(arguments.op.instance()) op;
};

template <class Arguments, class Policy>
using ReduceByKey = OnePass<ReduceByKeySteps, Arguments, Policy>;

} // namespace jitprim

#endif
