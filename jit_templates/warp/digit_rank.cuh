// Stable ranks of keys by one digit, within a warp.
#ifndef JITPRIM_WARP_DIGIT_RANK_CUH
#define JITPRIM_WARP_DIGIT_RANK_CUH

#include "../warp/shuffle.cuh"

namespace jitprim {

// A tally is a word of shared memory for one warp and digit. Its low half counts keys, and its high half adds up the
// lanes that they came from.
constexpr u32 tally_count_bits = 16;
constexpr u32 tally_count_mask = (1U << tally_count_bits) - 1;

// Adds each lane's digit to the tallies, and returns how many keys with that digit came in earlier calls or lanes.
//
// An atomic add gives that rank at once, if it serves the lanes of one digit in order. Nothing promises that, so each
// lane looks at what was added after its own turn: nothing, or one higher lane, proves the order. That leaves a digit
// in one random row of 14, which a vote then ranks. Ranking all by votes would take one for each bit of the digit.
JITPRIM_DEVICE u32 rank_digit(u32* tallies, u32 digit) {
    const u32 lane = lane_index();
    const u32 own = lane << tally_count_bits | 1;
    const u32 before = atomic_add(tallies + digit, own);
    sync_warp();
    const u32 after = tallies[digit];
    sync_warp();
    const u32 later = after - before - own;
    u32 rank = before;
    u32 unproven = ballot(later != 0 && ((later & tally_count_mask) != 1 || later < own));
#pragma unroll 1
    while (unproven != 0) {
        const bool is_peer = digit == shuffle(digit, 31 - count_leading_zeros(unproven));
        const u32 peers = ballot(is_peer);
        if (is_peer)
            rank = after - count_ones(peers >> lane);
        unproven &= ~peers;
    }
    return rank & tally_count_mask;
}

} // namespace jitprim

#endif
