// A warp's view of a batch of consecutive segments.
//
// Laid end to end, the batch's segments form one gap-free sequence of positions, whatever gaps, overlaps or order
// their items have. A window is a stretch of that sequence short enough for 32-bit positions.
#ifndef JITPRIM_WARP_SEGMENT_WINDOW_CUH
#define JITPRIM_WARP_SEGMENT_WINDOW_CUH

#include "../core/segments.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

constexpr u32 max_window_items = 1U << 30;

// The same in every lane.
struct SegmentWindow {
    u64 batch_items;
    u32 items;
    u32 first_segment;  // The segments before this one ended in earlier windows.
    bool starts_inside; // The first segment began in an earlier window.
    bool is_contiguous; // All segments share one origin.
    bool is_tiny;       // The window is a whole, contiguous batch with no segment above `tiny_items`.
};

// In shared memory, one per warp. Both ways of filling it end with the table visible to the whole warp. Both treat a
// segment of more than `most_items` as empty.
template <class Segments, u32 segments_per_lane, u32 tiny_items>
struct SegmentTable {
    static constexpr u32 capacity = segments_per_lane * warp_lanes;
    // Segments that are meant to adjoin get by with one origin, which leaves shared memory for more warps. Their window
    // ends where they do not adjoin after all.
    static constexpr u32 origin_count = meant_to_adjoin<Segments> ? 1 : capacity;

    // The loops over a tile's segments take this many rows of 32 segments at once. Two rows pay only with a large
    // table, whose tiles can hold many segments.
    static constexpr u32 rows_at_once = segments_per_lane > 8 ? 2 : 1;

    // Position p of the window's n-th non-empty segment is item origins[n] + p.
    u64 origins[origin_count];
    // How many items the window's first segment has before the window, and its last segment after it. Each is set only
    // if there are any.
    u64 underhang;
    u64 overhang;
    // Segment s covers positions bounds[s] to bounds[s + 1]. A bound beyond the window may not be exact. Whole rows of
    // such bounds follow the last segment's, so that the lanes can look ahead with no test.
    u32 bounds[capacity + 1 + rows_at_once * warp_lanes];
    static_assert(origin_count <= 256, "a byte numbers the origins of a tile");

    // The quick way, for a whole batch in which each segment begins where the one before it ends, as with CSR offsets.
    // It needs no scan, and has all its loads in flight at once. Returns false for any other batch.
    template <class Offsets>
    JITPRIM_DEVICE bool try_fill_adjacent(SegmentWindow& window, const Offsets& segments, u64 first, u32 count,
                                          u64 most_items) {
        const u32 lane = lane_index();
        const auto origin = static_cast<u64>(segments.begin(first));
        // A small batch leaves the later rows out.
        const u32 rows = segments_per_lane <= 8 || count > 8 * warp_lanes ? segments_per_lane : 8;
        u64 ends[segments_per_lane];
        const u64 gaps = computes_offsets<Offsets> && count == capacity
                             ? read_full_batch(ends, segments, first)
                             : read_batch(ends, segments, first, count, rows);

        u32* const own_bounds = bounds + lane;
        u64 all_ends = 0;
#pragma unroll
        for (u32 row = 0; row < segments_per_lane && row < rows; ++row) {
            ends[row] -= origin;
            all_ends |= ends[row];
            own_bounds[row * warp_lanes + 1] = static_cast<u32>(ends[row]);
        }
        if (lane == 0) {
            bounds[0] = 0;
            origins[0] = origin;
        }
        sync_warp();

        u32 longest = 0; // A reversed segment counts as too long.
#pragma unroll
        for (u32 row = 0; row < segments_per_lane && row < rows; ++row)
            longest = larger(longest, static_cast<u32>(ends[row]) - own_bounds[row * warp_lanes]);
        close_bounds(count);
        window = {bounds[count], bounds[count], 0, false, true, ballot(longest > tiny_items) == 0};
        // Near the ends of its range, an offset could wrap.
        const u64 misfits = gaps | all_ends / max_window_items | origin >> 62;
        return ballot(misfits != 0 || longest > smaller<u64>(most_items, max_window_items)) == 0 &&
               segments.has_items_up_to(origin + window.items);
    }

    JITPRIM_DEVICE bool try_fill_adjacent(SegmentWindow& window, const FixedSegments& segments, u64 first, u32 count,
                                          u64 most_items) {
        const auto size = static_cast<u32>(segments.size);
#pragma unroll
        for (u32 row = 0; row < segments_per_lane; ++row)
            bounds[row * warp_lanes + lane_index() + 1] = (row * warp_lanes + lane_index() + 1) * size;
        if (lane_index() == 0) {
            bounds[0] = 0;
            origins[0] = segments.begin(first);
        }
        close_bounds(count);
        window = {count * size, count * size, 0, false, true, size <= tiny_items};
        return segments.size * count < max_window_items && segments.size <= most_items;
    }

