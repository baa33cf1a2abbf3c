// One warp reduces the segments of a window, at a cost that follows the items and not their division into segments.
#ifndef JITPRIM_WARP_WINDOW_REDUCE_CUH
#define JITPRIM_WARP_WINDOW_REDUCE_CUH

#include "../warp/byte_sums.cuh"
#include "../warp/packed_totals.cuh"
#include "../warp/range_reduce.cuh"
#include "../warp/segment_totals.cuh"
#include "../warp/staged_reduce.cuh"
#include "../warp/window_tiles.cuh"

namespace jitprim {

// In shared memory, one per warp.
template <class Input, class Segments, class Policy>
struct WindowReduce {
    using Value = typename Input::Value;
    using TileValue = typename Input::TileValue;
    using Item = typename Input::Item;
    using LongTiles = WarpTileReduce<Policy::vectors_per_lane, Policy::vector_items>;
    using Single = SegmentTotals<Input, Policy::items_per_lane>;
    using Packed =
        Choose<Policy::sums_bytes != 0, ByteSums<Input>, PackedTotals<Input, Policy::packed_vectors_per_lane>>;
    static constexpr bool packs_items = Policy::packed_vectors_per_lane != 0;
    static constexpr bool streams_structs = Policy::streams_structs != 0;

    // A tile uses one of these.
    union {
        Single single;
        Choose<packs_items, Packed, u8> packed;
        Choose<streams_structs, StagedReduce<Input, Policy::vectors_per_lane>, u8> staged;
    };
    WindowTiles<Input, Segments, Policy> tiles;
    Value partial_total;

    // Calls emit(segment, total, has_items), in one lane, for each of the batch's `segments` that ends in the window.
    // `open` carries a segment in from the previous window and out to the next. The total of `partial_segment` goes to
    // `partial_total` instead.
    template <class Op, class Emit>
    JITPRIM_DEVICE void reduce(const Input& source, const SegmentWindow& window, u32 segments, OpenSegment<Value>& open,
                               u32 partial_segment, Op& op, Emit emit) {
        TileCursor cursor{};
        open.segment = window.first_segment;
#pragma unroll 1
        do {
            if constexpr (Policy::stages_structs == 0 || streams_structs)
                stream_long_segment(source, window, open, cursor, op);

            // Packed tiles cost less for each item, and more for each segment.
            if constexpr (packs_items) {
                if (tiles.is_contiguous(window) && (Policy::sums_bytes != 0 || are_long(segments, open, cursor))) {
                    auto& starts = reinterpret_cast<HeadFlags<Policy::packed_vectors_per_lane>&>(tiles.heads);
                    tiles.template load_packed<Packed::width>(packed.items, starts, source, window, open.segment,
                                                              cursor);
                    packed.scan(source, cursor.slots, starts, op);
                    emit_tile(packed, source, cursor, open, partial_segment, op, emit);
                    tiles.advance(open, cursor, false);
                    continue;
                }
            }
            const u32 heads =
                tiles.load(single.items, source, window, open.segment, cursor, !tiles.is_contiguous(window));
            single.scan(source, cursor.slots, heads, op);
            if constexpr (is_same<typename Single::Total, Value>)
                emit_from_slots(cursor, open, partial_segment, op, emit);
            else
                emit_tile(single, source, cursor, open, partial_segment, op, emit);
            tiles.advance(open, cursor, !tiles.is_contiguous(window));
        } while (cursor.position < window.items);
    }

    // The same for a tiny window. Each lane folds its own segments, which saves the scan. The first step brings into
    // the cache every sector that the later steps need.
    template <class Op, class Emit>
    JITPRIM_DEVICE void reduce_tiny(const Input& source, const SegmentWindow& window, u32 segments, Op& op, Emit emit) {
#pragma unroll 1
        for (u32 done = 0; done < segments; done += tiny_rows * warp_lanes) {
            reduce_tiny_rows(source, window, done, segments - done, op, emit);
            if constexpr (tiny_rows == Policy::segments_per_lane)
                break;
        }
    }

private:
    static constexpr u32 tiny_rows = Policy::segments_per_lane / (Policy::segments_per_lane > 8 ? 2 : 1);

