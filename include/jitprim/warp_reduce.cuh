// Reduction over a logical warp, for your own kernels under nvcc or NVRTC, in C++17 or later. It includes no library
// header. jitprim::WarpReduce is the interface; all else that it brings in may change.
//
//     const float total = jitprim::WarpReduce<8>::reduce(value, [](float a, float b) { return a + b; });
#ifndef JITPRIM_PUBLIC_WARP_REDUCE_CUH
#define JITPRIM_PUBLIC_WARP_REDUCE_CUH

#include "device/warp/reduce.cuh"

namespace jitprim {

// Each `width` consecutive lanes of a warp, from lane 0 on, are one logical warp. None reaches into the next warp: with
// a width of 7, a warp has four, and lanes 28 to 31 are spare. Those may call too, and get no meaningful result.
//
// All lanes of a logical warp must make the same call, while other logical warps may do something else. T is any
// trivially copyable, assignable type. `op(left, right)` must be associative, need not commute, and sees only valid
// lanes' values.
template <unsigned width = 32>
struct WarpReduce {
    static_assert(width >= 1 && width <= warp_lanes, "a logical warp has 1 to 32 lanes");

    // How many logical warps one warp holds.
    static constexpr unsigned per_warp = warp_lanes / width;

    // The thread's place in its logical warp.
    static JITPRIM_DEVICE unsigned lane() { return lane_in_any_block() % width; }

    // Which of its warp's logical warps the thread is in: `per_warp` for a spare lane.
    static JITPRIM_DEVICE unsigned index_in_warp() { return lane_in_any_block() / width; }

    // The first lane gets the total of the first `valid_lanes` lanes. All lanes must pass the same `valid_lanes`.
    template <class T, class Op>
    static JITPRIM_DEVICE T reduce(T value, Op op, unsigned valid_lanes = width) {
        const u32 valid = smaller(valid_lanes, width);
        return fold(value, op, lane() < valid ? valid - 1 - lane() : 0);
    }

    // A segment begins at each head, and at the first lane. Its first lane gets its total.
    template <class T, class Op>
    static JITPRIM_DEVICE T head_segmented(T value, bool is_head, Op op) {
        return fold(value, op, lanes_to_tail(lane_in_any_block(), flags(is_head) >> 1 | last_lane()));
    }

    // A segment ends at each tail, and at the last lane. Its first lane gets its total.
    template <class T, class Op>
    static JITPRIM_DEVICE T tail_segmented(T value, bool is_tail, Op op) {
        return fold(value, op, lanes_to_tail(lane_in_any_block(), flags(is_tail) | last_lane()));
    }

private:
    static JITPRIM_DEVICE u32 members() { return all_lanes >> (warp_lanes - width) << (lane_in_any_block() - lane()); }
    static JITPRIM_DEVICE u32 last_lane() { return members() & ~(members() >> 1); }
    static JITPRIM_DEVICE u32 flags(bool flag) { return ballot(flag, members()); }

    template <class T, class Op>
    static JITPRIM_DEVICE T fold(const T& value, Op& op, u32 lanes_ahead) {
        const bool is_spare = index_in_warp() == per_warp;
        return warp_fold<unroll_for<T, 5>>(value, op, is_spare ? 0 : lanes_ahead, width, members());
    }
};

} // namespace jitprim

#endif
