// The totals of the segments in a tile of single items.
#ifndef JITPRIM_WARP_SEGMENT_TOTALS_CUH
#define JITPRIM_WARP_SEGMENT_TOTALS_CUH

#include "../warp/tile_scan.cuh"
#include "../warp/tile_slots.cuh"

namespace jitprim {

// What a tile keeps in each slot, and how that becomes the total of the slots from `begin` up to `end`.
template <class Input>
struct SlotFold {
    using Value = typename Input::Value;
    using Total = Value;

    static JITPRIM_DEVICE Total of(const Input& source, const HeldItem<Input>& item, u32 /*slot*/) {
        return map_held(source, item);
    }

    template <class Op>
    static JITPRIM_DEVICE Total join(Op& op, const Total& left, const Total& right) {
        return op(left, right);
    }

    static JITPRIM_DEVICE Value finish(const Total& total, u32 /*begin*/, u32 /*end*/) { return total; }
};

// In shared memory, one per warp.
template <class Input, u32 items_per_lane>
union SegmentTotals {
    using Fold = SlotFold<Input>;
    using Total = typename Fold::Total;

    WarpTile<HeldItem<Input>, items_per_lane> items;
    TileScan<Total, items_per_lane> totals; // overwrites the items

    template <class Op>
    JITPRIM_DEVICE void scan(const Input& source, const Slots& slots, u32 heads, Op& op) {
        const u32 has_item = slots.in_run<items_per_lane>();
        const auto own = lift_run(items);
        Vector<Total, items_per_lane> mapped{};
#pragma unroll
        for (u32 item = 0; item < items_per_lane; ++item) {
            if (!Input::has_transform || (has_item >> item & 1) != 0)
                mapped.items[item] = Fold::of(source, own.items[item], lane_index() * items_per_lane + item);
        }
        // A slot with no item is a segment of its own, so that the operator never sees it.
        heads |= slots.later_in_run<items_per_lane>() ^ whole_run<items_per_lane>;
        auto join = [&](const Total& left, const Total& right) { return Fold::join(op, left, right); };
        totals.scan(mapped, heads, join);
    }

    // The total of one segment. The slots from `begin` up to `end` must be all that the tile has of it.
    template <class Op>
    JITPRIM_DEVICE typename Input::Value total_of(const Input& /*source*/, u32 begin, u32 end, Op& /*op*/) {
        return Fold::finish(totals.total_at(end - 1), begin, end);
    }
};

} // namespace jitprim

#endif
