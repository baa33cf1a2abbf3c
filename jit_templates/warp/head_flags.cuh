// Marks the positions of a warp's tile at which a segment begins.
#ifndef JITPRIM_WARP_HEAD_FLAGS_CUH
#define JITPRIM_WARP_HEAD_FLAGS_CUH

#include "../core/types.cuh"
#include "../warp/shuffle.cuh"

namespace jitprim {

// They are bytes, so that lanes set them without atomics.
template <u32 items_per_lane>
struct HeadFlags {
    static_assert(items_per_lane <= 16, "a lane reads its flags with one load");
    using Run = Storage<items_per_lane, items_per_lane>;

    alignas(Run) u8 flags[warp_lanes * items_per_lane];

    JITPRIM_DEVICE Run& own() { return reinterpret_cast<Run*>(flags)[lane_index()]; }
    JITPRIM_DEVICE void clear() { own() = {}; }

    // The flags of the lane's run.
    JITPRIM_DEVICE u32 bits() {
        const Run bytes = own();
        u32 gathered = 0;
#pragma unroll
        for (u32 word = 0; word < sizeof(Run) / sizeof(bytes.words[0]); ++word)
            gathered |= (bytes.words[word] * 0x10204080U >> 28) << 4 * word; // gathers bit 0 of the four bytes
        return gathered;
    }

    // Numbers the segments along a row of consecutive `offset`s, one a lane. `number` is that of the position before
    // the row, and moves on to its end. The row lies within the tile, so its flags can be read with no branch.
    JITPRIM_DEVICE u32 number_in_row(u32 offset, u32 count, u32& number) const {
        const u32 row_heads = ballot(flags[offset] != 0 && offset < count);
        const u32 own_number = number + count_ones(row_heads & lanes_through(lane_index()));
        number += count_ones(row_heads);
        return own_number;
    }
};

} // namespace jitprim

#endif
