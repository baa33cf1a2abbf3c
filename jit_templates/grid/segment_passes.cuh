// Balances segments of any lengths over the warps of a grid, with no word from the host about those lengths.
//
// In a first pass, each warp takes a batch of consecutive segments. It does a light batch at once, and defers a heavy
// one. For the later passes, the deferred batches are laid end to end and cut into equal shares of items, one a warp.
#ifndef JITPRIM_GRID_SEGMENT_PASSES_CUH
#define JITPRIM_GRID_SEGMENT_PASSES_CUH

#include "../grid/segment_passes_launch.cuh"
#include "../grid/work_tree.cuh"
#include "../warp/segment_window.cuh"

namespace jitprim {

// divide_up() for small quotients. The compiler's own 64-bit division takes a twentieth of these kernels' compile time.
JITPRIM_DEVICE u64 divide_up_bitwise(u64 count, u64 step) {
    u64 bit = 1;
#pragma unroll 1
    for (; step <= count / 2; step *= 2)
        bit *= 2;
    u64 quotient = 0;
#pragma unroll 1
    for (; bit != 0; bit /= 2, step /= 2) {
        if (count >= step) {
            count -= step;
            quotient += bit;
        }
    }
    return quotient + (count != 0);
}

// A warp's way through the windows of its batch or share. The same in every lane.
template <class Policy>
struct WarpWork {
    const SegmentPassesLaunch& launch;
    u32 warp = block_index() * Policy::warps_per_block + warp_index();
    // What is left: of the deferred items, or of the warp's batch once that has been read.
    u64 position = 0;
    u64 end = max_window_items;
    u64 share_items = 0;
    bool is_first_window = true;

    // The batch that the window lies in.
    u64 first_segment = 0;
    u32 segments = 0;
    SegmentWindow window{};

    // Waits for the pass before, if there is one. Returns whether this warp has any work.
    JITPRIM_DEVICE bool start() {
        if (launch.takes_shares == 0) {
            admit_next_kernel();
            return warp < launch.batches;
        }
        wait_for_previous_kernel();
        admit_next_kernel();
        const u64 total = total_work(launch.deferred);
        if (total == 0)
            return false;
        constexpr u32 granule = larger(Policy::items_per_lane, Policy::rows * Policy::vector_items) * warp_lanes;
        share_items = divide_up_bitwise(total, u64{launch.shares} * granule) * granule;
        position = warp * share_items;
        end = smaller(position + share_items, total);
        return position < end;
    }

    // Fills the table for the next window. Returns false if it deferred the batch instead.
    template <class Table, class Segments>
    JITPRIM_DEVICE bool open_window(Table& table, const Segments& offsets) {
        const bool takes_share = launch.takes_shares != 0;
        const WorkPlace place = takes_share ? find_work(launch.deferred, position) : WorkPlace{warp, position};
        enter_batch(place.leaf);
        const u64 left = end - position;
        if (place.offset != 0 || !table.try_fill_adjacent(window, offsets, first_segment, segments) ||
            window.items > left) {
            table.fill(window, offsets, first_segment, segments, place.offset,
                       static_cast<u32>(smaller<u64>(left, max_window_items)));
        }

        if (!is_first_window || takes_share)
            return true;
        end = window.batch_items;
        if (launch.shares == 0)
            return true;
        const bool is_heavy = end > Policy::light_batch_items;
        record_work(launch.deferred, warp, is_heavy ? end : 0);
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
        if (end == total_work(launch.deferred))
            return false;
        const WorkPlace place = find_work(launch.deferred, end);
        enter_batch(place.leaf);
        table.fill(window, offsets, first_segment, segments, place.offset, 1);
        return true;
    }

    // How many shares it takes to hold `items` that begin or end at a cut.
    JITPRIM_DEVICE u32 shares_holding(u64 items) const {
        return static_cast<u32>(divide_up_bitwise(items, share_items));
    }

    JITPRIM_DEVICE void enter_batch(u32 batch) {
        const u32 skipped = batch * launch.segments_per_batch;
        segments = smaller(launch.segments_per_batch, launch.segments - skipped);
        first_segment = launch.first_segment + skipped;
    }
};

} // namespace jitprim

#endif