    // Takes the `segments` from `first` on, as far as its rows reach.
    template <class Op, class Emit>
    JITPRIM_DEVICE void reduce_tiny_rows(const Input& source, const SegmentWindow& window, u32 first, u32 segments,
                                         Op& op, Emit emit) {
        const u32* const own_bounds = tiles.table.bounds + first + lane_index();
        const u64 origin = tiles.table.origins[0];
        u32 begins[tiny_rows];
        u32 lengths[tiny_rows];
        u32 longest = 0;
#pragma unroll
        for (u32 row = 0; row < tiny_rows; ++row) {
            begins[row] = own_bounds[row * warp_lanes];
            lengths[row] =
                row * warp_lanes + lane_index() < segments ? own_bounds[row * warp_lanes + 1] - begins[row] : 0;
            longest = larger(longest, lengths[row]);
        }

        TileValue totals[tiny_rows]{};
#pragma unroll 1
        for (u32 step = 0; ballot(step < longest) != 0; ++step) {
            Item items[tiny_rows];
#pragma unroll
            for (u32 row = 0; row < tiny_rows; ++row)
                items[row] = source.items().load(origin + smaller(begins[row] + step, window.items - 1));
#pragma unroll
            for (u32 row = 0; row < tiny_rows; ++row) {
                if (step < lengths[row]) {
                    const TileValue value = source.map(items[row]);
                    totals[row] = step == 0 ? value : op(totals[row], value);
                }
            }
        }
#pragma unroll
        for (u32 row = 0; row < tiny_rows; ++row) {
            if (row * warp_lanes + lane_index() < segments)
                emit(first + row * warp_lanes + lane_index(), totals[row], lengths[row] != 0);
        }
    }

    // Whether the next few segments have enough items for a packed tile to pay.
    JITPRIM_DEVICE bool are_long(u32 segments, const OpenSegment<Value>& open, const TileCursor& cursor) const {
        constexpr u32 average_length = sizeof(Item) == 1 ? 14 : 24;
        const u32 next = smaller(segments - open.segment, 2 * warp_lanes);
        return tiles.table.bounds[open.segment + next] - cursor.position >= average_length * next;
    }

    // Inside a long segment, whole tiles need no scan. At least one item is left for the scan.
    template <class Op>
    JITPRIM_DEVICE void stream_long_segment(const Input& source, const SegmentWindow& window, OpenSegment<Value>& open,
                                            TileCursor& cursor, Op& op) {
        const u32 ahead = smaller(tiles.table.bounds[open.segment + 1], window.items) - cursor.position;
        if (ahead <= LongTiles::tile_items)
            return;
        if (const u64 first = tiles.item_at(window, cursor); LongTiles::can_start_at(source, first)) {
            const u32 long_tiles = (ahead - 1) / LongTiles::tile_items;
            if constexpr (streams_structs) {
                const Value total = shuffle(staged.reduce(source, first, long_tiles * LongTiles::tile_items, op), 0);
                open.total = open.has_total ? op(open.total, total) : total;
            } else {
                LongTiles::append(open.total, open.has_total, source, first, long_tiles, op);
            }
            open.has_total = true;
            cursor.position += long_tiles * LongTiles::tile_items;
        }
    }

