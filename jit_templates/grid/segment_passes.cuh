// Balances segments of any lengths over the warps of a grid, although the host does not know those lengths.
//
// In a first pass, each warp takes a batch of consecutive segments. It does a light batch at once, and defers a heavy
// one. For the later passes, the deferred batches are laid end to end and cut into equal shares of items, one per warp.
#ifndef JITPRIM_GRID_SEGMENT_PASSES_CUH
#define JITPRIM_GRID_SEGMENT_PASSES_CUH

#include "../grid/segment_passes_launch.cuh"
#include "../grid/work_tree.cuh"
#include "../warp/segment_window.cuh"

namespace jitprim {

// How many shares a stretch of `items` items touches, if it begins or ends at a cut. This divides in float, since a
// 64-bit division would take a twentieth of the compile time. There are few enough shares that the float's error stays
// below one half.
JITPRIM_DEVICE u32 shares_holding(u64 items, u64 share_items) {
    const auto nearest =
        static_cast<u32>(divide_roughly(static_cast<float>(items), static_cast<float>(share_items)) + 0.5F);
    return nearest + (nearest * share_items < items);
}

// The default for `Others`: the shares take all heavy batches whole. LongSegments is the alternative.
struct alignas(8) NoOtherKernel {
    // Takes some segments out of a deferred batch, and returns how many of the batch's items are left for the shares.
    template <class Segments>
    static JITPRIM_DEVICE u64 take_from(const Segments& /*offsets*/, u64 /*first*/, u32 /*count*/, u32 /*batch*/,
                                        u64 items) {
        return items;
    }

    // These two are for the shares: the work that is left to them, and the longest segment that is part of it.
    static JITPRIM_DEVICE const WorkTree& work_left(const WorkTree& deferred) { return deferred; }
    static JITPRIM_DEVICE u64 most_items() { return ~u64{0}; }
};

// Calls do_work(warp) for this warp. Under a count on the device, the first pass may have fewer warps than batches,
// since even idle warps take time. Each warp then does several batches in turn.
template <class Policy, class Count, class DoWork>
JITPRIM_DEVICE void for_each_turn(const SegmentPassesLaunch& launch, const Count& count, DoWork do_work) {
#pragma unroll 1
    for (u32 warp = block_index() * Policy::warps_per_block + warp_index();;) {
        do_work(warp);
        warp += block_count() * Policy::warps_per_block;
        if (!Count::is_on_device || launch.takes_shares != 0 || warp >= launch.batches ||
            launch.first_segment + warp * launch.segments_per_batch >= count.of(launch.all_segments))
            return;
        sync_warp();
    }
}

// A warp's way through the windows of its batch or share. The same in every lane.
template <class Policy, class Others = NoOtherKernel>
struct WarpWork {
    const SegmentPassesLaunch& launch;
    const Others& others;
    u32 warp = block_index() * Policy::warps_per_block + warp_index();
    u32 round_segments = launch.segments; // or fewer, with a count on the device
    // The range of positions that is left. It lies in the deferred items, or in the warp's batch once that has been
    // read.
    u64 position = 0;
    u64 end = max_window_items;
    u64 share_items = 0; // known in the first window only, so that it holds no registers later
    bool is_first_window = true;

    // The batch that the window lies in.
    u64 first_segment = 0;
    u32 segments = 0;
    SegmentWindow window{};

    // Waits for the pass before, if there is one. Returns whether this warp may have any work.
    template <class Count>
    JITPRIM_DEVICE bool start(const Count& count) {
        if (launch.takes_shares != 0)
            wait_for_previous_kernel();
        else if (launch.admits_early != 0)
            admit_next_kernel();
        if constexpr (Count::is_on_device) {
            const u64 all = larger(count.of(launch.all_segments), launch.first_segment);
            round_segments = static_cast<u32>(smaller<u64>(all - launch.first_segment, launch.segments));
            if (launch.takes_shares == 0 && warp * launch.segments_per_batch >= round_segments)
                return false;
        }
        return launch.takes_shares != 0 || warp < launch.batches;
    }

