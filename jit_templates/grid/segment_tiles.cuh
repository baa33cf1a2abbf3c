// Cuts the items of segments into tiles of about equal size, one per block. Where the items are rows, an item is a row.
//
// The cuts lie a step apart. A cut moves back to the start of its segment if that is near, so short segments are never
// cut. Segments with begins and ends are first laid end to end, and a tile's items are then places in that sequence.
#ifndef JITPRIM_GRID_SEGMENT_TILES_CUH
#define JITPRIM_GRID_SEGMENT_TILES_CUH

#include "../block/span_transfer.cuh"
#include "../core/kernel.cuh"
#include "../core/prefetch.cuh"
#include "../core/segments.cuh"
#include "../grid/segment_tiles_launch.cuh"

namespace jitprim {

// Where a tile begins, and where the one before it ends. The two places differ if a whole segment lies between them,
// which neither tile takes.
struct TileCut {
    u64 item;
    u64 segment;
    u32 first_cut; // as in SegmentTile
    // If not 0, the segment at `item` has this many items, and the tile begins after it.
    u32 whole_items;
};

JITPRIM_DEVICE Span span_of(const SegmentTile& tile) {
    return {tile.origin, tile.begin, tile.end};
}

JITPRIM_DEVICE Span own_span_of(const SegmentTile& tile) {
    return {tile.origin, tile.own_begin, tile.own_end};
}

template <class Arguments, class Policy>
class SegmentTiles {
public:
    using Segments = decltype(Arguments::segments);
    using Offset = Choose<Policy::has_pairs != 0, u64, typename Segments::Offset>;
    static constexpr bool has_one_size = is_same<Segments, FixedSegments>;
    static constexpr bool may_fall = !has_one_size && !Policy::has_pairs;

    const SegmentTilesLaunch& launch;
    const u64 items;
    const u64 segments;

    explicit JITPRIM_DEVICE SegmentTiles(const Arguments& arguments)
        : launch(arguments.launch), items(arguments.count.of(launch.items.length)),
          segments(arguments.segment_count.of(launch.segments)), given_(arguments.segments) {}

    JITPRIM_DEVICE SegmentTile tile(u32 number) const {
        if (has_one_size && (launch.tiles == 1 || launch.is_only_launch != 0))
            return between(find_cut(number), find_cut(number + 1));
        if (!has_one_size && launch.tiles == 1)
            return between(outer_cut(0), outer_cut(segments));
        return load_aligned<1>(launch.table + number).items[0];
    }

    // Whether the tile lies past the counts on the device. Most tiles may do so, so their blocks must end at once.
    JITPRIM_DEVICE bool is_past_counts(u32 number, const SegmentTile& tile) const {
        constexpr bool has_counted_items = decltype(Arguments::count)::is_on_device;
        if (!(has_counted_items || has_counted_segments) || number == 0 || tile.segments != 0 || tile.begin != tile.end)
            return false;
        return has_counted_segments ? tile.first_segment != 0
                                    : u64{number} * launch.step > items + segments / offsets_per_item;
    }

    template <class Integer>
    JITPRIM_DEVICE u64 within_items(Integer offset) const {
        return smaller(static_cast<u64>(larger<Integer>(offset, 0)), items);
    }

    // For begins and ends. It reports a segment that reaches outside the items.
    JITPRIM_DEVICE u64 given_length(u64 segment) const {
        const auto begin = given_.begin(segment);
        const auto end = given_.end(segment);
        const u64 length = begin < end ? within_items(end) - within_items(begin) : 0;
        store_if(begin < end && length != static_cast<u64>(end) - begin, launch.items.fault, items + 1);
        return length;
    }

    // The item of a segment that has `place` in the sequence of the tiles.
    JITPRIM_DEVICE u64 item_at(u64 segment, u64 place) const {
        if constexpr (Policy::has_pairs)
            return within_items(given_.begin(segment)) + (place - launch.laid_out[segment]);
        else
            return place;
    }

