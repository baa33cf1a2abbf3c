// Reduces one value from each warp of a block.
#ifndef JITPRIM_BLOCK_REDUCE_CUH
#define JITPRIM_BLOCK_REDUCE_CUH

#include "../warp/reduce.cuh"

namespace jitprim {

template <class T, u32 warps>
struct BlockReduce {
    T warp_totals[warps];

    // Combines, in order, the values that lane 0 of the first `valid_warps` warps hold. Thread 0 gets the result.
    template <class Op>
    JITPRIM_DEVICE T reduce(T value, Op& op, u32 valid_warps) {
        const u32 warp = warp_index();
        if (lane_index() == 0)
            warp_totals[warp] = value;
        sync_block();
        if (warp != 0)
            return value;
        return warp_reduce(warp_totals[lane_index() % warps], op, valid_warps);
    }
};

} // namespace jitprim

#endif
