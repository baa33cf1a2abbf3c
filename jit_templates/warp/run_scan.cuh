// A warp's segmented scan of one tile in shared memory, in which every position gets its result. It takes two steps,
// so that the totals of other tiles can be brought in between them.
#ifndef JITPRIM_WARP_RUN_SCAN_CUH
#define JITPRIM_WARP_RUN_SCAN_CUH

#include "../warp/scan.cuh"
#include "../warp/tile.cuh"

namespace jitprim {

// In both steps, `heads` has a bit for each item of the lane's run that combines with nothing before it.
template <class Tile>
struct RunScan : Tile {
    using T = typename Tile::Item;
    using Tile::items_per_lane;
    using Tile::step;
    static_assert(items_per_lane <= 32);

    // Returns the inclusive result at the end of the lane's run, as if the tile began a segment.
    template <class Op>
    JITPRIM_DEVICE T fold(u32 heads, Op& op) {
        T total{};
#pragma unroll
        for (u32 done = 0; done < items_per_lane; done += step) {
            const auto items = this->template read<step>(done);
#pragma unroll
            for (u32 item = 0; item < step; ++item)
                total = extend(total, items.items[item], ((heads | 1) >> (done + item) & 1) != 0, op);
        }
        return warp_scan<unroll_for<T, 5>>(total, op, lanes_from_head(heads != 0 || lane_index() == 0));
    }

    // `total` is the inclusive result just before the lane's run. If `is_exclusive`, each position gets the inclusive
    // result of the one before it, even at a head. Returns the inclusive result at the run's end.
    template <bool is_exclusive, class Op>
    JITPRIM_DEVICE T finish(T total, u32 heads, Op& op) {
#pragma unroll
        for (u32 done = 0; done < items_per_lane; done += step) {
            auto items = this->template read<step>(done);
#pragma unroll
            for (u32 item = 0; item < step; ++item) {
                const T before = total;
                total = extend(total, items.items[item], (heads >> (done + item) & 1) != 0, op);
                items.items[item] = pick(is_exclusive, before, total);
            }
            this->write(done, items);
        }
        return total;
    }

private:
    template <class Op>
    static JITPRIM_DEVICE T extend(T total, T item, bool is_head, Op& op) {
        if (is_head)
            return item;
        return op(total, item);
    }
};

} // namespace jitprim

#endif
