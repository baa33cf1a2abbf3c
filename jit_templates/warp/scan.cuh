// Scans of one value per lane.
#ifndef JITPRIM_WARP_SCAN_CUH
#define JITPRIM_WARP_SCAN_CUH

#include "../warp/shuffle.cuh"

namespace jitprim {

// Inclusive scan in which a lane combines only the `reach` lanes before it.
template <u32 unroll, class T, class Op>
JITPRIM_DEVICE T warp_scan(T value, Op& op, u32 reach) {
#pragma unroll(unroll)
    for (u32 distance = 1; distance < warp_lanes; distance *= 2) {
        const T left = shuffle_up(value, distance);
        if (distance <= reach)
            value = op(left, value);
    }
    return value;
}

// How many lanes back the nearest head is: the `reach` of a segmented scan. Lane 0 must be a head.
JITPRIM_DEVICE u32 lanes_from_head(bool is_head) {
    return count_leading_zeros(ballot(is_head) << (warp_lanes - 1 - lane_index()));
}

// Inclusive sum of counts, for bookkeeping off the hot path.
JITPRIM_DEVICE u64 warp_running_sum(u64 count) {
#pragma unroll 1
    for (u32 distance = 1; distance < warp_lanes; distance *= 2)
        count = add_from_lane_before(count, distance);
    return count;
}

} // namespace jitprim

#endif
