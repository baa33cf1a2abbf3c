// One warp reduces the segments of a window, at a cost that follows the items and not their division into segments.
#ifndef JITPRIM_WARP_WINDOW_REDUCE_CUH
#define JITPRIM_WARP_WINDOW_REDUCE_CUH

#include "../warp/range_reduce.cuh"
#include "../warp/segment_window.cuh"
#include "../warp/tile_scan.cuh"

namespace jitprim {

// The part of a segment that has been reduced so far. The same in every lane.
template <class T>
struct OpenSegment {
    T total;
    bool has_total;
    u32 segment; // its number in the batch
};

// In shared memory, one a warp.
template <class Input, class Segments, class Policy>
struct WindowReduce {
    using Value = typename Input::Value;
    using TileValue = typename Input::TileValue;
    using Item = typename Input::Item;
    using LongTiles = WarpTileReduce<Policy::rows, Policy::vector_items>;
    static constexpr u32 run = Policy::items_per_lane;
    static constexpr u32 tile_items = run * warp_lanes;

    TileScan<Value, run> tile;
    HeadFlags<run> heads;
    SegmentTable<Segments, Policy::segments_per_lane, Policy::tiny_items> table;

    // Calls emit(segment, total, has_items), in one lane, for each of the batch's `segments` that ends in the window.
    // `open` carries a segment in from the previous window and out to the next.
    template <class Op, class Emit>
    JITPRIM_DEVICE void reduce(const Input& source, const SegmentWindow& window, u32 segments, OpenSegment<Value>& open,
                               Op& op, Emit emit) {
        u32 position = 0;
        u32 origin = 0;
        open.segment = window.first_segment;
        heads.clear();
        sync_warp();
#pragma unroll 1
        do {
            // Inside a long segment, stream whole tiles through registers. At least one item is left for the scan.
            u64 first = table.origins[origin] + position;
            const u32 ahead = smaller(table.bounds[open.segment + 1], window.items) - position;
            if (ahead > LongTiles::tile_items && can_load_vectors(source, first)) {
                const u32 tiles = (ahead - 1) / LongTiles::tile_items;
                LongTiles::append(open.total, open.has_total, source, first, tiles, op);
                open.has_total = true;
                position += tiles * LongTiles::tile_items;
                first += tiles * LongTiles::tile_items;
            }

            // A tile that is not the last stops on a cache line, so that those after it are aligned.
            const u32 left = window.items - position;
            const u32 count = left <= tile_items ? left : tile_items - items_into_line(source, first);

            // Issue the loads, and find the segments that end in this tile while they are in flight.
            Item items[run]{};
            if (window.is_contiguous && count != 0)
                fetch_consecutive(items, source, first, count);
            const u32 ended = mark_ends(open.segment, segments, position, count);
            sync_warp();
            if (count != 0) {
                if (window.is_contiguous)
                    stage(items, source, count);
                else
                    stage_scattered(source, origin, position, count);
                sync_warp();
                tile.scan(heads.take(count), open.total, open.has_total, op);
                sync_warp();
            }

            const auto total_of = [&](u32 begin, u32 end) {
                return tile.total_through(end - 1 - position, larger(begin, position) - position, op);
            };
#pragma unroll 1
            for (u32 done = open.segment; done < ended; done += warp_lanes) {
                const u32 segment = done + lane_index();
                if (segment < ended) {
                    const u32 begin = table.bounds[segment];
                    const u32 end = table.bounds[segment + 1];
                    emit(segment, begin != end ? total_of(begin, end) : Value{}, begin != end);
                }
            }

            open.segment = ended;
            open.has_total = table.bounds[ended] < position + count;
            if (open.has_total)
                open.total = total_of(table.bounds[ended], position + count);
            position += count;
            if (!window.is_contiguous && !open.has_total)
                ++origin;
            sync_warp();
        } while (position < window.items);
    }

