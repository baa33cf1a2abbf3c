// Hands the long segments of heavy batches to the ring of tiles, which scans them with one read.
//
// The first pass lists them in any order. Each is a sequence of tiles with nodes of its own, so its bracketing does not
// depend on its place in the list. Whether the list overflows does not depend on that order either.
#ifndef JITPRIM_GRID_LONG_SEGMENTS_CUH
#define JITPRIM_GRID_LONG_SEGMENTS_CUH

#include "../core/segments.cuh"
#include "../grid/long_segments_launch.cuh"
#include "../grid/tile_ring.cuh"
#include "../grid/work_tree.cuh"

namespace jitprim {

// A kernel parameter. It has the functions of NoOtherKernel in segment_passes.cuh.
template <u32 tile_items>
struct LongSegments {
    LongSegmentsLaunch launch;

    template <class Segments>
    JITPRIM_DEVICE u64 take_from(const Segments& offsets, u64 first, u32 count, u32 batch, u64 items) const {
        if (launch.ring.look_back.tiles == 0)
            return items;
        record_work(launch.whole_batches, batch, items);
        if (items <= launch.most_short_items)
            return items;
        u64 taken = 0;
#pragma unroll 1
        for (u32 done = 0; done < count; done += warp_lanes) {
            const u32 own = done + lane_index();
            const ItemRange range = offsets.range(first + smaller(own, count - 1));
            if (own < count && range.count > launch.most_short_items) {
                claim(range, first + own);
                taken += range.count;
            }
            sync_warp();
        }
        return items - shuffle(warp_running_sum(taken), warp_lanes - 1);
    }

    JITPRIM_DEVICE const WorkTree& work_left(const WorkTree& deferred) const {
        return is_overflowed() ? launch.whole_batches : deferred;
    }

    JITPRIM_DEVICE u64 most_items() const {
        return is_overflowed() ? ~u64{0} : launch.most_short_items;
    }

    JITPRIM_DEVICE bool is_overflowed() const {
        return launch.ring.look_back.tiles != 0 && ballot(launch.claims->is_overflowed != 0) != 0;
    }

private:
    JITPRIM_DEVICE void claim(const ItemRange& range, u64 segment) const {
        const u64 tiles = divide_up(range.count, tile_items);
        const u64 before = atomic_add(&launch.claims->claimed, tiles << 32 | 1);
        const auto number = static_cast<u32>(before);
        if (number < launch.most_segments && (before >> 32) + tiles <= launch.ring.look_back.tiles)
            launch.list[number] = {range.first, range.count, segment, static_cast<u32>(before >> 32), number};
        else
            store_relaxed(&launch.claims->is_overflowed, 1);
    }
};

// Tells the ring about the listed segments. It has the members of OneSequence in tile_ring.cuh.
template <class Arguments, class Policy>
struct ListedSequences {
    static constexpr bool is_counted_on_device = true;
    using Entry = ListedSegment;

    static JITPRIM_DEVICE OnePassLaunch launch_of(const Arguments& arguments) {
        const auto& others = arguments.others;
        OnePassLaunch ring = others.launch.ring;
        ring.look_back.tiles =
            others.is_overflowed() ? 0 : shuffle(static_cast<u32>(others.launch.claims->claimed >> 32), 0);
        return ring;
    }

    // Tile numbers only increase, so the search goes on from the last segment that was found, 32 segments at a time. A
    // tile past the end gets the last segment.
    JITPRIM_DEVICE Entry find(const Arguments& arguments, u32 tile) {
        const LongSegmentsLaunch& launch = arguments.others.launch;
        if (listed == 0) {
            listed = shuffle(static_cast<u32>(launch.claims->claimed), 0);
            ahead = launch.list[smaller(lane_index(), listed - 1)];
        }
#pragma unroll 1
        while (next != listed && tile >= found.first_tile + tiles_of(found)) {
            const u32 reached = count_ones(ballot(next + lane_index() < listed && ahead.first_tile <= tile));
            found = shuffle(ahead, reached - 1);
            next += reached;
            ahead = launch.list[smaller(next + lane_index(), listed - 1)];
        }
        return found;
    }

    static JITPRIM_DEVICE PlacedTile place(const OnePassLaunch& ring, const Entry& entry, u32 tile) {
        OnePassLaunch sequence = ring;
        sequence.items = entry.items;
        sequence.look_back.tiles = tiles_of(entry);
        // Adding `entry.number` leaves a spare column of look-back nodes after each segment. So no two segments share a
        // column.
        sequence.look_back.first_column = entry.first_tile / group_tiles_per_lane(Policy::total_bytes) + entry.number;
        return {sequence, tile - entry.first_tile, entry.first_item, entry.segment};
    }

private:
    static JITPRIM_DEVICE u32 tiles_of(const Entry& entry) {
        constexpr u32 tile_items = Policy::warps_per_tile * Policy::items_per_lane * warp_lanes;
        return static_cast<u32>((entry.items + tile_items - 1) / tile_items);
    }

    Entry found{};
    // Each lane's entry among the next 32. They are loaded while the loader waits for its next tile.
    Entry ahead{};
    u32 next = 0;
    u32 listed = 0;
};

} // namespace jitprim

#endif
