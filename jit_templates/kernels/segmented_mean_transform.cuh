// Segmented transform by a mean. A tile folds only the sums, since the distances between its heads give the counts.
#ifndef JITPRIM_KERNELS_SEGMENTED_MEAN_TRANSFORM_CUH
#define JITPRIM_KERNELS_SEGMENTED_MEAN_TRANSFORM_CUH

#include "../core/statistics.cuh"
#include "../kernels/segmented_transform.cuh"

namespace jitprim {

template <class Arguments, class Policy>
class SegmentedMeanTransformSteps : public SegmentedTransformSteps<Arguments, Policy> {
    using Base = SegmentedTransformSteps<Arguments, Policy>;

public:
    using typename Base::Item;
    using typename Base::Result;
    using typename Base::Total;
    using Slot = typename decltype(Arguments::leave)::Number;

    explicit JITPRIM_DEVICE SegmentedMeanTransformSteps(const Arguments& arguments) : Base(arguments) {}

    template <u32 count, class Run, class ForEachPart>
    JITPRIM_DEVICE Vector<Result, count> map_run(const Vector<Item, count>& items, const Run& run,
                                                 const ForEachPart& for_each_part) {
        auto add = [](Slot left, Slot right) { return left + right; };
        const u32 heads = run.bits.heads;
        const auto length_before = [&](u32 position) {
            return position + count_leading_zeros(heads & ((1U << position) - 1) | 1) - 31;
        };
        // The run's first and last segments go on in other runs. A tile is short enough for floats to count its items.
        const auto outer = run.joiner.join(static_cast<Slot>(count_trailing_zeros(heads)),
                                           static_cast<Slot>(length_before(count)), heads, add);
        const u32 first_length = as_new(static_cast<u32>(outer.first));
        const auto whole_length_before = [&](u32 head) {
            return (heads & ((1U << head) - 1)) == 0 ? first_length : length_before(head);
        };

        const Slot last_sum =
            run.fold([&](u32 position) { return from_bytes<Mean>(this->value_at(items, run, position)).sum; }, add);
        for_each_part([&](u32 head, Total& total) {
            total = from_bytes<Total>(Mean{run.total_before(head), whole_length_before(head)});
        });
        Vector<Result, count> results{};
        auto length = static_cast<u32>(outer.last);
        run.spread(last_sum, [&](u32 position, Slot sum) {
            if (run.has_result(position))
                results.items[position] = this->apply(items.items[position], mean_of(sum, length));
            if ((heads >> position & 1) != 0)
                length = whole_length_before(position);
        });
        return results;
    }

private:
    using Mean = Statistic<Builtin::mean, Slot>;
};

} // namespace jitprim

#endif
