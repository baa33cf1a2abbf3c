// Picks one block of a group to go on once all of them have stored their parts. It needs no launch before or after.
//
// A counter would have to be zeroed first. So each block sets a word of its own to a mark, and then reads all of the
// group's words. They are cleared at the end, since a graph uses the same mark again.
#ifndef JITPRIM_GRID_LAST_ARRIVAL_CUH
#define JITPRIM_GRID_LAST_ARRIVAL_CUH

#include "../grid/arrival_marks.cuh"
#include "../warp/shuffle.cuh"

namespace jitprim {

// In shared memory, one per block.
struct LastArrival {
    // All threads of each of the group's `count` blocks call this, once thread 0 has stored the block's part. It
    // returns true in one block, which then sees all parts. `own` is the block's place among the `marks`.
    JITPRIM_DEVICE bool arrive(u64* marks, u64 mark, u32 own, u32 count) {
        if (warp_index() == 0) {
            const bool has_won = arrive_with_warp(marks, mark, own, count);
            if (lane_index() == 0)
                is_last = has_won;
        }
        sync_block();
        return is_last;
    }

private:
    static JITPRIM_DEVICE bool arrive_with_warp(u64* marks, u64 mark, u32 own, u32 count) {
        const u32 lane = lane_index();
        if (lane == 0) {
            fence_device();
            store_relaxed(marks + own, mark);
            fence_device();
        }
        sync_warp();
        u64 differences = 0;
#pragma unroll 4
        for (u32 other = lane; other < count; other += warp_lanes)
            differences |= load_relaxed(marks + other) ^ mark;
        if (ballot(differences != 0) != 0)
            return false;

        // Several blocks may have seen all marks. The one that takes the first mark away goes on.
        fence_device();
        if (ballot(lane == 0 && compare_and_swap(marks, mark, u64{0}) == mark) == 0)
            return false;
#pragma unroll 1
        for (u32 other = lane + 1; other < count; other += warp_lanes)
            store_relaxed(marks + other, 0);
        return true;
    }

    bool is_last;
};

} // namespace jitprim

#endif
