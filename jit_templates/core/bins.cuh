// The ways of finding a sample's bin. Each gives `bins` or more for a sample that lies in none.
#ifndef JITPRIM_CORE_BINS_CUH
#define JITPRIM_CORE_BINS_CUH

#include "../core/bin_scales.cuh"
#include "../core/operators.cuh"

namespace jitprim {

template <class Word>
struct EvenIntegerBins {
    IntegerScale<Word> scale;

    template <class Sample>
    JITPRIM_DEVICE u32 of(Sample sample, u32 bins) const {
        const Word distance = static_cast<Word>(sample) - scale.lower;
        const Word middle = distance * scale.fraction_high;
        const bool carries = static_cast<Word>(middle + multiply_high(distance, scale.fraction_low)) < middle;
        const Word bin = distance * scale.whole + multiply_high(distance, scale.fraction_high) + carries;
        const bool counts = sample >= static_cast<Sample>(scale.lowest) && sample <= static_cast<Sample>(scale.highest);
        return counts ? static_cast<u32>(bin) : bins;
    }
};

template <class Float>
struct EvenFloatBins {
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

// The compatible ABI rounds each step to half if samples and levels both are. Where a step would overflow, that would
// put all samples in one bin, so floats take over.
struct EvenHalfBins {
    EvenFloatBins<float> floats;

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
template <class Edges, class Common>
struct BinsWithEdges {
    Edges edges;

    template <class Sample>
    JITPRIM_DEVICE u32 of(Sample sample, u32 bins) const {
        const auto number = convert<Common>(sample);
        u32 reached = 0;
#pragma unroll 1
        for (u32 length = bins + 1, half = 0; length != 0; length -= half) {
            half = larger(length / 2, 1U);
            reached += convert<Common>(edges.load(reached + half - 1)) <= number ? half : 0;
        }
        return reached - 1;
    }
};

} // namespace jitprim

#endif
