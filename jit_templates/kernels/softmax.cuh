// Softmax and its logarithm, as the steps of grid/segment_map.cuh.
#ifndef JITPRIM_KERNELS_SOFTMAX_CUH
#define JITPRIM_KERNELS_SOFTMAX_CUH

#include "../core/source.cuh"

namespace jitprim {

template <class Arguments, class Policy>
class SoftmaxSteps {
public:
    using Input = decltype(Arguments::source);
    using Item = typename Input::Item;
    using Number = typename Input::Value;
    using Slot = Number;
    using Result = typename decltype(Arguments::results)::Value;

    struct alignas(2 * sizeof(Number)) Total {
        // The largest item, or some number near it. It is above -infinity, so that the difference of two peaks is not
        // NaN.
        Number peak;
        Number sum; // of exp(item - peak)
    };

    struct Normalizer {
        Number peak;
        Number scale; // the reciprocal of the sum, or its logarithm
    };

    explicit JITPRIM_DEVICE SoftmaxSteps(const Arguments& arguments) : source_(arguments.source) {}

    static JITPRIM_DEVICE Total no_total() { return {lowest, 0}; }

    JITPRIM_DEVICE Total join(const Total& left, const Total& right) const {
        const bool is_left_higher = left.peak >= right.peak;
        const Total high = pick(is_left_higher, left, right);
        const Total low = pick(is_left_higher, right, left);
        return {high.peak, high.sum + low.sum * power(low.peak - high.peak)};
    }

    template <u32 count>
    JITPRIM_DEVICE void append(Total& total, bool /*has_total*/, const Vector<Item, count>& items, u32 from,
                               u32 to) const {
        Number numbers[count];
        Number peak = total.peak;
#pragma unroll
        for (u32 item = 0; item < count; ++item) {
            numbers[item] =
                item >= from && item < to ? source_.map(items.items[item]) : identity_of<Builtin::maximum, Number>();
            peak = larger_number(peak, numbers[item]);
        }
        Number sum = 0;
#pragma unroll
        for (u32 item = 0; item < count; ++item)
            sum = item == 0 ? power(numbers[item] - peak) : sum + power(numbers[item] - peak);
        total = {peak, total.sum * power(total.peak - peak) + sum};
    }

    JITPRIM_DEVICE Normalizer finish(const Total& total) const {
        return {total.peak, scale_for(total.sum)};
    }

    JITPRIM_DEVICE Result apply(const Item& item, const Normalizer& normalizer) const {
        const Number lowered = source_.map(item) - normalizer.peak;
        return scaled(Policy::is_logarithm ? lowered : power(lowered), normalizer.scale);
    }

    // One round for the peaks and one for the sums take fewer instructions than one round for both.
    template <u32 count, class Run, class ForEachPart>
    JITPRIM_DEVICE Vector<Result, count> map_run(const Vector<Item, count>& items, const Run& run,
                                                 const ForEachPart& for_each_part) const {
        Number numbers[count];
#pragma unroll
        for (u32 position = 0; position < count; ++position)
            numbers[position] =
                !Input::has_transform || run.has_item(position) ? source_.map(items.items[position]) : 0;

        if (needs_peaks(numbers, run)) {
            auto higher = [](Number left, Number right) { return larger_or_nan(left, right); };
            const Number last_peak = run.fold([&](u32 position) { return numbers[position]; }, higher);
            for_each_part([&](u32 head, Total& total) { total.peak = larger_or_nan(run.total_before(head), lowest); });
            run.spread(last_peak, [&](u32 position, Number peak) {
                numbers[position] = Policy::is_logarithm ? numbers[position] - peak : power(numbers[position] - peak);
            });
        } else {
            for_each_part([](u32 /*head*/, Total& total) { total.peak = 0; });
#pragma unroll
            for (Number& number : numbers)
                number = power(number);
        }

        auto add = [](Number left, Number right) { return left + right; };
        const Number last_sum = run.fold(
            [&](u32 position) { return Policy::is_logarithm ? power(numbers[position]) : numbers[position]; }, add);
        // The sum of a part that holds only -infinity came out as NaN, but it must add nothing to its segment.
        for_each_part([&](u32 head, Total& total) {
            const Number sum = run.total_before(head);
            total.sum = sum != sum && total.peak == lowest ? 0 : sum;
        });
        Vector<Result, count> results;
        run.spread(last_sum, [&](u32 position, Number sum) {
            results.items[position] = scaled(numbers[position], scale_for(sum));
        });
        return results;
    }

private:
    static constexpr bool is_double = is_same<Number, double>;
    static constexpr auto lowest = static_cast<Number>(is_double ? -0x1.fffffffffffffp1023 : -0x1.fffffep127);

    // Whether the maxima must be subtracted first. exp() of a moderate number cannot overflow. Skipping the subtraction
    // loses a few bits, which do not show in a result of 16 bits. The whole block calls this.
    template <u32 count, class Run>
    static JITPRIM_DEVICE bool needs_peaks(const Number (&numbers)[count], const Run& run) {
        if constexpr (Policy::is_logarithm || sizeof(Result) > 2) {
            return true;
        } else {
            constexpr Number moderate = 40;
            Number farthest = 0;
#pragma unroll
            for (u32 position = 0; position < count; ++position) {
                if (run.has_item(position))
                    farthest = larger_or_nan(farthest, fabs(numbers[position]));
            }
            return any_in_block(!(farthest <= moderate));
        }
    }

    static JITPRIM_DEVICE Number power(Number exponent) {
        if constexpr (is_double)
            return exp(exponent);
        else
            return exp2_roughly(exponent * 1.44269504F);
    }

    static JITPRIM_DEVICE Number scale_for(Number sum) {
        if constexpr (is_double)
            return Policy::is_logarithm ? log(sum) : 1 / sum;
        else
            return Policy::is_logarithm ? log2_roughly(sum) * 0.693147181F : reciprocal_roughly(sum);
    }

    static JITPRIM_DEVICE Result scaled(Number number, Number scale) {
        return convert<Result>(Policy::is_logarithm ? number - scale : number * scale);
    }

    const Input& source_;
};

} // namespace jitprim

#endif