    // Emits the segments that end in the tile, one per lane. The next lane takes the segment that goes on in the next
    // tile, and sets `open.total`.
    template <class Totals, class Op, class Emit>
    JITPRIM_DEVICE void emit_tile(Totals& totals, const Input& source, const TileCursor& cursor,
                                  OpenSegment<Value>& open, u32 partial_segment, Op& op, Emit emit) {
        const u32 begun = cursor.ended + (tiles.table.bounds[cursor.ended] < cursor.end());
        const u32 carried_into = in_32_bits(open.has_total ? open.segment : ~0U);
        Value total{};
#pragma unroll 1
        for (u32 done = open.segment; done < begun; done += warp_lanes) {
            const u32 segment = done + lane_index();
            const u32* const bounds = tiles.table.bounds + segment;
            const u32 begin = bounds[0];
            const u32 end = smaller(bounds[1], cursor.end());
            if (begin < end)
                total =
                    totals.total_of(source, cursor.slot_of(larger(begin, cursor.position)), cursor.slot_of(end), op);
            if (segment == carried_into)
                total = op(open.total, total);
            if (segment == partial_segment)
                store_item(&partial_total, total);
            if (segment < cursor.ended && segment != partial_segment)
                emit(segment, total, begin < end);

            if constexpr (is_same<Totals, Single>) {
                // Only the first row can hold the carried or the partial segment. A later row that ends inside the tile
                // needs none of those tests, and so takes half the instructions.
#pragma unroll 1
                for (; done + 2 * warp_lanes <= cursor.ended; done += warp_lanes) {
                    const u32 inner = done + warp_lanes + lane_index();
                    const u32 first = cursor.slot_of(tiles.table.bounds[inner]);
                    const u32 last = cursor.slot_of(tiles.table.bounds[inner + 1]);
                    emit(inner, totals.total_of(source, first, larger(last, 1U), op), first != last);
                }
            }
        }
        open.total = shuffle(total, (cursor.ended - open.segment) % warp_lanes);
    }

    // The same, for when each segment's last slot holds its finished total. The tile's first and last segments can then
    // be handled outside the loop, which halves the cost of the others.
    template <class Op, class Emit>
    JITPRIM_DEVICE void emit_from_slots(const TileCursor& cursor, OpenSegment<Value>& open, u32 partial_segment, Op& op,
                                        Emit emit) {
        const u32* const bounds = tiles.table.bounds;
        auto& totals = single.totals;
        const bool is_partial = open.segment == partial_segment;
        if (open.has_total || is_partial) {
            const u32 slot = cursor.slot_of(smaller(bounds[open.segment + 1], cursor.end())) - 1;
            Value total = totals.total_at(slot);
            if (open.has_total)
                total = op(open.total, total);
            sync_warp();
            if (lane_index() == 0)
                store_item(&totals.slots[slot], total);
            if (lane_index() == 0 && is_partial)
                store_item(&partial_total, total);
            sync_warp();
        }
        // Signed numbers cannot wrap, which lets the compiler step the addresses.
        const auto ended = static_cast<i32>(cursor.ended);
        const auto to_last_slot = static_cast<i32>(cursor.slot_of(0) - 1);
        const auto lane = static_cast<i32>(lane_index());
        const auto total_up_to = [&](u32 end) {
            return totals.total_at(smaller<u32>(end + to_last_slot, Policy::items_per_lane * warp_lanes - 1));
        };
        auto done = static_cast<i32>(open.segment + is_partial);
        if constexpr (decltype(tiles)::Table::rows_at_once == 2) {
            constexpr i32 row = warp_lanes;
#pragma unroll 1
            for (; done + 2 * row <= ended; done += 2 * row) {
                const u32* const own = bounds + (done + lane);
                const Value found[2] = {total_up_to(own[1]), total_up_to(own[row + 1])};
                const bool has_items[2] = {own[0] != own[1], own[row] != own[row + 1]};
                emit(done + lane, found[0], has_items[0]);
                emit(done + lane + row, found[1], has_items[1]);
            }
        }
#pragma unroll 1
        for (; done < ended; done += i32{warp_lanes}) {
            const u32* const own = bounds + (done + lane);
            const Value total = total_up_to(own[1]);
            const bool has_items = own[0] != own[1];
            if (done + lane < ended)
                emit(done + lane, total, has_items);
        }
        open.total = totals.total_at(larger(cursor.slots.end, 1U) - 1);
    }
};

} // namespace jitprim

#endif