    // In the first pass, this prefetches the offsets of a later batch, whose warp then waits less at its start. The
    // lanes ask for one cache line each.
    template <class Segments>
    JITPRIM_DEVICE void prefetch_later_batch(const Segments& offsets) const {
        constexpr u32 batches_ahead = 1024;
        const u32 own = lane_index() * (cache_line_bytes / u32{sizeof(u64)});
        const u64 segment = u64{warp + batches_ahead} * launch.segments_per_batch + own;
        if (launch.takes_shares == 0 && own < launch.segments_per_batch && segment < round_segments)
            offsets.prefetch(launch.first_segment + segment);
    }

    // Fills the table for the next window. Returns false if it deferred the batch instead, or the share is empty.
    template <class Table, class Segments>
    JITPRIM_DEVICE bool open_window(Table& table, const Segments& offsets) {
        const bool takes_share = launch.takes_shares != 0;
        WorkPlace place{warp, position};
        share_items = 0;
        if (takes_share) {
            const u64 column = column_work(others.work_left(launch.deferred));
            if (is_first_window)
                cut_share(column);
            if (position >= end)
                return false;
            place = find_work(others.work_left(launch.deferred), column, position);
        }
        enter_batch(place.leaf);
        const u64 left = end - position;
        fill(table, offsets, takes_share ? others.most_items() : ~u64{0}, place.offset,
             static_cast<u32>(smaller<u64>(left, max_window_items)));

        if (!is_first_window || takes_share)
            return true;
        end = window.batch_items;
        if (launch.shares == 0)
            return true;
        const bool is_heavy = end > most_light_items();
        record_work(launch.deferred, warp,
                    is_heavy ? others.take_from(offsets, first_segment, segments, warp, end) : 0);
        return !is_heavy;
    }

    // Returns whether there is another window.
    JITPRIM_DEVICE bool close_window() {
        is_first_window = false;
        position += window.items;
        return position < end;
    }

    // Fills the table for the one item after the share. Returns false if there is none.
    template <class Table, class Segments>
    JITPRIM_DEVICE bool look_past_share(Table& table, const Segments& offsets) {
        const u64 column = column_work(others.work_left(launch.deferred));
        if (const u64 deferred_items = cut_share(column); end == deferred_items)
            return false;
        const WorkPlace place = find_work(others.work_left(launch.deferred), column, end);
        enter_batch(place.leaf);
        fill(table, offsets, others.most_items(), place.offset, 1);
        return true;
    }

    // Sets the bounds of this warp's share, and returns the number of deferred items.
    JITPRIM_DEVICE u64 cut_share(u64 column) {
        constexpr u32 granule =
            larger(Policy::items_per_lane, Policy::vectors_per_lane * Policy::vector_items) * warp_lanes;
        const u64 deferred_items = shuffle(warp_running_sum(column), warp_lanes - 1);
        // multiply_high() gives deferred_items / shares, too low by less than 2. Adding 2 makes sure that the shares
        // cover all items.
        share_items = round_up(multiply_high(deferred_items, launch.share_fraction) + 2, granule);
        position = warp * share_items;
        end = smaller(position + share_items, deferred_items);
        return deferred_items;
    }

    // The most items that a light batch may have. No warp should be left running alone at the end of the pass, so a
    // batch may be larger if more segments come after it.
    JITPRIM_DEVICE u64 most_light_items() const {
        const u32 later_segments = round_segments - warp * launch.segments_per_batch;
        return launch.light_items +
               later_segments / Policy::segments_per_further_tile * (Policy::items_per_lane * warp_lanes);
    }

    template <class Table, class Segments>
    JITPRIM_DEVICE void fill(Table& table, const Segments& offsets, u64 most_items, u64 skip, u32 limit) {
        if (!table.try_fill_adjacent(window, offsets, first_segment, segments, most_items))
            table.fill(window, offsets, first_segment, segments, most_items, skip, limit);
        else if (skip != 0 || window.items > limit)
            table.cut(window, segments, static_cast<u32>(skip), limit);
    }

    JITPRIM_DEVICE void enter_batch(u32 batch) {
        const u32 skipped = batch * launch.segments_per_batch;
        segments = smaller(launch.segments_per_batch, round_segments - skipped);
        first_segment = launch.first_segment + skipped;
    }
};

} // namespace jitprim

#endif
