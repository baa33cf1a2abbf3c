// A warp's walk through a window, one tile of positions at a time.
#ifndef JITPRIM_WARP_WINDOW_TILES_CUH
#define JITPRIM_WARP_WINDOW_TILES_CUH

#include "../core/source.cuh"
#include "../warp/head_flags.cuh"
#include "../warp/segment_window.cuh"

namespace jitprim {

// The part of a segment that has been reduced so far. The same in every lane.
template <class T>
struct OpenSegment {
    T total;
    bool has_total;
    u32 segment; // its number in the batch
};

// The same in every lane.
struct TileCursor {
    u32 position;
    u32 origin; // the number of the table's origin that holds at `position`
    u64 first;  // This is the item at `position`, and `count` the length of the tile, once that has been loaded.
    u32 count;
};

// In shared memory, one a warp. Every function ends with what it wrote visible to the whole warp.
template <class Input, class Segments, class Policy>
struct WindowTiles {
    using Item = typename Input::Item;
    using Table = SegmentTable<Segments, Policy::segments_per_lane, Policy::tiny_items>;
    static constexpr u32 items_per_lane = Policy::items_per_lane;
    static constexpr u32 tile_items = items_per_lane * warp_lanes;

    HeadFlags<items_per_lane> heads;
    Table table;

    template <class T>
    JITPRIM_DEVICE TileCursor begin(const SegmentWindow& window, OpenSegment<T>& open) {
        open.segment = window.first_segment;
        heads.clear();
        sync_warp();
        return {};
    }

    JITPRIM_DEVICE u64 item_at(const TileCursor& cursor) const {
        return table.origins[cursor.origin] + cursor.position;
    }

    // Fills `tile`, and flags its heads after the first position; the caller clears them. `segment` is the first that
    // has not ended before the tile. Returns the first that does not end in it either.
    template <class Tile>
    JITPRIM_DEVICE u32 load(Tile& tile, const Input& source, const SegmentWindow& window, u32 segments, u32 segment,
                            TileCursor& cursor) {
        // A tile that is not the last stops on a cache line, so that those after it are aligned.
        const u32 left = window.items - cursor.position;
        cursor.first = item_at(cursor);
        cursor.count = left <= tile_items ? left : tile_items - items_into_line(source, cursor.first);

        // Issue the loads, and find the segments that end in this tile while they are in flight.
        Item items[items_per_lane]{};
        if (window.is_contiguous && cursor.count != 0)
            fetch_consecutive(items, source, cursor.first, cursor.count);
        if (window.is_contiguous)
            prefetch_next(source, cursor, left);
        const u32 ended = mark_ends(segment, segments, cursor.position, cursor.count);
        sync_warp();
        if (cursor.count != 0) {
            if (window.is_contiguous)
                stage(tile, items, source, cursor.count);
            else
                stage_scattered(tile, source, cursor);
            sync_warp();
        }
        return ended;
    }

    // Moves past the tile. If `open.has_total` afterwards, its total is the caller's to set.
    template <class T>
    JITPRIM_DEVICE void advance(const SegmentWindow& window, u32 ended, OpenSegment<T>& open, TileCursor& cursor) {
        cursor.position += cursor.count;
        open.segment = ended;
        open.has_total = table.bounds[ended] < cursor.position;
        if (!window.is_contiguous && !open.has_total)
            ++cursor.origin;
        sync_warp();
    }

private:
    static JITPRIM_DEVICE u32 items_into_line(const Input& source, u64 index) {
        if constexpr (Policy::vector_items > 1)
            return source.items().address_of(index) / sizeof(Item) %
                   smaller<u32>(cache_line_bytes / sizeof(Item), tile_items);
        else
            return items_per_lane > 1 ? index % warp_lanes : 0;
    }

    // Ragged tiles take long enough to work on that the next one can arrive meanwhile. Fixed sizes lose by it.
    static JITPRIM_DEVICE void prefetch_next(const Input& source, const TileCursor& cursor, u32 left) {
        if constexpr (Policy::vector_items > 1 && !is_same<Segments, FixedSegments>) {
            const u32 ahead = cursor.count + lane_index() * (cache_line_bytes / sizeof(Item));
            if (ahead < smaller(left, cursor.count + tile_items))
                prefetch_line(source.items().address_of(cursor.first + ahead));
        }
    }

    // Flags the position after each segment that ends in the tile, where the tile has one. Returns the first segment
    // that does not end in it.
    JITPRIM_DEVICE u32 mark_ends(u32 segment, u32 segments, u32 position, u32 count) {
        u32 ending = 0;
#pragma unroll 1
        do {
            const u32 own = smaller(segment + lane_index(), segments - 1);
            const u32 end = table.bounds[own + 1];
            const bool ends_here = segment + lane_index() < segments && end <= position + count;
            if (ends_here && end != table.bounds[own] && end - position < tile_items)
                heads.flags[end - position] = 1;
            ending = count_ones(ballot(ends_here));
            segment += ending;
        } while (ending == warp_lanes && segment < segments);
        return segment;
    }

    // In this form, each row costs one comparison with a constant.
    static JITPRIM_DEVICE bool is_in_tile(u32 row, u32 count) {
        return static_cast<i32>(row * warp_lanes) < static_cast<i32>(count - lane_index());
    }

    static JITPRIM_DEVICE void fetch_consecutive(Item (&items)[items_per_lane], const Input& source, u64 first,
                                                 u32 count) {
        const u32 lane = lane_index();
#pragma unroll
        for (u32 row = 0; row < items_per_lane; ++row) {
            // Past the end, an iterator reads the last item again: a branch around its code would serialise the loads.
            if constexpr (!Input::is_pointer)
                items[row] = source.items().load(first + smaller(row * warp_lanes + lane, count - 1));
            else if (is_in_tile(row, count))
                items[row] = source.items().load(first + lane + row * warp_lanes);
        }
    }

    // Past the end, a pointer's items are zeros, which a user's transform must not see.
    template <class Tile>
    static JITPRIM_DEVICE void stage(Tile& tile, const Item (&items)[items_per_lane], const Input& source, u32 count) {
#pragma unroll
        for (u32 row = 0; row < items_per_lane; ++row) {
            if (!(Input::is_pointer && Input::has_transform) || is_in_tile(row, count))
                tile.set_in_row(row, source.map(items[row]));
        }
    }

    // Where segments do not adjoin, the heads before a position tell which origin it has.
    template <class Tile>
    JITPRIM_DEVICE void stage_scattered(Tile& tile, const Input& source, TileCursor& cursor) {
        constexpr u32 rows_in_flight = smaller(items_per_lane, 4U);
        const u32 lane = lane_index();
#pragma unroll 1
        for (u32 done = 0; done < cursor.count; done += rows_in_flight * warp_lanes) {
            Item items[rows_in_flight];
#pragma unroll
            for (u32 row = 0; row < rows_in_flight; ++row) {
                const u32 offset = done + row * warp_lanes + lane;
                const u64 origin = table.origins[heads.number_in_row(offset, cursor.count, cursor.origin)];
                items[row] = source.items().load(origin + (cursor.position + smaller(offset, cursor.count - 1)));
            }
#pragma unroll
            for (u32 row = 0; row < rows_in_flight; ++row)
                tile.set_in_row(done / warp_lanes + row, source.map(items[row]));
        }
    }
};

} // namespace jitprim

#endif