    // The block calls visit(begin, end, load(number)) for the tile's first `count` segments. Their offsets are counted
    // from its origin.
    template <u32 threads, class Load, class Visit>
    JITPRIM_DEVICE void for_each_segment(const SegmentTile& tile, u32 count, Load load, Visit visit) const {
        constexpr u32 in_flight = 4;
        u32 falls = 0;
#pragma unroll 1
        for (u32 done = thread_index(); done < count; done += in_flight * threads) {
            Offset begins[in_flight];
            Offset ends[in_flight];
            decltype(load(0)) loaded[in_flight];
#pragma unroll
            for (u32 row = 0; row < in_flight; ++row) {
                if (row * threads < count - done) {
                    begins[row] = given_offset(tile.first_segment + done + row * threads);
                    ends[row] = given_offset(tile.first_segment + done + row * threads + 1);
                    loaded[row] = load(done + row * threads);
                }
            }
#pragma unroll
            for (u32 row = 0; row < in_flight && row * threads < count - done; ++row) {
                if (may_fall && ends[row] < begins[row])
                    falls = 1;
                visit(static_cast<i64>(begins[row] - tile.origin), static_cast<i64>(ends[row] - tile.origin),
                      loaded[row]);
            }
        }
        if (may_fall && as_new(falls) != 0)
            *launch.order_fault = 1;
    }

    // The segments that may have items in the tile.
    JITPRIM_DEVICE u32 segments_met(const SegmentTile& tile) const {
        return tile.segments + (tile.first_segment + tile.segments != segments);
    }

    // One thread of the grid calls this. Offsets that never decrease are in range if the first and the last are.
    JITPRIM_DEVICE void report_cut_offsets() const {
        if (has_one_size || segments == 0)
            return;
        const Offset first = given_offset(0);
        const Offset last = given_offset(segments);
        if (first < last && offset(segments) - offset(0) != static_cast<u64>(last) - first)
            *launch.items.fault = items + 1;
    }

    // Calls visit(first, count) for the tile's share of the items before the first offset and after the last, if those
    // are to be zeros. They are divided among the tiles by the same step as all other items.
    template <class Visit>
    JITPRIM_DEVICE void for_each_gap(u32 number, const SegmentTile& tile, Visit visit) const {
        const bool has_gap_before = tile.first_segment == 0 && tile.first_cut == 0;
        const bool has_gap_after = tile.first_segment + tile.segments == segments && !has_counted_segments;
        if (!may_fall || launch.zeroes_gaps == 0 || !(has_gap_before || has_gap_after))
            return;
#pragma unroll 1
        for (u32 is_after = !has_gap_before; is_after <= u32{has_gap_after}; ++is_after) {
            const u64 shift = is_after ? segments / offsets_per_item : 0;
            const u64 first =
                larger(larger(u64{number} * launch.step, shift) - shift, is_after ? tile.origin + tile.end : 0);
            const u64 last = smaller(larger(u64{number + 1} * launch.step, shift) - shift,
                                     is_after ? items : tile.origin + tile.begin);
            if (first < last)
                visit(first, static_cast<u32>(last - first));
        }
    }

    // One thread calls this. It prefetches the offsets of a later tile, and calls prefetch(that tile).
    template <class Visit>
    JITPRIM_DEVICE void prefetch_later_tile(u32 number, Visit prefetch) const {
        if (launch.tiles_ahead == 0 || launch.tiles - number <= launch.tiles_ahead)
            return;
        const SegmentTile later = load_aligned<1>(launch.table + number + launch.tiles_ahead).items[0];
        constexpr u32 most_offsets = 2048; // More would be evicted before they are read.
        if constexpr (may_fall)
            prefetch_items(given_.offsets, later.first_segment, smaller(later.segments, most_offsets));
        prefetch(later);
    }

