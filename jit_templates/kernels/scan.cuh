// Scan in one pass.
#ifndef JITPRIM_KERNELS_SCAN_CUH
#define JITPRIM_KERNELS_SCAN_CUH

#include "../core/start.cuh"
#include "../grid/one_pass.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct ScanSteps {
    using Input = decltype(Arguments::source);
    using Value = typename Input::Value;
    using Total = Value;
    using TileTotal = Value;
    // The total of the warp's items before the lane's run. In the grid's first lane, it is what the scan begins with.
    using Note = Value;

    // The ring holds items as they lie in memory, so that narrow ones stay packed. Both steps then apply the transform.
    static constexpr bool holds_raw_items = Policy::uses_ring != 0;
    using Result = Choose<holds_raw_items, typename decltype(Arguments::results)::Value, Value>;
    using HeldInput = Choose<holds_raw_items, Unmapped<Input>, Input>;
    using Held = typename HeldInput::Value;
    using Part = InputTile<HeldInput, Policy>;

    // Results that have the size of the items overwrite them in the tile.
    static constexpr bool is_in_place = sizeof(Result) == sizeof(Held);
    using ResultTile = WarpTile<Result, Policy::items_per_lane, !is_in_place || !holds_raw_items>;
    using Workspace = Choose<is_in_place, NoWorkspace, ResultTile>;

    explicit JITPRIM_DEVICE ScanSteps(const Arguments& given) : arguments(given), op(given.op.instance()) {}

    template <class Visit>
    JITPRIM_DEVICE void for_each_input(Part& part, Visit visit) const {
        if constexpr (holds_raw_items)
            visit(unmapped(arguments.source), part);
        else
            visit(arguments.source, part);
    }

    JITPRIM_DEVICE Value join(const Value& left, const Value& right) { return op(left, right); }
    static JITPRIM_DEVICE Value widen(const Value& total) { return total; }

    template <class Publish>
    JITPRIM_DEVICE Note summarize(Part& part, const WarpItems& items, Publish publish) {
        // The start is read before any tile can write, since an init on the device may lie among the results.
        const bool is_first = items.first == 0 && lane_index() == 0;
        Value start{};
        if (is_first)
            start = arguments.start.at(items.segment);
        const u32 count = items_in_run<Part::items_per_lane>(items.count);
        Value total = walk<false>(part, part, count, start, is_first && Start::is_operand);
        total = warp_scan<unroll_for<Value, 5>>(total, op, count != 0 ? lane_index() : 0);
        publish(total);
        return pick(is_first, start, shuffle_up(total, 1));
    }

    JITPRIM_DEVICE void finish(Part& part, Workspace& workspace, const WarpItems& items, Note note,
                               const Total& before) {
        auto& results = *static_cast<ResultTile*>(is_in_place ? static_cast<void*>(&part) : &workspace);
        const u32 count = items_in_run<Part::items_per_lane>(items.count);
        if (items.first != 0 && count != 0)
            note = lane_index() == 0 ? before : op(before, note);
        walk<true>(part, results, count, note, items.first != 0 || lane_index() != 0 || Start::is_operand);
        sync_warp();
        store_tile(results, arguments.results, items.origin + items.first, items.count);
    }

private:
    using Start = decltype(Arguments::start);

    // Folds the first `count` items of the lane's run, onto `total` if `has_total`. If `writes`, it stores each result.
    template <bool writes, class Results>
    JITPRIM_DEVICE Value walk(Part& part, Results& results, u32 count, Value total, bool has_total) {
        u32 done = 0;
        if constexpr (Part::step > 1) {
#pragma unroll 1
            for (; done + Part::step <= count; done += Part::step, has_total = true)
                take<Part::step, writes>(part, results, done, total, has_total);
        }
#pragma unroll 1
        for (; done < count; ++done, has_total = true)
            take<1, writes>(part, results, done, total, has_total);
        return total;
    }

    template <u32 count, bool writes, class Results>
    JITPRIM_DEVICE void take(Part& part, Results& results, u32 first, Value& total, bool has_total) {
        const auto held = part.template read<count>(first);
        Vector<Result, count> written;
#pragma unroll
        for (u32 item = 0; item < count; ++item) {
            const Value before = total;
            total = value_of(held.items[item]);
            if (item != 0 || has_total)
                total = op(before, total);
            if constexpr (writes)
                written.items[item] = convert<Result>(pick(Policy::is_exclusive != 0, before, total));
        }
        if constexpr (writes)
            results.write(first, written);
    }

    JITPRIM_DEVICE Value value_of(const Held& item) const {
        if constexpr (holds_raw_items)
            return arguments.source.map(item);
        else
            return item;
    }

    const Arguments& arguments;
    decltype(arguments.op.instance()) op;
};

template <class Arguments, class Policy>
using Scan = OnePass<ScanSteps, Arguments, Policy>;

} // namespace jitprim

#endif
