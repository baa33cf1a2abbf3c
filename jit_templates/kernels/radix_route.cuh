// Which digit a pass of a radix sort takes, and between which arrays it moves the keys. Only the device knows, since
// the sort skips the digits in which all keys agree.
#ifndef JITPRIM_KERNELS_RADIX_ROUTE_CUH
#define JITPRIM_KERNELS_RADIX_ROUTE_CUH

#include "../core/traits.cuh"
#include "../kernels/radix_sort_launch.cuh"

namespace jitprim {

struct RadixRoute {
    bool is_needed;
    bool is_first; // The pass reads the inputs, and not `from`.
    bool is_last;  // The pass writes the outputs, and not `to`.
    SortSide from;
    SortSide to;
    u32 digit;
    u32 shift;
    u32 mask;

    JITPRIM_DEVICE RadixRoute(const RadixSortLaunch& launch, u32 varying_digits) {
        // A pass by a digit that does not vary is a copy. The sort adds one such pass if its keys would otherwise end
        // in the wrong array.
        u32 digits = varying_digits;
        if (launch.keeps_parity != 0 ? (count_ones(digits) ^ launch.digits) % 2 != 0 : digits == 0)
            digits |= digits + 1;
#pragma unroll 1
        for (u32 pass = 0; pass < launch.pass; ++pass)
            digits &= digits - 1;
        const u32 passes_left = count_ones(digits);
        is_needed = passes_left != 0;
        is_first = launch.pass == 0;
        is_last = passes_left == 1;
        from = launch.sides[1 - passes_left % 2];
        to = launch.sides[passes_left % 2];
        digit = count_trailing_zeros(digits) % most_digits;
        shift = launch.begin_bit + digit * digit_bits;
        mask = static_cast<u32>(launch.mask() >> digit * digit_bits) % radix;
    }
};

} // namespace jitprim

#endif
