// The totals of the segments in a tile of narrow items, which stay packed in their vectors.
//
// The warp folds each whole vector, and runs a segmented scan over those totals. A lane then joins three parts of a
// segment: its items in its first vector, the scanned total of the whole vectors after that, and the items in its last
// vector.
#ifndef JITPRIM_WARP_PACKED_TOTALS_CUH
#define JITPRIM_WARP_PACKED_TOTALS_CUH

#include "../core/vector_fold.cuh"
#include "../warp/head_flags.cuh"
#include "../warp/tile_scan.cuh"
#include "../warp/tile_slots.cuh"

namespace jitprim {

// In shared memory, one per warp.
template <class Input, u32 vectors_per_lane>
struct PackedTotals {
    using Value = typename Input::Value;
    static constexpr u32 width = items_per_vector<Input>;

    WarpTile<typename Input::Item, vectors_per_lane * width, false> items;

    // `starts` flags the vectors in which a segment begins. Those get no total, since they may hold items of two.
    template <class Op>
    JITPRIM_DEVICE void scan(const Input& source, const Slots& slots, HeadFlags<vectors_per_lane>& starts, Op& op) {
        const u32 whole = slots.end / width;
#pragma unroll 2
        for (u32 vector = lane_index(); vector < whole; vector += warp_lanes) {
            if (starts.flags[vector] == 0 && vector != 0)
                totals.slots[vector] = fold_vector(source, vector_at(vector), op);
        }
        sync_warp();
        const u32 own = starts.bits() | (lane_index() == 0);
        const u32 after_start = (own << 1 | shuffle_up(own, 1) >> (vectors_per_lane - 1)) % (1U << vectors_per_lane);
        totals.scan(totals.slots.template read<vectors_per_lane>(0),
                    own | after_start | run_positions_from<vectors_per_lane>(whole), op);
    }

    // The total of one segment. The slots from `begin` up to `end` must be all that the tile has of it.
    template <class Op>
    JITPRIM_DEVICE Value total_of(const Input& source, u32 begin, u32 end, Op& op) {
        const u32 first = begin / width;
        const u32 last = end / width;
        Value total = source.map(items[begin]);
        if (const u32 stop = smaller(end - first * width, width); begin % width + 1 < stop)
            total = append_from_vector(total, source, vector_at(first), begin % width + 1, stop, op);
        if (first + 1 < last)
            total = op(total, totals.total_at(last - 1));
        if (first < last && end % width != 0)
            total = append_from_vector(total, source, vector_at(last), 0, end % width, op);
        return total;
    }

private:
    JITPRIM_DEVICE VectorWords vector_at(u32 vector) {
        return load_vector(reinterpret_cast<const VectorWords*>(&items) + vector);
    }

    TileScan<Value, vectors_per_lane> totals;
};

} // namespace jitprim

#endif
