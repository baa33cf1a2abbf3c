// Reduction of one value a lane.
#ifndef JITPRIM_WARP_REDUCE_CUH
#define JITPRIM_WARP_REDUCE_CUH

#include "../warp/shuffle.cuh"

namespace jitprim {

// Combines the values of the first `valid_lanes` lanes, in order. Lane 0 gets the result.
template <class T, class Op>
JITPRIM_DEVICE T warp_reduce(T value, Op& op, u32 valid_lanes) {
    const u32 lane = lane_index();
#pragma unroll 1
    for (u32 distance = 1; distance < valid_lanes; distance *= 2) {
        const T right = shuffle_down(value, distance);
        if (lane + distance < valid_lanes && (lane & (2 * distance - 1)) == 0)
            value = op(value, right);
    }
    return value;
}

} // namespace jitprim

#endif
