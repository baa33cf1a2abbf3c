// How the host describes even bins. Both sides include this.
#ifndef JITPRIM_CORE_BIN_SCALES_CUH
#define JITPRIM_CORE_BIN_SCALES_CUH

#include "../core/integers.cuh"

namespace jitprim {

// Even bins of integers. A sample's bin is its distance from `lower`, times whole + fraction. The fraction has twice
// the bits of a distance and is rounded up, which errs by too little to reach the next bin.
template <class Word>
struct alignas(8) IntegerScale {
    // The samples that count, as the bits of a sample of 64 bits.
    u64 lowest;
    u64 highest;
    Word lower;
    Word whole;
    Word fraction_high;
    Word fraction_low;
};

// Even bins of floating-point samples. `factor` is 1, or 1/2 where upper - lower would overflow.
template <class Float>
struct alignas(8) FloatScale {
    Float lower;
    Float upper;
    Float factor;
    Float scale;
};

} // namespace jitprim

#endif
