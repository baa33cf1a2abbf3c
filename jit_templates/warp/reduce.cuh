// Reduction of one value per lane. <jitprim/warp_reduce.cuh> offers it to users' kernels.
#ifndef JITPRIM_WARP_REDUCE_CUH
#define JITPRIM_WARP_REDUCE_CUH

#include "../warp/shuffle.cuh"

namespace jitprim {

// Each lane gets the total of its value and those of the next `lanes_ahead` lanes, in order. That count decreases by
// one from lane to lane, to the end of a segment. `longest` bounds the segments' lengths, and is the same in all
// `members`.
template <u32 unroll, class T, class Op>
JITPRIM_DEVICE T warp_fold(T value, Op& op, u32 lanes_ahead, u32 longest, u32 members = all_lanes) {
#pragma unroll(unroll)
    for (u32 distance = 1; distance < longest; distance *= 2) {
        const T right = shuffle_down(value, distance, members);
        if (distance <= lanes_ahead)
            value = op(value, right);
    }
    return value;
}

// How far on from `lane` the next of `tails` is: 0 for a tail itself, and 32 if there is none.
JITPRIM_DEVICE u32 lanes_to_tail(u32 lane, u32 tails) {
    return count_trailing_zeros(tails >> lane);
}

// Combines the values of the first `valid_lanes` lanes, in order. Lane 0 gets the result.
template <class T, class Op>
JITPRIM_DEVICE T warp_reduce(T value, Op& op, u32 valid_lanes) {
    return warp_fold<1>(value, op, larger(valid_lanes, lane_index() + 1) - lane_index() - 1, valid_lanes);
}

} // namespace jitprim

#endif
