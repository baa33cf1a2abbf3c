// How the host describes even bins. Host and device both include this.
#ifndef JITPRIM_CORE_BIN_SCALES_CUH
#define JITPRIM_CORE_BIN_SCALES_CUH

#include "../core/integers.cuh"

namespace jitprim {

// Even bins of integers. A sample's bin is its distance from `lower`, times whole + fraction. The fraction has twice
// the bits of a distance, and is rounded up. The error is too small to move a sample into the next bin.
template <class Word>
struct alignas(8) IntegerScale {
    // The lowest and the highest sample that lie in a bin, widened to 64 bits.
    u64 lowest;
    u64 highest;
    Word lower;
    Word whole;
    Word fraction_high;
    Word fraction_low;
};

// Even bins, where a single multiplication gives a sample's bin. `factor` is 1, or 1/2 where upper - lower would
// overflow.
template <class Float>
struct alignas(8) FloatScale {
    Float lower;
    Float upper;
    Float factor;
    Float scale;
};

enum class EdgeRounding : u32 { none, to_float, to_half };

// Even bins, where the edges decide on a sample's bin. Edge b is (b * step + lower) * unit, and the last is `upper`;
// each is then rounded. The unit is 1, or 2 where the distance between the bounds would overflow.
template <class Estimate>
struct EdgeScale {
    double lower;
    double step;
    double unit;
    double upper;
    // A sample lies (sample / 2 - half_lower) * scale bins from the first edge, give or take `margin`.
    Estimate half_lower;
    Estimate scale;
    Estimate margin;
    EdgeRounding rounding;
};

} // namespace jitprim

#endif