    // `number` goes up to the number of tiles.
    JITPRIM_DEVICE TileCut find_cut(u32 number) const {
        if constexpr (has_one_size) {
            const u32 part = number % launch.tiles_per_segment;
            const u64 segment = u64{number / launch.tiles_per_segment} * launch.segments_per_tile;
            if (segment >= segments)
                return outer_cut(segments);
            return {offset(segment) + u64{part} * launch.step, segment, part == 0 ? 0 : number - part + 1, 0};
        } else {
            const u64 target = u64{number} * launch.step;
            const u64 segment = number == 0 ? 0 : last_offset_up_to(target);
            if (number == 0 || segment == segments)
                return outer_cut(segment);
            const u64 begin = offset(segment);
            const u64 end = offset(segment + 1);
            const u64 item = target - segment / offsets_per_item;
            if (item <= begin + launch.slack)
                return {begin, segment, 0, 0};
            if (item >= end)
                return {end, segment + 1, 0, 0};
            if (Policy::leaves_whole_segments && end - begin <= launch.step)
                return {begin, segment, 0, static_cast<u32>(end - begin)};
            return {item, segment, number - static_cast<u32>((item - begin - launch.slack - 1) / launch.step), 0};
        }
    }

    // Offsets that decrease may give cuts that are out of order, or too far apart. The tile then stays within the
    // items.
    JITPRIM_DEVICE SegmentTile between(const TileCut& cut, const TileCut& next) const {
        const u32 most_items = launch.step + launch.slack;
        const u64 first = cut.item + cut.whole_items;
        const u64 first_segment = cut.segment + (cut.whole_items != 0);
        const auto items_up_to = [&](u64 item) {
            return static_cast<u32>(smaller<u64>(larger(first, item) - first, most_items));
        };
        const Span span = Span::of(first, items_up_to(next.item), launch.phase, Policy::line_items);
        const auto slot_of = [&](u64 item) { return smaller(span.begin + items_up_to(item), span.end); };
        const u32 own_begin = cut.first_cut != 0 ? slot_of(offset(cut.segment + 1)) : span.begin;
        const u32 own_end = next.first_cut != 0 ? larger(slot_of(offset(next.segment)), own_begin) : span.end;
        const bool is_in_order = next.segment - first_segment <= u64{most_items + 2} * offsets_per_item;
        if (may_fall && !is_in_order)
            *launch.order_fault = 1;
        return {span.origin,
                first_segment,
                static_cast<u16>(span.begin),
                static_cast<u16>(own_begin),
                static_cast<u16>(own_end),
                static_cast<u16>(span.end),
                is_in_order ? static_cast<u32>(next.segment - first_segment) : 0,
                cut.first_cut};
    }

private:
    static constexpr bool has_counted_segments = decltype(Arguments::segment_count)::is_on_device;

    // `number` goes up to the number of segments.
    JITPRIM_DEVICE Offset given_offset(u64 number) const {
        if constexpr (Policy::has_pairs)
            return launch.laid_out[number];
        else
            return given_.begin(number);
    }

    JITPRIM_DEVICE u64 offset(u64 number) const {
        return within_items(given_offset(number));
    }

    // With no segments there may be no offset to read.
    JITPRIM_DEVICE TileCut outer_cut(u64 segment) const {
        return {segments == 0 ? 0 : offset(segment), segment, 0, 0};
    }

    // The index of the last offset whose position is at most `target`, or else 0. A position also counts the offsets
    // before it, at `offsets_per_item` to an item. Each step probes several places at once, since the time goes to
    // waiting for memory.
    JITPRIM_DEVICE u64 last_offset_up_to(u64 target) const {
        constexpr u32 ways = 8;
        u64 first = 0;
#pragma unroll 1
        for (u64 last = segments; first < last;) {
            const u64 step = (last - first) / ways + 1;
            u32 passed = 0;
#pragma unroll
            for (u32 way = 1; way < ways; ++way) {
                const u64 probe = smaller(first + way * step, last);
                passed += offset(probe) + probe / offsets_per_item <= target;
            }
            first = smaller(first + passed * step, last);
            last = smaller(first + step - 1, last);
        }
        return first;
    }

    const Segments& given_;
};

} // namespace jitprim

#endif
