// The ways of finding a sample's bin. Each gives `bins` or more for a sample that lies in none.
// With `includes_upper`, the last bin holds its upper edge too.
#ifndef JITPRIM_CORE_BINS_CUH
#define JITPRIM_CORE_BINS_CUH

#include "../core/bin_scales.cuh"
#include "../core/bounded.cuh"
#include "../core/operators.cuh"

namespace jitprim {

template <class Word, bool includes_upper>
struct EvenIntegerBins {
    IntegerScale<Word> scale;

    template <class Sample>
    JITPRIM_DEVICE u32 of(Sample sample, u32 bins) const {
        const Word distance = static_cast<Word>(sample) - scale.lower;
        Word bin = distance * scale.whole;
        if constexpr (sizeof(Word) == sizeof(u32)) {
            bin += static_cast<u32>(
                (u64{distance} * scale.fraction_high + multiply_high(distance, scale.fraction_low)) >> 32);
        } else {
            const Word middle = distance * scale.fraction_high;
            const bool carries = middle + multiply_high(distance, scale.fraction_low) < middle;
            bin += multiply_high(distance, scale.fraction_high) + carries;
        }
        // A mask spares the kernel a branch for each sample.
        const bool is_outside =
            (sample < static_cast<Sample>(scale.lowest)) | (sample > static_cast<Sample>(scale.highest));
        return (includes_upper ? smaller(static_cast<u32>(bin), bins - 1) : static_cast<u32>(bin)) |
               in_32_bits(0 - u32{is_outside});
    }
};

// Most samples lie well inside a bin, and a multiplication finds it. The others are compared with the edges themselves.
template <class Estimate, bool includes_upper>
struct EvenFloatBins {
    EdgeScale<Estimate> scale;

    template <class Sample>
    JITPRIM_DEVICE u32 of(Sample sample, u32 bins) const {
        const auto number = convert<Estimate>(sample);
        const Estimate place = (number * Estimate{0.5} - scale.half_lower) * scale.scale;
        const Estimate low = place - scale.margin;
        const Estimate high = place + scale.margin;
        const auto end = static_cast<Estimate>(bins);
        if (number != number || high < 0 || low > end)
            return bins;
        const auto bin = static_cast<u32>(smaller_number(larger_number(low, Estimate{0}), end));
        if (low >= 0 && high < static_cast<Estimate>(bin + 1))
            return bin;
        const auto last = static_cast<u32>(larger_number(smaller_number(high, end), Estimate{0}));
        return compare_with_edges(scale, number, smaller(bin, bins - 1),
                                  high < end ? smaller(last, bins - 1) : bins - 1, bins);
    }

private:
    static JITPRIM_DEVICE double edge(const EdgeScale<Estimate>& scale, u32 number, u32 bins) {
        const double exact =
            number == bins ? scale.upper : multiply_then_add(number, scale.step, scale.lower) * scale.unit;
        if (scale.rounding == EdgeRounding::to_half)
            return convert<double>(convert<Half>(exact));
        return scale.rounding == EdgeRounding::to_float ? static_cast<float>(exact) : exact;
    }

    // If the sample lies in a bin, that is one of `first` to `last`.
    static JITPRIM_NOT_INLINED u32 compare_with_edges(const EdgeScale<Estimate>& scale, double sample, u32 first,
                                                      u32 last, u32 bins) {
        const double top = edge(scale, bins, bins);
        if (sample < edge(scale, 0, bins) || (includes_upper ? sample > top : sample >= top))
            return bins;
#pragma unroll 1
        while (first < last) {
            const u32 middle = last - (last - first) / 2;
            if (sample >= edge(scale, middle, bins))
                first = middle;
            else
                last = middle - 1;
        }
        return first;
    }
};

// Even bins under Conventions::bins_by_scale.
template <class Float>
struct ScaledBins {
    FloatScale<Float> scale;

    template <class Sample>
    JITPRIM_DEVICE u32 of(Sample sample, u32 bins) const {
        const auto number = convert<Float>(sample);
        if (!(number >= scale.lower && number < scale.upper))
            return bins;
        // Rounding may carry a sample just below `upper` past the last bin.
        return smaller(static_cast<u32>((number * scale.factor - scale.lower * scale.factor) * scale.scale), bins - 1);
    }
};

// Under that convention, each step is rounded to half if both the samples and the bounds are halves. A step that
// overflows would put all samples in one bin, so floats are used in that case.
struct ScaledHalfBins {
    ScaledBins<float> floats;

    JITPRIM_DEVICE u32 of(Half sample, u32 bins) const {
        constexpr float largest_half = 65504;
        const auto round = [](float number) { return convert<float>(convert<Half>(number)); };
        const float range = round(floats.scale.upper - floats.scale.lower);
        const float scale = round(round(static_cast<float>(bins)) / range);
        const u32 bin = floats.of(sample, bins);
        if (bin == bins || range > largest_half || scale > largest_half)
            return bin;
        return static_cast<u32>(
            smaller(round(round(convert<float>(sample) - floats.scale.lower) * scale), static_cast<float>(bins - 1)));
    }
};

// Samples and edges are compared as `Common`.
template <class Edges, class Common, bool includes_upper>
struct BinsWithEdges {
    Edges edges;
    Bound bound; // the number of edges

    // Reports an edge that is NaN, or below the one before it. Looks at bin `first`, and every `step`th one after it.
    JITPRIM_DEVICE void check_edges(u64 first, u64 step) const {
        using Edge = Arithmetic<typename Edges::Value>;
        bool all_rise = true;
#pragma unroll 1
        for (u64 bin = first; bin + 1 < bound.length; bin += step)
            all_rise &= convert<Edge>(edges.load(bin)) <= convert<Edge>(edges.load(bin + 1));
        report_if(!all_rise, bound);
    }

    JITPRIM_DEVICE Common edge(u32 number) const {
        return convert<Common>(edges.load(number));
    }

    static JITPRIM_DEVICE bool lies_between(const Common& lower, const Common& number, const Common& upper) {
        return lower <= number && (includes_upper ? number <= upper : number < upper);
    }

    template <class Sample>
    JITPRIM_DEVICE u32 of(Sample sample, u32 bins) const {
        const auto number = convert<Common>(sample);
        u32 bin = 0;
#pragma unroll 1
        for (u32 length = bins; length > 1; length -= length / 2)
            bin += edge(bin + length / 2) <= number ? length / 2 : 0;
        return lies_between(edge(0), number, edge(bins)) ? bin : bins;
    }
};

// The samples are indices of the bins. A negative one counts from the end, and one out of range is reported.
struct IndexedBins {
    Bound bound;

    template <class Index>
    JITPRIM_DEVICE u32 of(Index index, u32 bins) const {
        const u64 bin = static_cast<u64>(index) + (index < 0 ? bins : 0);
        report_if(bin >= bins, bound);
        return bin < bins ? static_cast<u32>(bin) : bins;
    }
};

} // namespace jitprim

#endif
