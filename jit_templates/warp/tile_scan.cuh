// A warp finds the totals of the segments in one tile. The cost does not depend on where the segments begin.
#ifndef JITPRIM_WARP_TILE_SCAN_CUH
#define JITPRIM_WARP_TILE_SCAN_CUH

#include "../warp/scan.cuh"
#include "../warp/tile.cuh"

namespace jitprim {

// In shared memory, one per warp.
template <class T, u32 items_per_lane>
struct TileScan {
    using Run = Vector<T, items_per_lane>;

    WarpTile<T, items_per_lane> slots;

    // Segments begin at the bits of each lane's `heads`, and at the tile's first slot. This ends with their totals
    // visible to the whole warp.
    template <class Op>
    JITPRIM_DEVICE void scan(const Run& own, u32 heads, Op& op) {
        Run totals;
        T total = own.items[0];
#pragma unroll
        for (u32 item = 1; item < items_per_lane; ++item) {
            const T before = total;
            totals.items[item - 1] = before;
            total = own.items[item];
            if ((heads >> item & 1) == 0)
                total = op(before, total);
        }
        heads |= lane_index() == 0;
        total = warp_scan<unroll_for<T, 5>>(total, op, lanes_from_head(heads != 0));
        totals.items[items_per_lane - 1] = total;
        slots.write(0, totals);

        // Of the other segments that end in the run, only the first can have begun in an earlier one.
        if constexpr (items_per_lane > 1) {
            const T before = shuffle_up(total, 1);
            if (heads != 0 && heads % 2 == 0) {
                const u32 slot = lane_index() * items_per_lane + count_trailing_zeros(heads) - 1;
                store_item(&slots[slot], op(before, total_at(slot)));
            }
        }
        sync_warp();
    }

    // `slot` must be the last of a segment.
    JITPRIM_DEVICE T total_at(u32 slot) {
        return load_item(&slots[slot]);
    }
};

} // namespace jitprim

#endif
