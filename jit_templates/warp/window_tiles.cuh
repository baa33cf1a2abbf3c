// A warp's walk through a window, one tile of positions at a time.
#ifndef JITPRIM_WARP_WINDOW_TILES_CUH
#define JITPRIM_WARP_WINDOW_TILES_CUH

#include "../warp/head_flags.cuh"
#include "../warp/segment_window.cuh"
#include "../warp/tile_slots.cuh"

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
    u32 origin; // the index of the table's origin that applies at `position`
    // The rest describes the tile from `position` on, once that has been loaded.
    u64 first; // the index of the tile's first item
    Slots slots;
    u32 ended; // the first segment that does not end in it

    JITPRIM_DEVICE u32 end() const { return position + slots.count(); }
    JITPRIM_DEVICE u32 slot_of(u32 place) const { return place + (slots.begin - position); }
};

// In shared memory, one per warp. Every function ends with what it wrote visible to the whole warp.
template <class Input, class Segments, class Policy>
struct WindowTiles {
    using Item = typename Input::Item;
    using Table = SegmentTable<Segments, Policy::segments_per_lane, Policy::tiny_items>;
    static constexpr u32 items_per_lane = Policy::items_per_lane;
    using Tile = WarpTile<HeldItem<Input>, items_per_lane>;

    HeadFlags<items_per_lane> heads;
    Table table;

    static JITPRIM_DEVICE bool is_contiguous(const SegmentWindow& window) {
        return Table::origin_count == 1 || window.is_contiguous;
    }

    JITPRIM_DEVICE u64 item_at(const SegmentWindow& window, const TileCursor& cursor) const {
        return table.origins[is_contiguous(window) ? 0 : cursor.origin] + cursor.position;
    }

    // Fills `tile`, and returns the heads of the lane's run. The head of the tile's first item may be missing.
    // `segment` is the first segment that has not ended before the tile.
    //
    // If `numbers_origins`, origin_of() can be used afterwards. A window that is not contiguous needs that. The items
    // must then begin at slot 0, which they do in such a window, or if `needs_slot_0` is set.
    JITPRIM_DEVICE u32 load(Tile& tile, const Input& source, const SegmentWindow& window, u32 segment,
                            TileCursor& cursor, bool numbers_origins, bool needs_slot_0 = false) {
        const u32 left = window.items - cursor.position;
        cursor.first = item_at(window, cursor);
        SlotsLoad load;
        bool is_started = is_contiguous(window);
        if constexpr (Input::is_pointer) {
            const u64 address = source.items().address_of(cursor.first);
            const u32 skipped = VectorPhase<Item>::items_past_boundary(address);
            is_started &= VectorPhase<Item>::meets_boundaries(address) && (skipped == 0 || !needs_slot_0);
            cursor.slots = is_contiguous(window) ? slots_for<Tile>(address, is_started ? skipped : 0, left)
                                                 : Slots{0, smaller(left, Tile::size)};
            if (is_started)
                start_load(load, tile, source, cursor, left);
        } else {
            const u32 into_row = items_per_lane > 1 ? cursor.first % warp_lanes : 0;
            cursor.slots = {0, left <= Tile::size ? left : Tile::size - into_row};
        }

        Item items[Input::is_pointer ? 1 : items_per_lane];
        if constexpr (!Input::is_pointer) {
            if (is_started && left != 0)
                fetch_rows(items, 0, source, cursor, [&](u32 slot) { return cursor.first + slot; });
        }
        mark_ends<1>(heads, segment, cursor);
        if constexpr (!Input::is_pointer) {
            if (is_started && left != 0)
                set_rows(tile, 0, items);
        }

        const u32 own_heads = heads.bits();
        if (numbers_origins)
            heads.count_up(cursor.origin, own_heads);
        if (!is_started && left != 0)
            load_singly(tile, source, window, cursor);
        load.finish(tile);
        return own_heads;
    }

    // The same for a tile of packed items of a contiguous window. It flags the vectors in which segments begin.
    template <u32 width, class Packed, class Flags>
    JITPRIM_DEVICE void load_packed(Packed& tile, Flags& starts, const Input& source, const SegmentWindow& window,
                                    u32 segment, TileCursor& cursor) {
        const u32 left = window.items - cursor.position;
        cursor.first = table.origins[0] + cursor.position;
        const u64 address = source.items().address_of(cursor.first);
        cursor.slots = slots_for<Packed>(address, VectorPhase<Item>::items_past_boundary(address), left);
        SlotsLoad load;
        start_load(load, tile, source, cursor, left);
        mark_ends<width>(starts, segment, cursor);
        load.finish(tile);
    }

    // The number of the origin that holds for a slot with an item.
    JITPRIM_DEVICE u32 origin_of(u32 slot) const { return heads.flags[slot]; }

