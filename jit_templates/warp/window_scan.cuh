// One warp scans the segments of a window, at a cost that follows the items and not their division into segments.
#ifndef JITPRIM_WARP_WINDOW_SCAN_CUH
#define JITPRIM_WARP_WINDOW_SCAN_CUH

#include "../warp/run_scan.cuh"
#include "../warp/tile_transfer.cuh"
#include "../warp/window_tiles.cuh"

namespace jitprim {

// In shared memory, one a warp.
template <class Input, class Segments, class Policy>
struct WindowScan {
    using Value = typename Input::Value;
    using Tiles = WindowTiles<Input, Segments, Policy>;

    RunScan<WarpTile<Value, Tiles::items_per_lane>> values;
    Tiles tiles;
    // As the table's origins, for results that lie elsewhere than their items.
    u64 out_origins[Policy::has_out_begins ? Policy::segments_per_lane * warp_lanes : 1];

    // `out_begin(segment)` is where a segment's first result goes. Call this before `scan`.
    template <class OutBegin>
    JITPRIM_DEVICE void place_results(const SegmentWindow& window, u32 segments, OutBegin out_begin) {
        u32 non_empty = 0;
#pragma unroll 1
        for (u32 done = 0; done < segments; done += warp_lanes) {
            const u32 segment = smaller(done + lane_index(), segments - 1);
            const u32 begin = tiles.table.bounds[segment];
            const bool is_seen = done + lane_index() < segments && begin != tiles.table.bounds[segment + 1];
            const u32 seen = ballot(is_seen);
            const u32 number = non_empty + count_ones(seen & lanes_through(lane_index())) - 1;
            if (is_seen)
                out_origins[number] =
                    out_begin(segment) - begin + (number == 0 && window.starts_inside ? tiles.table.underhang : 0);
            non_empty += count_ones(seen);
        }
    }

    // `start(segment)` is what a segment begins with, and an operand if `has_init`. `open` carries a segment in from
    // the previous window and out to the next.
    template <bool has_init, class Output, class Start, class Op>
    JITPRIM_DEVICE void scan(const Input& source, const Output& results, const SegmentWindow& window, u32 segments,
                             OpenSegment<Value>& open, Start start, Op& op) {
        TileCursor cursor = tiles.begin(window, open);
        u32 out_origin = 0;
#pragma unroll 1
        while (cursor.position < window.items) {
            const u32 ended = tiles.load(values, source, window, segments, open.segment, cursor);
            const u32 begun = smaller(ended + 1, segments);
            for_each_start<has_init>(open, begun, cursor, start,
                                     [&](Value& slot, const Value& first) { slot = op(first, slot); });
            const u32 heads =
                tiles.heads.bits() | run_positions_from<Tiles::items_per_lane>(cursor.count) | (lane_index() == 0);
            const Value folded = values.fold(heads, op);
            values.template finish<is_exclusive>(shuffle_up(folded, 1), heads, op);
            sync_warp();
            Value total = shuffle(folded, warp_lanes - 1);
            if (cursor.count != Tiles::tile_items)
                total = values[cursor.count - !is_exclusive];
            if constexpr (is_exclusive) {
                sync_warp();
                for_each_start<true>(open, begun, cursor, start, [](Value& slot, const Value& first) { slot = first; });
            }

            if (!Policy::has_out_begins && window.is_contiguous)
                store_tile(values, results, cursor.first, cursor.count);
            else
                store_scattered(results, out_origin, cursor);
            sync_warp();
            tiles.heads.clear();
            open.total = total;
            tiles.advance(window, ended, open, cursor);
            out_origin += !open.has_total;
        }
    }

private:
    static constexpr bool is_exclusive = Policy::is_exclusive != 0;

    // Calls visit(slot, value), in one lane, for the tile's first slot with the total that is carried into it. If
    // `with_heads`, it does the same for the first slot and the start of each segment below `end` that begins in the
    // tile.
    template <bool with_heads, class Start, class Visit>
    JITPRIM_DEVICE void for_each_start(const OpenSegment<Value>& open, u32 end, const TileCursor& cursor, Start start,
                                       Visit visit) {
        if (open.has_total && lane_index() == 0)
            visit(values[0], open.total);
        if constexpr (with_heads) {
#pragma unroll 1
            for (u32 done = open.segment + open.has_total; done < end; done += warp_lanes) {
                const u32 segment = smaller(done + lane_index(), end - 1);
                const u32 begin = tiles.table.bounds[segment];
                if (done + lane_index() < end && begin != tiles.table.bounds[segment + 1] &&
                    begin - cursor.position < cursor.count)
                    visit(values[begin - cursor.position], start(segment));
            }
        }
        sync_warp();
    }

    template <class Output>
    JITPRIM_DEVICE void store_scattered(const Output& results, u32& origin, const TileCursor& cursor) {
        const u64* const origins = Policy::has_out_begins ? out_origins : tiles.table.origins;
#pragma unroll 1
        for (u32 done = 0; done < cursor.count; done += warp_lanes) {
            const u32 offset = done + lane_index();
            const u64 own_origin = origins[tiles.heads.number_in_row(offset, cursor.count, origin)];
            if (offset < cursor.count)
                store_converted(results, own_origin + (cursor.position + offset), values[offset]);
        }
    }
};

} // namespace jitprim

#endif
