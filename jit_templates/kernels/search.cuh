// Lower and upper bounds of many values.
#ifndef JITPRIM_KERNELS_SEARCH_CUH
#define JITPRIM_KERNELS_SEARCH_CUH

#include "../block/search_tree.cuh"
#include "../core/kernel.cuh"
#include "../kernels/search_launch.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

template <class Arguments>
using SearchKey = typename decltype(Arguments::items)::Value;

// The block's tree, at the start of its shared memory.
template <class Policy, class Arguments, class Less>
JITPRIM_DEVICE SearchTree<decltype(Arguments::items), Less, Policy::is_upper != 0> tree_of(const Arguments& arguments,
                                                                                           Less& less) {
    static_assert(sizeof(SearchKey<Arguments>) == Policy::key_bytes, "the host sizes the shared memory by this");
    const u64 count = arguments.item_count.of(arguments.launch.items);
    u32 steps = arguments.launch.shared_steps;
    if (arguments.item_count.is_on_device && count >> steps == 0)
        steps = 31 - count_leading_zeros(static_cast<u32>(count) | 1);
    return {arguments.items, less, count, steps, dynamic_shared<SearchKey<Arguments>>()};
}

// Searches for a thread's `items_per_lane` values from `first` on, `threads` apart, as far as they lie before `end`.
template <class Index, u32 items_per_lane, u32 threads, class Arguments, class Tree>
JITPRIM_DEVICE void search_side_by_side(const Arguments& arguments, const Tree& tree, u64 first, u64 end) {
    SearchKey<Arguments> values[items_per_lane];
#pragma unroll
    for (u32 one = 0; one < items_per_lane; ++one)
        values[one] = arguments.values.at(smaller(first + one * threads, end - 1));
    Index bounds[items_per_lane];
    tree.find(values, bounds);
#pragma unroll
    for (u32 one = 0; one < items_per_lane; ++one) {
        if (first + one * threads < end)
            store_converted(arguments.results, first + one * threads, bounds[one]);
    }
}

// Searches for the values in the order in which they come.
template <class Arguments, class Policy>
struct Search : Kernel<Policy, Arguments> {
    static constexpr u32 threads = Policy::warps_per_block * warp_lanes;
    static constexpr u32 items_per_lane = Policy::items_per_lane;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const SearchLaunch& launch = arguments.launch;
        auto less = arguments.less.instance();
        const auto tree = tree_of<Policy>(arguments, less);
        const u64 values = arguments.value_count.of(launch.values);
        tree.fill(threads);
        sync_block();
#pragma unroll 1
        for (u64 first = u64{block_index()} * items_per_lane * threads + thread_index(); first < values;
             first += u64{block_count()} * items_per_lane * threads) {
            if (launch.items >> 32 == 0)
                search_side_by_side<u32, items_per_lane, threads>(arguments, tree, first, values);
            else
                search_side_by_side<u64, items_per_lane, threads>(arguments, tree, first, values);
        }
    }
};

// For many values in fewer than 2^32 items. A block takes a batch of values roughly in their
// order. All blocks then pass over the items together, and share what they bring into the cache.
template <class Arguments, class Policy>
struct SearchInOrder : Kernel<OrderedSearchBlock, Arguments> {
    using Key = SearchKey<Arguments>;
    static constexpr u32 threads = OrderedSearchBlock::warps_per_block * warp_lanes;
    static constexpr u32 items_per_lane = Policy::items_per_lane;

    union Slot {
        Key value;
        u32 bound;
    };

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const SearchLaunch& launch = arguments.launch;
        auto less = arguments.less.instance();
        const auto tree = tree_of<Policy>(arguments, less);
        u32* const places = reinterpret_cast<u32*>(tree.nodes + (1U << launch.shared_steps));
        Slot* const slots = reinterpret_cast<Slot*>(places + search_parts);
        u16* const order = reinterpret_cast<u16*>(slots + launch.batch);
        const u64 values = arguments.value_count.of(launch.values);
        // A count on the device may leave the tree too small to tell which part a value falls in.
        const bool has_parts = !arguments.item_count.is_on_device || tree.steps >= search_part_steps;
        tree.fill(threads);
#pragma unroll 1
        for (u64 first = u64{block_index()} * launch.batch; first < values;
             first += u64{block_count()} * launch.batch) {
            const auto count = static_cast<u32>(smaller<u64>(values - first, launch.batch));
            sync_block();
            const bool reorders = has_parts && is_scattered(arguments, tree, first, count);
            sync_block();
            if (!reorders) {
#pragma unroll 1
                for (u32 slot = thread_index(); slot < count; slot += items_per_lane * threads)
                    search_side_by_side<u32, items_per_lane, threads>(arguments, tree, first + slot, first + count);
                continue;
            }
#pragma unroll 4
            for (u32 slot = thread_index(); slot < count; slot += threads)
                slots[slot].value = arguments.values.at(first + slot);
            put_in_order(tree, slots, count, places, order);
            search(tree, slots, count, order);
            sync_block();
#pragma unroll 1
            for (u32 slot = thread_index(); slot < count; slot += threads)
                store_converted(arguments.results, first + slot, slots[slot].bound);
        }
    }

private:
    // Whether the values are worth reordering. Every warp judges by the same sample. Sorted or clustered values gain
    // nothing, and the counting sort's atomics would all hit the same counters.
    template <class Tree>
    static JITPRIM_DEVICE bool is_scattered(const Arguments& arguments, const Tree& tree, u64 first, u32 count) {
        constexpr u32 pairs = warp_lanes / 2;
        const u32 slot = smaller(count / pairs * (lane_index() / 2) + lane_index() % 2, count - 1);
        const u32 part = tree.part_of(arguments.values.at(first + slot), search_part_steps);
        return count_ones(ballot(part != shuffle(part, lane_index() ^ 1))) > warp_lanes / 4;
    }

    // A counting sort of the slots' numbers by the part of the items that their bounds lie in.
    template <class Tree>
    static JITPRIM_DEVICE void put_in_order(const Tree& tree, const Slot* slots, u32 count, u32* places, u16* order) {
        if (thread_index() < search_parts)
            places[thread_index()] = 0;
#pragma unroll 1
        for (u32 pass = 0; pass < 2; ++pass) {
            sync_block();
#pragma unroll 2
            for (u32 slot = thread_index(); slot < count; slot += threads) {
                const u32 place = atomic_add(places + tree.part_of(slots[slot].value, search_part_steps), 1U);
                if (pass == 1)
                    order[place] = static_cast<u16>(slot);
            }
            sync_block();
            if (pass == 0 && thread_index() < warp_lanes)
                turn_counts_into_starts(places);
        }
    }

    static JITPRIM_DEVICE void turn_counts_into_starts(u32* places) {
        u64 before = 0;
#pragma unroll 1
        for (u32 part = lane_index(); part < search_parts; part += warp_lanes) {
            const u64 end = before + warp_running_sum(places[part]);
            places[part] = static_cast<u32>(end) - places[part];
            before = shuffle(end, warp_lanes - 1);
        }
    }

    // Each thread does one search at a time. With more, the blocks would spread over more items than the cache holds.
    template <class Tree>
    static JITPRIM_DEVICE void search(const Tree& tree, Slot* slots, u32 count, const u16* order) {
#pragma unroll 1
        for (u32 place = thread_index(); place < count; place += threads) {
            Slot& slot = slots[order[place]];
            const Key value[]{slot.value};
            u32 bound[1];
            tree.find(value, bound);
            slot.bound = bound[0];
        }
    }
};

} // namespace jitprim

#endif