    // Cuts a window from try_fill_adjacent() down to the `limit` positions from `skip` on, or as many as the batch has.
    JITPRIM_DEVICE void cut(SegmentWindow& window, u32 count, u32 skip, u32 limit) {
        const u32 stop = skip + smaller(limit, window.items - skip);
        u32 first = 0; // the segment that the window begins in
        u32 next = 0;  // the first that does not end in it
#pragma unroll 1
        for (u32 done = 0; done < count; done += warp_lanes) {
            const u32 end = bounds[done + lane_index() + 1];
            first += count_ones(ballot(end <= skip && skip != 0));
            next += count_ones(ballot(end <= stop));
        }
        const u32 skipped = skip - bounds[first];
        window = {window.batch_items, stop - skip, first, skipped != 0, true, false};
        if (lane_index() == 0) {
            origins[0] += skip;
            underhang = skipped;
            overhang = bounds[next + 1] - stop;
        }
        sync_warp();
#pragma unroll 1
        for (u32 done = 0; done < count; done += warp_lanes) {
            u32& end = bounds[done + lane_index() + 1];
            end -= smaller(end, skip);
        }
        sync_warp();
    }

    // The general way: the window is the `limit` positions from `skip` on, or as many as the batch has.
    JITPRIM_DEVICE void fill(SegmentWindow& window, const Segments& segments, u64 first, u32 count, u64 most_items,
                             u64 skip, u32 limit) {
        const u32 lane = lane_index();
        auto reached = -static_cast<i64>(skip); // Like `begin` and `end` below, it counts from the window's start.
        u32 non_empty = 0;
        window.first_segment = 0;
        window.starts_inside = false;
        window.is_contiguous = true;
        window.is_tiny = false;
        sync_warp();
        if (lane == 0)
            bounds[0] = 0;
#pragma unroll 1
        for (u32 done = 0; done < count; done += warp_lanes) {
            const u32 segment = done + lane;
            const ItemRange range = segments.range(first + smaller(segment, count - 1));
            const u64 length = segment < count && range.count <= most_items ? range.count : 0;
            const auto end = static_cast<i64>(reached + warp_running_sum(length));
            const auto begin = static_cast<i64>(end - length);
            reached = shuffle(end, warp_lanes - 1);

            const auto bound = static_cast<u32>(larger<i64>(smaller<i64>(end, limit + 1), 0));
            bounds[segment + 1] = bound;
            window.first_segment += count_ones(ballot(skip != 0 && bound == 0));
            const bool is_seen = length != 0 && bound != 0 && begin < limit;
            window.starts_inside |= ballot(is_seen && begin < 0) != 0;
            if (is_seen && begin < 0)
                underhang = -begin;
            if (is_seen && bound > limit)
                overhang = end - limit;

            const u32 seen = ballot(is_seen);
            const u64 origin = range.first - begin;
            const u32 number = non_empty + count_ones(seen & lanes_through(lane)) - 1;
            if (is_seen && (origin_count > 1 || number == 0))
                origins[number] = origin;
            non_empty += count_ones(seen);
            sync_warp();
            const u32 strays = ballot(is_seen && origin != origins[0]);
            if constexpr (origin_count > 1)
                window.is_contiguous &= strays == 0;
            else if (strays != 0)
                limit = shuffle(static_cast<u32>(begin), count_trailing_zeros(strays));
        }
        close_bounds(count);
        window.batch_items = reached + skip;
        window.items = static_cast<u32>(smaller<u64>(limit, reached));
    }

private:
    // Reads the ends of the lane's segments. Returns 0 if the next segment begins at each of them. Past the batch, a
    // lane takes the last segment's end again.
    template <class Offsets>
    static JITPRIM_DEVICE u64 read_batch(u64 (&ends)[segments_per_lane], const Offsets& segments, u64 first, u32 count,
                                         u32 rows) {
#pragma unroll
        for (u32 row = 0; row < segments_per_lane && row < rows; ++row)
            ends[row] = segments.end(first, smaller(row * warp_lanes + lane_index(), count - 1));
        u64 gaps = 0;
        if (!ends_are_begins(segments)) {
#pragma unroll
            for (u32 row = 0; row < segments_per_lane && row < rows; ++row) {
                const u32 next = row * warp_lanes + lane_index() + 1;
                const u64 gap = segments.begin(first, smaller(next, count - 1)) ^ ends[row];
                gaps |= next < count ? gap : 0;
            }
        }
        return gaps;
    }

    // The same for a full batch. Its rows lie a fixed distance apart, so an iterator can share its arithmetic among
    // them.
    template <class Offsets>
    static JITPRIM_DEVICE u64 read_full_batch(u64 (&ends)[segments_per_lane], const Offsets& segments, u64 first) {
        const u64 own = first + lane_index();
        u64 gaps = 0;
#pragma unroll
        for (u32 row = 0; row < segments_per_lane; ++row) {
            ends[row] = segments.end(own + row * warp_lanes);
            if (row + 1 < segments_per_lane || lane_index() + 1 < warp_lanes)
                gaps |= segments.begin(own + 1 + row * warp_lanes) ^ ends[row];
        }
        return gaps;
    }

    JITPRIM_DEVICE void close_bounds(u32 count) {
        sync_warp();
#pragma unroll
        for (u32 row = 0; row < rows_at_once; ++row)
            bounds[count + 1 + row * warp_lanes + lane_index()] = ~0U;
        sync_warp();
    }
};

} // namespace jitprim

#endif
