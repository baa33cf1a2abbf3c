// One warp reduces the segments of a window, at a cost that follows the items and not their division into segments.
#ifndef JITPRIM_WARP_WINDOW_REDUCE_CUH
#define JITPRIM_WARP_WINDOW_REDUCE_CUH

#include "../warp/packed_reduce.cuh"
#include "../warp/range_reduce.cuh"
#include "../warp/tile_scan.cuh"
#include "../warp/window_tiles.cuh"

namespace jitprim {

// In shared memory, one a warp.
template <class Input, class Segments, class Policy>
struct WindowReduce {
    using Value = typename Input::Value;
    using TileValue = typename Input::TileValue;
    using Item = typename Input::Item;
    using LongTiles = WarpTileReduce<Policy::vectors_per_lane, Policy::vector_items>;
    static constexpr u32 items_per_lane = Policy::items_per_lane;
    static constexpr bool packs_items = Policy::packed_vectors_per_lane != 0;

    // A window uses one or the other.
    union {
        TileScan<Value, items_per_lane> tile;
        Choose<packs_items, PackedReduce<Input, Policy::packed_vectors_per_lane>, u8> packed;
    };
    WindowTiles<Input, Segments, Policy> tiles;

    // Calls emit(segment, total, has_items), in one lane, for each of the batch's `segments` that ends in the window.
    // `open` carries a segment in from the previous window and out to the next.
    template <class Op, class Emit>
    JITPRIM_DEVICE void reduce(const Input& source, const SegmentWindow& window, u32 segments, OpenSegment<Value>& open,
                               Op& op, Emit emit) {
        const u32* const bounds = tiles.table.bounds;
        TileCursor cursor = tiles.begin(window, open);
#pragma unroll 1
        do {
            // Inside a long segment, stream whole tiles through registers. At least one item is left for the scan.
            const u64 first = tiles.item_at(cursor);
            const u32 ahead = smaller(bounds[open.segment + 1], window.items) - cursor.position;
            if (ahead > LongTiles::tile_items && LongTiles::can_start_at(source, first)) {
                const u32 long_tiles = (ahead - 1) / LongTiles::tile_items;
                LongTiles::append(open.total, open.has_total, source, first, long_tiles, op);
                open.has_total = true;
                cursor.position += long_tiles * LongTiles::tile_items;
            }

            // Packed tiles cost less for each item, and more for each segment.
            if constexpr (packs_items) {
                if (window.is_contiguous && window.items >= 8 * segments) {
                    packed.reduce_tile(source, tiles.item_at(cursor), bounds, window, segments, cursor.position, open,
                                       op, emit);
                    continue;
                }
            }

            const u32 ended = tiles.load(tile, source, window, segments, open.segment, cursor);
            if (cursor.count != 0) {
                const u32 heads = tiles.heads.bits() | run_positions_from<items_per_lane>(cursor.count);
                tiles.heads.clear();
                tile.scan(heads, open.total, open.has_total, op);
                sync_warp();
            }

            const u32 position = cursor.position;
            const auto total_of = [&](u32 begin, u32 end) {
                return tile.total_through(end - 1 - position, larger(begin, position) - position, op);
            };
#pragma unroll 1
            for (u32 done = open.segment; done < ended; done += warp_lanes) {
                const u32 segment = done + lane_index();
                if (segment < ended) {
                    const u32 begin = bounds[segment];
                    const u32 end = bounds[segment + 1];
                    emit(segment, begin != end ? total_of(begin, end) : Value{}, begin != end);
                }
            }
            if (bounds[ended] < position + cursor.count)
                open.total = total_of(bounds[ended], position + cursor.count);
            tiles.advance(window, ended, open, cursor);
        } while (cursor.position < window.items);
    }

    // The same for a tiny window. Each lane folds its own segments, which saves the scan. The first step fetches every
    // sector that the others need.
    template <class Op, class Emit>
    JITPRIM_DEVICE void reduce_tiny(const Input& source, const SegmentWindow& window, u32 segments, Op& op, Emit emit) {
        constexpr u32 segments_per_lane = Policy::segments_per_lane;
        const u32* const own_bounds = tiles.table.bounds + lane_index();
        const u64 origin = tiles.table.origins[0];
        u32 begins[segments_per_lane];
        u32 lengths[segments_per_lane];
        u32 longest = 0;
#pragma unroll
        for (u32 row = 0; row < segments_per_lane; ++row) {
            begins[row] = own_bounds[row * warp_lanes];
            lengths[row] =
                row * warp_lanes + lane_index() < segments ? own_bounds[row * warp_lanes + 1] - begins[row] : 0;
            longest = larger(longest, lengths[row]);
        }

        TileValue totals[segments_per_lane]{};
#pragma unroll 1
        for (u32 step = 0; ballot(step < longest) != 0; ++step) {
            Item items[segments_per_lane];
#pragma unroll
            for (u32 row = 0; row < segments_per_lane; ++row)
                items[row] = source.items().load(origin + smaller(begins[row] + step, window.items - 1));
#pragma unroll
            for (u32 row = 0; row < segments_per_lane; ++row) {
                if (step < lengths[row]) {
                    const TileValue value = source.map(items[row]);
                    totals[row] = step == 0 ? value : op(totals[row], value);
                }
            }
        }
#pragma unroll
        for (u32 row = 0; row < segments_per_lane; ++row) {
            if (row * warp_lanes + lane_index() < segments)
                emit(row * warp_lanes + lane_index(), totals[row], lengths[row] != 0);
        }
    }
};

} // namespace jitprim

#endif