    // The same for a tiny window. Each lane folds its own segments, which saves the scan. The first step fetches every
    // sector that the others need.
    template <class Op, class Emit>
    JITPRIM_DEVICE void reduce_tiny(const Input& source, const SegmentWindow& window, u32 segments, Op& op, Emit emit) {
        constexpr u32 rows = Policy::segments_per_lane;
        const u32* const own_bounds = table.bounds + lane_index();
        const u64 origin = table.origins[0];
        u32 begins[rows];
        u32 lengths[rows];
        u32 longest = 0;
#pragma unroll
        for (u32 row = 0; row < rows; ++row) {
            begins[row] = own_bounds[row * warp_lanes];
            lengths[row] =
                row * warp_lanes + lane_index() < segments ? own_bounds[row * warp_lanes + 1] - begins[row] : 0;
            longest = larger(longest, lengths[row]);
        }

        TileValue totals[rows]{};
#pragma unroll 1
        for (u32 step = 0; ballot(step < longest) != 0; ++step) {
            Item items[rows];
#pragma unroll
            for (u32 row = 0; row < rows; ++row)
                items[row] = source.items().load(origin + smaller(begins[row] + step, window.items - 1));
#pragma unroll
            for (u32 row = 0; row < rows; ++row) {
                if (step < lengths[row]) {
                    const TileValue value = source.map(items[row]);
                    totals[row] = step == 0 ? value : op(totals[row], value);
                }
            }
        }
#pragma unroll
        for (u32 row = 0; row < rows; ++row) {
            if (row * warp_lanes + lane_index() < segments)
                emit(row * warp_lanes + lane_index(), totals[row], lengths[row] != 0);
        }
    }

private:
    static JITPRIM_DEVICE bool can_load_vectors(const Input& source, u64 index) {
        if constexpr (Policy::vector_items > 1)
            return source.items().address_of(index) % vector_bytes == 0;
        else
            return true;
    }

    static JITPRIM_DEVICE u32 items_into_line(const Input& source, u64 index) {
        if constexpr (Policy::vector_items > 1)
            return source.items().address_of(index) / sizeof(Item) % smaller<u32>(128 / sizeof(Item), tile_items);
        else
            return run > 1 ? index % warp_lanes : 0;
    }

    // Flags the position after each segment that ends in the tile. Returns the first segment that does not.
    JITPRIM_DEVICE u32 mark_ends(u32 segment, u32 segments, u32 position, u32 count) {
        u32 ending = 0;
#pragma unroll 1
        do {
            const u32 own = smaller(segment + lane_index(), segments - 1);
            const u32 end = table.bounds[own + 1];
            const bool ends_here = segment + lane_index() < segments && end <= position + count;
            if (ends_here && end != table.bounds[own])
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

    static JITPRIM_DEVICE void fetch_consecutive(Item (&items)[run], const Input& source, u64 first, u32 count) {
        const u32 lane = lane_index();
#pragma unroll
        for (u32 row = 0; row < run; ++row) {
            // Past the end, an iterator reads the last item again: a branch around its code would serialise the loads.
            if constexpr (!Input::is_pointer)
                items[row] = source.items().load(first + smaller(row * warp_lanes + lane, count - 1));
            else if (is_in_tile(row, count))
                items[row] = source.items().load(first + lane + row * warp_lanes);
        }
    }

    // Past the end, a pointer's items are zeros, which a user's transform must not see.
    JITPRIM_DEVICE void stage(const Item (&items)[run], const Input& source, u32 count) {
#pragma unroll
        for (u32 row = 0; row < run; ++row) {
            if (!(Input::is_pointer && Input::has_transform) || is_in_tile(row, count))
                tile.set_in_row(row, source.map(items[row]));
        }
    }

    // Where segments do not adjoin, the heads before a position tell which origin it has.
    JITPRIM_DEVICE void stage_scattered(const Input& source, u32& origin, u32 position, u32 count) {
        constexpr u32 rows_in_flight = smaller(run, 4U);
        const u32 lane = lane_index();
#pragma unroll 1
        for (u32 done = 0; done < count; done += rows_in_flight * warp_lanes) {
            Item items[rows_in_flight];
#pragma unroll
            for (u32 row = 0; row < rows_in_flight; ++row) {
                const u32 offset = done + row * warp_lanes + lane;
                const u32 row_heads = ballot(offset < count && heads.flags[offset] != 0);
                const u64 own_origin = table.origins[origin + count_ones(row_heads & lanes_through(lane))];
                items[row] = source.items().load(own_origin + (position + smaller(offset, count - 1)));
                origin += count_ones(row_heads);
            }
#pragma unroll
            for (u32 row = 0; row < rows_in_flight; ++row)
                tile.set(done + row * warp_lanes + lane, source.map(items[row]));
        }
    }
};

} // namespace jitprim

#endif
