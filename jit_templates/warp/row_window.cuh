// A warp's view of the next segments of its share. Laid end to end, their rows have positions that fit in 32 bits.
#ifndef JITPRIM_WARP_ROW_WINDOW_CUH
#define JITPRIM_WARP_ROW_WINDOW_CUH

#include "../core/rows.cuh"
#include "../grid/row_cuts.cuh"

namespace jitprim {

// The same in every lane.
struct RowWindow {
    Cut start;
    u64 origin; // the number of the row at position 0
    u32 rows;
    // How many segments end in the window, or at the end of the share. It is 0 if the window is a stretch of one very
    // long segment.
    u32 segments;
    // The window's segments from `first_whole` up to `end_whole` are not split by any cut.
    u32 first_whole;
    u32 end_whole;

    JITPRIM_DEVICE Cut next() const {
        return segments == 0 ? Cut{start.segment, start.skip + rows} : Cut{start.segment + segments, 0};
    }
};

// In shared memory, one per warp.
template <class Segments, u32 segments_per_lane>
struct RowTable {
    static constexpr u32 capacity = segments_per_lane * warp_lanes;
    static constexpr bool is_contiguous = meant_to_adjoin<Segments>;

    u64 origins[is_contiguous ? 1 : capacity]; // Position p of segment s is row origins[s] + p.
    u32 bounds[capacity + 1];                  // Segment s covers positions bounds[s] to bounds[s + 1].

    // Takes segments of the share from `start` on, up to `most_rows` rows. The whole warp may then read the table.
    JITPRIM_DEVICE RowWindow fill(const Segments& segments, const Share& share, Cut start, u32 most_rows) {
        const Cut stop = share.stop;
        const u64 left = stop.segment - start.segment;
        const auto count = static_cast<u32>(smaller<u64>(left + (stop.skip != 0), capacity));
        const auto cut_one = static_cast<u32>(smaller<u64>(left, capacity)); // the segment that `stop` lies in

        // These loads come before the call of range(), whose store of a fault would hold them back.
        u64 ends[segments_per_lane];
        if constexpr (is_contiguous) {
#pragma unroll
            for (u32 step = 0; step < segments_per_lane; ++step) {
                const u32 segment = step * warp_lanes + lane_index();
                ends[step] = static_cast<u64>(segments.begin(start.segment + smaller(segment + 1, cut_one)));
            }
        }
        const ItemRange range = segments.range(start.segment);
        const u64 first_rows = (left == 0 ? stop.skip : range.count) - start.skip;
        RowWindow window{start,
                         range.first + start.skip,
                         most_rows,
                         0,
                         start.segment == share.start.segment && share.start.skip != 0,
                         cut_one};
        sync_warp();
        if (first_rows <= most_rows) {
            if constexpr (is_contiguous)
                window.segments = take_adjoining(segments, ends, window.origin, count, cut_one, stop.skip, most_rows);
            else
                window.segments = take_apart(segments, start, stop, count, most_rows);
            sync_warp();
            // Offsets that decrease or leave the array break the chain. The first segment then gets a window to itself.
            if (window.segments == 0 || bounds[1] != first_rows)
                window.segments = 1;
            window.rows = window.segments == 1 ? static_cast<u32>(first_rows) : bounds[window.segments];
            sync_warp();
        }
        if (lane_index() == 0) {
            origins[0] = window.origin;
            bounds[0] = 0;
            bounds[larger(window.segments, 1U)] = window.rows;
        }
        sync_warp();
        return window;
    }

    // The segment that has the position.
    JITPRIM_DEVICE u32 segment_at(const RowWindow& window, u32 position) const {
        u32 segment = 0;
#pragma unroll
        for (u32 step = capacity / 2; step != 0; step /= 2)
            segment += (segment + step < window.segments) & (bounds[segment + step] <= position) ? step : 0;
        return segment;
    }

    JITPRIM_DEVICE RowNumber row_at(const RowWindow& window, u32 position) const {
        return {is_contiguous ? window.origin : origins[segment_at(window, position)], position};
    }

private:
    // Returns `count`, or 0 if the offsets decrease or leave the array.
    JITPRIM_DEVICE u32 take_adjoining(const Segments& segments, u64* ends, u64 origin, u32 count, u32 cut_one,
                                      u64 cut_rows, u32 most_rows) {
        u32* const own_bounds = bounds + lane_index();
        bool is_broken = false;
#pragma unroll
        for (u32 step = 0; step < segments_per_lane; ++step) {
            // The entries after the last segment repeat its end.
            ends[step] += (step * warp_lanes + lane_index() >= cut_one ? cut_rows : 0) - origin;
            own_bounds[step * warp_lanes + 1] = static_cast<u32>(ends[step]);
            is_broken |= ends[step] > most_rows;
        }
        if (lane_index() == 0)
            bounds[0] = 0;
        sync_warp();
#pragma unroll
        for (u32 step = 0; step < segments_per_lane; ++step)
            is_broken |= static_cast<u32>(ends[step]) < own_bounds[step * warp_lanes];
        return ballot(is_broken) == 0 && segments.has_items_up_to(origin + bounds[capacity]) ? count : 0;
    }

    // Returns how many of `count` segments fit.
    JITPRIM_DEVICE u32 take_apart(const Segments& segments, Cut start, Cut stop, u32 count, u32 most_rows) {
        u64 reached = 0;
        u32 taken = 0;
#pragma unroll 1
        for (u32 done = 0; done < count && done == taken; done += warp_lanes) {
            const u32 segment = done + lane_index();
            const u64 number = start.segment + smaller(segment, count - 1);
            const ItemRange range = segments.range(number);
            const u64 skip = segment == 0 ? start.skip : 0;
            const u64 rows = smaller<u64>((number == stop.segment ? stop.skip : range.count) - skip, most_rows + 1);
            const u64 end = reached + warp_running_sum(rows);
            origins[segment] = range.first + skip - (end - rows);
            bounds[segment + 1] = static_cast<u32>(end);
            taken += count_ones(ballot(segment < count && end <= most_rows));
            reached = shuffle(end, warp_lanes - 1);
        }
        return taken;
    }
};

} // namespace jitprim

#endif
