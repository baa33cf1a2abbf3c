// One warp reduces the segments of a contiguous window of narrow items, which stay packed in their vectors.
//
// The warp folds each whole vector of a tile, and runs a segmented scan over those totals. A lane then joins three
// parts of a segment: its items in its first vector, the scanned total of the whole vectors after that, and the items
// in its last vector.
#ifndef JITPRIM_WARP_PACKED_REDUCE_CUH
#define JITPRIM_WARP_PACKED_REDUCE_CUH

#include "../core/vector_fold.cuh"
#include "../warp/tile_scan.cuh"
#include "../warp/tile_transfer.cuh"
#include "../warp/window_tiles.cuh"

namespace jitprim {

// In shared memory, one a warp. A slot is the place of an item in the tile, which begins on a vector boundary.
template <class Input, u32 vectors_per_lane>
struct PackedReduce {
    using Value = typename Input::Value;

    // One step of WindowReduce::reduce(): takes the tile at `position`, whose item is `first`, and moves past it.
    template <class Op, class Emit>
    JITPRIM_DEVICE void reduce_tile(const Input& source, u64 first, const u32* bounds, const SegmentWindow& window,
                                    u32 segments, u32& position, OpenSegment<Value>& open, Op& op, Emit emit) {
        const Slots slots = start_load(source.items().data + static_cast<i64>(first), window.items - position);
        const u32 tile_end = position + (slots.end - slots.begin);
        const u32 to_slot = slots.begin - position;
        const u32 ended = mark_ends(bounds, open.segment, segments, tile_end, to_slot);
        finish_tile_loads();
        scan_vectors(source, slots, op);

        // The segment that goes on in the next tile takes the lane after the last one that ends.
        const bool stays_open = bounds[ended] < tile_end;
        Value total{};
#pragma unroll 1
        for (u32 done = open.segment; done < ended + stays_open; done += warp_lanes) {
            if (const u32 segment = done + lane_index(); segment < ended + stays_open) {
                const u32 begin = larger(bounds[segment], position);
                const u32 end = smaller(bounds[segment + 1], tile_end);
                if (begin != end)
                    total = fold_slots(source, begin + to_slot, end + to_slot, op);
                if (segment == open.segment && open.has_total)
                    total = op(open.total, total);
                if (segment < ended)
                    emit(segment, total, begin != end);
            }
        }
        open = {shuffle(total, (ended - open.segment) % warp_lanes), stays_open, ended};
        position = tile_end;
        sync_warp();
    }

private:
    using Item = typename Input::Item;
    static constexpr u32 width = items_per_vector<Input>;
    static constexpr u32 tile_vectors = vectors_per_lane * warp_lanes;
    static constexpr u32 tile_items = tile_vectors * width;
    static constexpr u32 line_items = cache_line_bytes / sizeof(Item);

    // Those that hold items.
    struct Slots {
        u32 begin;
        u32 end;
    };

    JITPRIM_DEVICE Item& item_at(u32 slot) {
        return reinterpret_cast<Item*>(vectors)[slot];
    }

    // Takes as many of the `left` items from `first` on as fit. A tile that is not the last stops on a cache line.
    JITPRIM_DEVICE Slots start_load(const Item* first, u32 left) {
        const u32 lane = lane_index();
        const auto into_line = static_cast<u32>(reinterpret_cast<u64>(first) / sizeof(Item) % line_items);
        const u32 begin = into_line % width;
        const u32 count = begin + left <= tile_items ? left : tile_items - into_line;
        const u32 end = begin + count;
        const u32 first_whole = begin != 0;
        const auto* const own = reinterpret_cast<const VectorWords*>(first - begin) + lane;
#pragma unroll
        for (u32 row = 0; row < vectors_per_lane; ++row) {
            if (const u32 vector = row * warp_lanes + lane; vector >= first_whole && vector < end / width)
                start_copy_to_shared(vectors + vector, own + row * warp_lanes);
        }
        if (const u32 ahead = count + lane * line_items; ahead < smaller(left, count + tile_items))
            prefetch_line(reinterpret_cast<u64>(first + ahead));

        // The two vectors at the ends may reach past the array, so half of the lanes take the items of each.
        const bool takes_head = lane < vector_bytes;
        const u32 slot = (takes_head ? begin : larger(end / width, first_whole) * width) + lane % vector_bytes;
        if (slot < (takes_head ? smaller(first_whole * width, end) : end))
            item_at(slot) = first[slot - begin];
        starts.clear();
        if (lane == 0)
            starts.flags[0] = 1;
        sync_warp();
        return {begin, end};
    }

    // Flags the vector in which the next segment begins, for each segment that ends in the tile. Returns the first
    // segment that does not end in it.
    JITPRIM_DEVICE u32 mark_ends(const u32* bounds, u32 segment, u32 segments, u32 tile_end, u32 to_slot) {
        u32 ending = 0;
#pragma unroll 1
        do {
            const u32 end = bounds[smaller(segment + lane_index() + 1, segments)];
            const bool ends_here = segment + lane_index() < segments && end <= tile_end;
            if (const u32 vector = (end + to_slot) / width; ends_here && vector < tile_vectors)
                starts.flags[vector] = 1;
            ending = count_ones(ballot(ends_here));
            segment += ending;
        } while (ending == warp_lanes && segment < segments);
        return segment;
    }

    // A vector in which a segment begins gets no total, since it may hold items of two segments.
    template <class Op>
    JITPRIM_DEVICE void scan_vectors(const Input& source, const Slots& slots, Op& op) {
        const u32 whole = slots.end / width;
#pragma unroll 2
        for (u32 vector = lane_index(); vector < whole; vector += warp_lanes) {
            if (starts.flags[vector] == 0)
                totals[vector] = fold_vector(source, load_vector(vectors + vector), op);
        }
        sync_warp();
        const u32 own = starts.bits();
        const u32 after_start = (own << 1 | shuffle_up(own, 1) >> (vectors_per_lane - 1)) % (1U << vectors_per_lane);
        totals.scan(own | after_start | run_positions_from<vectors_per_lane>(whole), {}, false, op);
        sync_warp();
    }

    template <class Op>
    JITPRIM_DEVICE Value fold_slots(const Input& source, u32 begin, u32 end, Op& op) {
        const u32 first = begin / width;
        const u32 last = end / width;
        Value total = source.map(item_at(begin));
        if (const u32 stop = smaller(end - first * width, width); begin % width + 1 < stop)
            total = append_from_vector(total, source, load_vector(vectors + first), begin % width + 1, stop, op);
        if (first + 1 < last)
            total = op(total, totals.total_through(last - 1, first + 1, op));
        if (first < last && end % width != 0)
            total = append_from_vector(total, source, load_vector(vectors + last), 0, end % width, op);
        return total;
    }

    VectorWords vectors[tile_vectors];
    TileScan<Value, vectors_per_lane> totals;
    HeadFlags<vectors_per_lane> starts;
};

} // namespace jitprim

#endif
