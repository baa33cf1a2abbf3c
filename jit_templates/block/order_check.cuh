// Finds out whether a block has lost keys in sorting or merging a tile. Each thread finds its own part of a merge, and
// those parts fit together only if the comparison is a valid order. A caller's `a < b` is not one once there are NaNs.
#ifndef JITPRIM_BLOCK_ORDER_CHECK_CUH
#define JITPRIM_BLOCK_ORDER_CHECK_CUH

#include "../core/types.cuh"

namespace jitprim {

template <u32 threads>
class OrderCheck {
public:
    // The block must synchronise before it goes on.
    JITPRIM_DEVICE OrderCheck() {
        if (thread_index() == 0)
            shared_.has_loss = 0;
    }

    // Checks that the ranks are all different. Each pair of keys adds 1 to the rank of one of the two, like scores in a
    // tournament. The sum of their squares is at its maximum exactly if no two ranks are equal.
    template <u32 count>
    JITPRIM_DEVICE void expect_distinct(const u32 (&ranks)[count]) {
        u32 squares = 0;
#pragma unroll
        for (u32 item = 0; item < count; ++item)
            squares += ranks[item] * ranks[item];
        misfit_ |= squares ^ (count - 1) * count * (2 * count - 1) / 6;
    }

    // These two check that each thread's part of a merge ends where the next thread's begins. They take positions in
    // the left run, in bytes. The threads of the merge synchronise between the two calls.
    JITPRIM_DEVICE void begin_part_at(u32 byte) {
        shared_.beginnings[thread_index()] = byte;
    }
    JITPRIM_DEVICE void expect_next_part_at(u32 byte) {
        misfit_ |= shared_.beginnings[thread_index() + 1] ^ byte;
    }

    // Synchronises the block, and tells whether its tile may have lost keys.
    JITPRIM_DEVICE bool sync_and_find_loss() {
        if (misfit_ != 0)
            shared_.has_loss = 1;
        sync_block();
        return shared_.has_loss != 0;
    }

private:
    struct Shared {
        u32 has_loss;
        u32 beginnings[threads];
    };

    Shared& shared_ = block_shared<Shared>();
    u32 misfit_ = 0;
};

// Replaces OrderCheck for comparisons that cannot meet a NaN, and for the built-in orders.
struct NoOrderCheck {
    template <u32 count>
    static JITPRIM_DEVICE void expect_distinct(const u32 (&/*ranks*/)[count]) {}
    static JITPRIM_DEVICE void begin_part_at(u32 /*byte*/) {}
    static JITPRIM_DEVICE void expect_next_part_at(u32 /*byte*/) {}

    static JITPRIM_DEVICE bool sync_and_find_loss() {
        sync_block();
        return false;
    }
};

} // namespace jitprim

#endif
