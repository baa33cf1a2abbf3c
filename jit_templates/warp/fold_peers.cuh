// Combines the values of the lanes that have the same key.
#ifndef JITPRIM_WARP_FOLD_PEERS_CUH
#define JITPRIM_WARP_FOLD_PEERS_CUH

#include "../warp/shuffle.cuh"

namespace jitprim {

// For each of a lane's keys, the lanes that have the same key in that row. The keys have `bits` bits. A vote for each
// bit is quicker than lanes_with_same() once a row has more than a few distinct keys.
template <u32 rows>
JITPRIM_DEVICE void find_peers(const u32 (&keys)[rows], u32 bits, u32 (&peers)[rows]) {
    const auto agreeing = [](bool is_set) { return ballot(is_set) ^ (is_set ? 0 : all_lanes); };
#pragma unroll
    for (u32 row = 0; row < rows; ++row)
        peers[row] = all_lanes;
#pragma unroll 1
    for (u32 bit = 1; bit < 1U << bits; bit *= 4) {
#pragma unroll
        for (u32 row = 0; row < rows; ++row)
            peers[row] &= agreeing((keys[row] & bit) != 0) & agreeing((keys[row] & 2 * bit) != 0);
    }
}

// The whole warp calls this. `peers` are the lanes with this lane's key, or none if the lane has no value. The first of
// each set of peers gets their total, in the order of the lanes, and is the only one for which this returns true.
template <class T, class Op>
JITPRIM_DEVICE bool fold_peers(T& value, u32 peers, Op& op) {
    const u32 before = peers & ~(all_lanes << lane_index());
    u32 after = peers & ~lanes_through(lane_index());
    // In each step, every second remaining peer adds the value of the next one, which then drops out.
#pragma unroll 1
    for (u32 place = count_ones(before); ballot(after != 0) != 0; place /= 2) {
        const T next = shuffle(value, count_trailing_zeros(after));
        const bool stays = place % 2 == 0;
        if (stays && after != 0)
            value = op(value, next);
        const u32 staying = ballot(stays);
        after &= stays ? staying : 0;
    }
    return peers != 0 && before == 0;
}

} // namespace jitprim

#endif
