// One warp scans the segments of a window, at a cost that follows the items and not their division into segments.
#ifndef JITPRIM_WARP_WINDOW_SCAN_CUH
#define JITPRIM_WARP_WINDOW_SCAN_CUH

#include "../warp/window_tiles.cuh"

namespace jitprim {

// In shared memory, one per warp.
template <class Input, class Output, class Segments, class Policy>
struct WindowScan {
    using Value = typename Input::Value;
    using Result = Choose<is_storage<typename Output::Value>, Value, typename Output::Value>;
    using Tiles = WindowTiles<Input, Segments, Policy>;
    static constexpr u32 items_per_lane = Tiles::items_per_lane;

    // Items and results are held as they lie in memory, so that narrow ones stay packed.
    union {
        typename Tiles::Tile items;
        WarpTile<Result, items_per_lane> results;
    };
    Tiles tiles;
    // The same as the table's origins, for results that go to another place than their items.
    u64 out_origins[Policy::has_out_begins ? Policy::segments_per_lane * warp_lanes : 1];
    // For each slot, the segment that begins there. It is needed only if each segment has an init of its own.
    u16 begun_at[Policy::has_own_starts ? Tiles::Tile::size : 1];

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
    template <bool has_init, class Start, class Op>
    JITPRIM_DEVICE void scan(const Input& source, const Output& output, const SegmentWindow& window,
                             OpenSegment<Value>& open, Start start, Op& op) {
        const bool numbers_origins = Policy::has_out_begins || !tiles.is_contiguous(window);
        const bool is_first_lane = lane_index() == 0;
        const auto start_at = [&](u32 item) {
            return start(Policy::has_own_starts ? begun_at[lane_index() * items_per_lane + item] : 0);
        };
        TileCursor cursor{};
        open.segment = window.first_segment;
#pragma unroll 1
        while (cursor.position < window.items) {
            // A total that is carried in enters at slot 0.
            Run run;
            run.heads = tiles.load(items, source, window, open.segment, cursor, numbers_origins,
                                   numbers_origins || open.has_total);
            run.has_item = cursor.slots.in_run<items_per_lane>();
            if (!open.has_total)
                run.heads |= run.has_item ^ cursor.slots.later_in_run<items_per_lane>();
            if constexpr (Policy::has_own_starts)
                note_begun(open.segment, cursor);

            const bool carries = is_first_lane && open.has_total;
            Value total = walk<has_init, false>(source, run, open.total, carries, start_at, op);
            const bool is_cut_off = is_first_lane || run.heads != 0 || run.has_item == 0;
            total = warp_scan<unroll_for<Value, 5>>(total, op, lanes_from_head(is_cut_off));
            const Value before = pick(is_first_lane, open.total, shuffle_up(total, 1));
            open.total = shuffle(total, (cursor.slots.end - 1) / items_per_lane);
            walk<has_init, true>(source, run, before, true, start_at, op);
            sync_warp();

            store(output, cursor, numbers_origins, run.heads);
            tiles.advance(open, cursor, numbers_origins);
        }
    }

private:
    // A bit for each slot of the lane's run.
    struct Run {
        u32 heads;
        u32 has_item;
    };

    // Folds the lane's run, onto `total` if `has_total`. If `writes`, the results then take the place of the items.
    template <bool has_init, bool writes, class StartAt, class Op>
    JITPRIM_DEVICE Value walk(const Input& source, const Run& run, Value total, bool has_total, StartAt start_at,
                              Op& op) {
        const auto own = items.template read<items_per_lane>(0);
        Vector<Result, items_per_lane> written{};
#pragma unroll
        for (u32 item = 0; item < items_per_lane; ++item) {
            const bool is_head = (run.heads >> item & 1) != 0;
            const bool has_item = (run.has_item >> item & 1) != 0;
            if ((has_init || (writes && Policy::is_exclusive)) && is_head && (has_item || !Policy::has_own_starts))
                total = start_at(item);
            const Value before = total;
            if (has_item) {
                total = map_held(source, own.items[item]);
                if (is_head ? has_init : item != 0 || has_total)
                    total = op(before, total);
            }
            if constexpr (writes)
                written.items[item] = convert<Result>(pick(Policy::is_exclusive != 0, before, total));
        }
        if constexpr (writes) {
            sync_warp();
            results.write(0, written);
        }
        return total;
    }

    JITPRIM_DEVICE void note_begun(u32 first_segment, const TileCursor& cursor) {
#pragma unroll 1
        for (u32 segment = first_segment + lane_index(); segment <= cursor.ended; segment += warp_lanes) {
            const u32 begin = tiles.table.bounds[segment];
            if (begin - cursor.position < cursor.slots.count() && begin != tiles.table.bounds[segment + 1])
                begun_at[cursor.slot_of(begin)] = static_cast<u16>(segment);
        }
        sync_warp();
    }

    JITPRIM_DEVICE void store(const Output& output, const TileCursor& cursor, bool is_scattered, u32 heads) {
        if constexpr (is_array_of<Output, Result>) {
            if (!is_scattered && output.address_of(cursor.first - cursor.slots.begin) % vector_bytes == 0)
                return store_slots(results, output.data + static_cast<i64>(cursor.first), cursor.slots);
        }
        const u64* const origins = Policy::has_out_begins ? out_origins : tiles.table.origins;
        // Writing part of a sector costs far more unless the L2 cache has the rest of it, so prefetch those sectors.
        if constexpr (is_array_of<Output, Result>) {
            if (is_scattered) {
#pragma unroll 1
                for (u32 own = heads; own != 0; own &= own - 1) {
                    const u32 slot = lane_index() * items_per_lane + count_trailing_zeros(own);
                    if (slot < cursor.slots.end)
                        prefetch_line(output.address_of(origins[tiles.origin_of(slot)] + (slot - cursor.slot_of(0))));
                }
            }
        }
#pragma unroll(unroll_for <Result, 8>)
        for (u32 slot = cursor.slots.begin + lane_index(); slot < cursor.slots.end; slot += warp_lanes) {
            const u64 origin = origins[is_scattered ? tiles.origin_of(slot) : 0];
            store_converted(output, origin + (slot - cursor.slot_of(0)), load_item(&results[slot]));
        }
    }
};

} // namespace jitprim

#endif
