// A warp's segmented scan of one tile in shared memory. Its cost does not depend on where the segments begin.
#ifndef JITPRIM_WARP_TILE_SCAN_CUH
#define JITPRIM_WARP_TILE_SCAN_CUH

#include "../warp/scan.cuh"
#include "../warp/tile.cuh"

namespace jitprim {

template <class T, u32 items_per_lane>
struct TileScan : WarpTile<T, items_per_lane> {
    // Prepares the tile for `total_through`. Segments begin at the bits of each lane's `heads`. If `has_carry`, the
    // first one continues from `carry`.
    template <class Op>
    JITPRIM_DEVICE void scan(u32 heads, const T& carry, bool has_carry, Op& op) {
        Vector<T, items_per_lane> own = this->own_run();
        if (lane_index() == 0) {
            heads |= 1;
            if (has_carry)
                own.items[0] = op(carry, own.items[0]);
        }
#pragma unroll
        for (u32 item = 1; item < items_per_lane; ++item) {
            if ((heads >> item & 1) == 0)
                own.items[item] = op(own.items[item - 1], own.items[item]);
        }

        // A segment that spans lanes reaches back to the nearest lane with a head.
        own.items[items_per_lane - 1] =
            warp_scan<unroll_for<T, 5>>(own.items[items_per_lane - 1], op, lanes_from_head(heads != 0));
        this->own_run() = own;
    }

    // The total of the segment that begins at `head`, up to and including `position`. Only the last slot of each run
    // has taken in the runs before it: finishing the others on demand costs less than finishing them all.
    template <class Op>
    JITPRIM_DEVICE T total_through(u32 position, u32 head, Op& op) {
        const u32 run_begin = position - position % items_per_lane;
        T total = (*this)[position];
        if (head < run_begin && position % items_per_lane != items_per_lane - 1)
            total = op((*this)[run_begin - 1], total);
        return total;
    }
};

} // namespace jitprim

#endif
