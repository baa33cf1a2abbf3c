// Segmented transform, as the steps of grid/segment_map.cuh.
#ifndef JITPRIM_KERNELS_SEGMENTED_TRANSFORM_CUH
#define JITPRIM_KERNELS_SEGMENTED_TRANSFORM_CUH

#include "../core/source.cuh"

namespace jitprim {

// The iterator below the outermost `count` transforms.
template <u32 count, class Iterator>
JITPRIM_DEVICE const auto& below_transforms(const Iterator& iterator) {
    if constexpr (count == 0)
        return iterator;
    else
        return below_transforms<count - 1>(iterator.base);
}

template <class Iterator>
JITPRIM_DEVICE auto transform_fetched(const Iterator& iterator, const typename Stages<Iterator>::Fetcher::Value& item) {
    return Stages<Iterator>::transform(iterator, item);
}

template <class Arguments, class Policy>
class SegmentedTransformSteps {
public:
    using Input = decltype(Arguments::source);
    using Item = typename Input::Item;
    using Total = typename Input::Value;
    using Slot = Total;
    using Result = typename decltype(Arguments::results)::Value;

    explicit JITPRIM_DEVICE SegmentedTransformSteps(const Arguments& arguments)
        : arguments_(arguments), op_(arguments.op.instance()), then_(arguments.then.instance()) {}

    static JITPRIM_DEVICE Total no_total() { return {}; }
    JITPRIM_DEVICE Total join(const Total& left, const Total& right) { return op_(left, right); }

    template <u32 count>
    JITPRIM_DEVICE void append(Total& total, bool has_total, const Vector<Item, count>& items, u32 from, u32 to) {
#pragma unroll
        for (u32 item = 0; item < count; ++item) {
            if (item < from || item >= to)
                continue;
            const Total value = arguments_.source.map(items.items[item]);
            total = has_total || item != from ? op_(total, value) : value;
        }
    }

    JITPRIM_DEVICE auto finish(Total total) {
        if constexpr (Policy::has_init)
            total = op_(convert<Total>(arguments_.init.load(0)), total);
        if constexpr (Policy::folds_pairs)
            return arguments_.leave(total);
        else
            return total;
    }

    // `then` gets the item without the transforms that lead to the accumulator.
    template <class Finished>
    JITPRIM_DEVICE Result apply(const Item& item, const Finished& total) {
        const auto& items = below_transforms<Policy::folding_transforms>(arguments_.source.iterator);
        return convert<Result>(then_(convert<typename Arguments::Operand>(transform_fetched(items, item)), total));
    }

    template <u32 count, class Run, class ForEachPart>
    JITPRIM_DEVICE Vector<Result, count> map_run(const Vector<Item, count>& items, const Run& run,
                                                 const ForEachPart& for_each_part) {
        const Total last = run.fold([&](u32 position) { return value_at(items, run, position); }, op_);
        for_each_part([&](u32 head, Total& total) { total = run.total_before(head); });
        Vector<Result, count> results{};
        run.spread(last, [&](u32 position, const Total& total) {
            if (run.has_result(position))
                results.items[position] = apply(items.items[position], finish(total));
        });
        return results;
    }

protected:
    // A position that has no item must not reach a transform.
    template <u32 count, class Run>
    JITPRIM_DEVICE Total value_at(const Vector<Item, count>& items, const Run& run, u32 position) const {
        return !Input::has_transform || run.has_item(position) ? arguments_.source.map(items.items[position]) : Total{};
    }

private:
    const Arguments& arguments_;
    decltype(arguments_.op.instance()) op_;
    decltype(arguments_.then.instance()) then_;
};

} // namespace jitprim

#endif