    // Moves past the tile. If `open.has_total` afterwards, the caller must set `open.total`.
    template <class T>
    JITPRIM_DEVICE void advance(OpenSegment<T>& open, TileCursor& cursor, bool numbers_origins) {
        open.segment = cursor.ended;
        open.has_total = table.bounds[cursor.ended] < cursor.end();
        if (numbers_origins && cursor.slots.count() != 0)
            cursor.origin = origin_of(cursor.slots.end - 1) + !open.has_total;
        cursor.position = cursor.end();
        sync_warp();
    }

private:
    // A window of up to this many bytes prefetches its next 2 KiB while it works on a tile. That would slow longer
    // windows down.
    static constexpr u32 most_prefetched_bytes = (sizeof(Item) <= 2 ? 20 : 10) << 10;

    template <class AnyTile>
    static JITPRIM_DEVICE void start_load(SlotsLoad& load, AnyTile& tile, const Input& source, const TileCursor& cursor,
                                          u32 left) {
        const Item* const first = source.items().data + static_cast<i64>(cursor.first);
        load.start(tile, first, cursor.slots);
        if (cursor.position + left <= most_prefetched_bytes / sizeof(Item)) {
            const u32 count = cursor.slots.count();
            if (lane_index() * cache_line_bytes < smaller<u32>((left - count) * sizeof(Item), 2048))
                prefetch_line(reinterpret_cast<u64>(first + count) + lane_index() * cache_line_bytes);
        }
    }

    // Flags the group of `width` slots in which the next segment begins, for each segment that ends in the tile.
    template <u32 width, class Flags>
    JITPRIM_DEVICE void mark_ends(Flags& starts, u32 segment, TileCursor& cursor) {
        starts.clear();
        sync_warp();
        const u32* own_end = table.bounds + segment + 1 + lane_index();
        u32 ending = 0;
#pragma unroll 1
        do {
            u32 ends[Table::rows_at_once];
#pragma unroll
            for (u32 row = 0; row < Table::rows_at_once; ++row)
                ends[row] = own_end[row * warp_lanes];
#pragma unroll
            for (const u32 end : ends) {
                ending = ballot(end <= cursor.end());
                if (end <= cursor.end())
                    starts.flags[cursor.slot_of(end) / width] = 1;
                segment += count_ones(ending);
            }
            own_end += Table::rows_at_once * warp_lanes;
        } while (ending == all_lanes);
        cursor.ended = segment;
        sync_warp();
    }

    // For a tile that begins at slot 0.
    JITPRIM_DEVICE void load_singly(Tile& tile, const Input& source, const SegmentWindow& window,
                                    const TileCursor& cursor) {
        const u32 all_or_none = is_contiguous(window) ? 0 : Table::origin_count - 1;
        const auto origin_at = [&](u32 slot) { return table.origins[origin_of(slot) & all_or_none]; };
        if constexpr (Input::is_pointer && sizeof(Item) == alignof(Item) && sizeof(Item) >= 4 &&
                      sizeof(Item) <= vector_bytes) {
            const Item* const own = computed_once(source.items().data + cursor.position + lane_index());
            // A copy that follows a read of shared memory costs three more instructions, so the reads go in groups.
            // Larger groups would not fit in the registers.
            constexpr u32 group = smaller(items_per_lane, 4U);
#pragma unroll
            for (u32 done = 0; done < items_per_lane; done += group) {
                i64 origins[group];
#pragma unroll
                for (u32 row = 0; row < group; ++row)
                    origins[row] = static_cast<i64>(origin_at((done + row) * warp_lanes + lane_index()));
#pragma unroll
                for (u32 row = done; row < done + group; ++row) {
                    const bool has_item =
                        static_cast<i32>(row * warp_lanes) < static_cast<i32>(cursor.slots.end - lane_index());
                    start_copy_to_shared_if(has_item, &tile.item_in_row(row),
                                            own + origins[row - done] + row * warp_lanes);
                }
            }
        } else {
            Item items[smaller(items_per_lane, 8U)];
#pragma unroll 1
            for (u32 row = 0; row * warp_lanes < cursor.slots.end; row += sizeof items / sizeof(Item)) {
                fetch_rows(items, row, source, cursor,
                           [&](u32 slot) { return origin_at(slot) + (cursor.position + slot); });
                set_rows(tile, row, items);
            }
        }
    }

    // Past the end, this reads the last item again: a branch around an iterator's code would serialise the loads.
    template <u32 rows, class ItemOf>
    static JITPRIM_DEVICE void fetch_rows(Item (&items)[rows], u32 first_row, const Input& source,
                                          const TileCursor& cursor, ItemOf item_of) {
#pragma unroll
        for (u32 row = 0; row < rows; ++row)
            items[row] = source.items().load(
                item_of(smaller((first_row + row) * warp_lanes + lane_index(), cursor.slots.end - 1)));
    }

    template <u32 rows>
    static JITPRIM_DEVICE void set_rows(Tile& tile, u32 first_row, const Item (&items)[rows]) {
#pragma unroll
        for (u32 row = 0; row < rows; ++row)
            tile.set_in_row(first_row + row, convert<HeldItem<Input>>(items[row]));
    }
};

} // namespace jitprim

#endif
