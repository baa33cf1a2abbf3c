// The first kernel of a segmented sort. Each warp takes some segments, sorts the short ones side by side, and lists the
// tiles of the others for the later kernels.
#ifndef JITPRIM_KERNELS_SEGMENTED_SORT_CUH
#define JITPRIM_KERNELS_SEGMENTED_SORT_CUH

#include "../core/segments.cuh"
#include "../kernels/merge_sort.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

// A segment, cut to the number of keys.
template <class Arguments>
JITPRIM_DEVICE SortTile segment_to_sort(const Arguments& arguments, u64 segment) {
    using Offset = typename decltype(Arguments::segments)::Offset;
    const auto within = [&](u64 offset) {
        return smaller(static_cast<u64>(larger<Offset>(offset, 0)), arguments.launch.items);
    };
    const ItemRange range = arguments.segments.range(segment);
    const u64 begin = within(range.first);
    return {begin, larger(within(range.first + range.count), begin) - begin, 0};
}

template <class Arguments, class Policy>
struct SortShortSegments
    : MergeSortKernel<Arguments, Policy, BlockShape<Policy::warps_per_block, Policy::short_blocks>> {
    using Base = MergeSortKernel<Arguments, Policy, BlockShape<Policy::warps_per_block, Policy::short_blocks>>;
    static constexpr u32 items_per_lane = Policy::items_per_lane;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const MergeSortLaunch& launch = arguments.launch;
        admit_next_kernel();
        const u64 warp = u64{block_index()} * Policy::warps_per_block + warp_index();
        const u64 segment = warp * launch.segments_per_warp + lane_index();
        const u64 segments = arguments.segment_count.of(launch.segments);
        if (decltype(Arguments::segment_count)::is_on_device && warp * launch.segments_per_warp >= segments)
            return;
        SortTile own{};
        if (lane_index() < launch.segments_per_warp && segment < segments)
            own = segment_to_sort(arguments, segment);
        const bool is_long = own.segment_length > warp_lanes * items_per_lane;
        if (ballot(is_long) != 0)
            list_tiles(launch, own, is_long);
        sort_short(arguments, own.segment_begin, is_long ? 0 : static_cast<u32>(own.segment_length));
    }

private:
    struct OwnedSlots {
        const SlotOwner* owners;

        JITPRIM_DEVICE bool is_used(u32 step) const { return lane_index() + step < owner(step).end; }
        JITPRIM_DEVICE u64 index(u32 step) const { return owner(step).shift + lane_index() + step; }

        // The multiplication divides by `items_per_lane`. It is exact for the slots of a warp, and quicker than a
        // general division.
        JITPRIM_DEVICE SlotOwner owner(u32 step) const {
            return owners[(lane_index() + step) * ((1U << 16) / items_per_lane + 1) >> 16];
        }
    };

    static JITPRIM_DEVICE void list_tiles(const MergeSortLaunch& launch, const SortTile& own, bool is_long) {
        const u64 own_tiles = is_long ? divide_up(own.segment_length, Base::tile_items) : 0;
        const u64 total = shuffle(warp_running_sum(own_tiles), warp_lanes - 1);
        u64 first = shuffle(lane_index() == 0 ? atomic_add(&launch.census->tiles, total) : 0, 0);
        u32 passes = 0;
#pragma unroll 1
        for (u32 lanes = ballot(is_long); lanes != 0; lanes &= lanes - 1) {
            SortTile tile = shuffle(own, count_trailing_zeros(lanes));
            const u64 tiles = divide_up(tile.segment_length, Base::tile_items);
            // Only segments that overlap can overfill the list. Their tiles get no items.
            const u64 length = first + tiles <= launch.most_tiles ? tile.segment_length : 0;
#pragma unroll 1
            for (u64 number = lane_index(); number < tiles && first + number < launch.most_tiles; number += warp_lanes)
                launch.tiles[first + number] = {tile.segment_begin, length, smaller(number * Base::tile_items, length)};
            first += tiles;
            passes = larger(passes, Base::passes_of(tile, launch));
        }
        if (lane_index() == 0 && passes != 0)
            atomic_max(&launch.census->passes, passes);
    }

    // Each segment gets as many lanes as its keys fill, and a round takes as many segments as fit in the warp.
    static JITPRIM_DEVICE void sort_short(const Arguments& arguments, u64 begin, u32 length) {
        auto less = arguments.less.instance();
        auto add = [](u32 left, u32 right) { return left + right; };
        const u32 lanes_end = warp_scan<5>(lanes_for(length), add, lane_index());
        const u32 all = shuffle(lanes_end, warp_lanes - 1);
#pragma unroll 1
        for (u32 done = 0; done < all;) {
            u32 owner = 0;
#pragma unroll
            for (u32 step = warp_lanes / 2; step != 0; step /= 2)
                owner += shuffle(lanes_end, owner + step - 1) <= done + lane_index() ? step : 0;
            const u32 end_lane = shuffle(lanes_end, owner) - done;
            const u32 owner_length = shuffle(length, owner);
            const bool fits = lane_index() < end_lane && end_lane <= warp_lanes;
            const u32 first = (fits ? end_lane - lanes_for(owner_length) : lane_index()) * items_per_lane;
            sort_round(arguments, shuffle(begin, owner) - first, first, fits ? owner_length : 0, less);
            done += count_ones(ballot(fits));
        }
    }

    static JITPRIM_DEVICE u32 lanes_for(u32 length) {
        return (length + items_per_lane - 1) / items_per_lane;
    }

    template <class Less>
    static JITPRIM_DEVICE void sort_round(const Arguments& arguments, u64 shift, u32 first, u32 length, Less& less) {
        using Transfer = SortTransfer<Arguments, Policy, Base::threads, warp_lanes>;
        const Transfer transfer(arguments.launch);
        SlotOwner* const owners = reinterpret_cast<SlotOwner*>(dynamic_shared<u8>() + arguments.launch.table_offset) +
                                  thread_index() / warp_lanes * warp_lanes;
        owners[lane_index()] = {shift, first, first + length};
        sync_warp();
        const OwnedSlots slots{owners};
        transfer.load(slots, [&](u32 step) { return arguments.keys.at(slots.index(step)); });
        sync_warp();
        NoOrderCheck check;
        transfer.tile.sort(first, length, less, check);
        sync_warp();
        transfer.store(arguments, 0, true, slots, [&](u32 slot) {
            const SlotOwner& owner = owners[slot / items_per_lane];
            return arguments.values.at(Policy::restarts_values != 0 ? slot - owner.begin : owner.shift + slot);
        });
        sync_warp();
    }
};

} // namespace jitprim

#endif
