// Finds the groups in keys that a radix sort has sorted. A head is the first key of its group.
#ifndef JITPRIM_KERNELS_GROUP_BY_CUH
#define JITPRIM_KERNELS_GROUP_BY_CUH

#include "../core/binned.cuh"
#include "../core/kernel.cuh"
#include "../kernels/group_by_launch.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

// For keys that are indices. Each group has a thread that searches for its start, so an empty group costs the same as
// any other.
template <class Arguments, class Policy>
struct FindOffsets : Kernel<BlockShape<group_by_warps, 8>, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        wait_for_previous_kernel();
        const u64 group = u64{block_index()} * group_by_warps * warp_lanes + thread_index();
        const auto lies_before = [&](u64 item) { return arguments.sorted_keys.load(item) < group; };
        if (group <= arguments.launch.groups)
            store_converted(arguments.offsets_out, group,
                            count_leading(arguments.count.of(arguments.launch.items), lies_before));
    }
};

// A warp's equal share of the sorted keys.
template <class Arguments>
struct KeyShare {
    using Key = typename decltype(Arguments::sorted_keys)::Value;
    using Bits = typename decltype(Arguments::order)::Bits;
    static constexpr u32 tile_items = group_by_rows * warp_lanes;

    const Arguments& arguments;
    u64 items;
    u32 number;
    u64 begin;
    u64 end;

    explicit JITPRIM_DEVICE KeyShare(const Arguments& given)
        : arguments(given), items(given.count.of(given.launch.items)),
          number(block_index() * group_by_warps + warp_index()) {
        const u64 share = round_up(divide_up(items, block_count() * group_by_warps), tile_items);
        begin = smaller(number * share, items);
        end = smaller(begin + share, items);
    }

    // The integer that a key sorts by. It is the same for keys that tie, such as all NaNs.
    JITPRIM_DEVICE Bits place_at(u64 item) const {
        return arguments.order.place(from_bytes<Bits>(arguments.sorted_keys.load(item)));
    }

    // Lanes past the end get the last key's position.
    JITPRIM_DEVICE void load_positions(u64 tile, typename Arguments::StoredValue (&positions)[group_by_rows]) const {
#pragma unroll
        for (u32 row = 0; row < group_by_rows; ++row)
            positions[row] = arguments.sorted_values.load(smaller(tile + row * warp_lanes + lane_index(), end - 1));
    }

    // For each row of a tile, the lanes that have a head. Lanes past the end compare the last key with itself.
    JITPRIM_DEVICE void find_heads(u64 tile, u32 (&heads)[group_by_rows]) const {
        bool differs[group_by_rows];
#pragma unroll
        for (u32 row = 0; row < group_by_rows; ++row) {
            const u64 item = tile + row * warp_lanes + lane_index();
            differs[row] = (item == 0) | (place_at(smaller(item, end - 1)) != place_at(smaller(item - 1, end - 1)));
        }
#pragma unroll
        for (u32 row = 0; row < group_by_rows; ++row)
            heads[row] = ballot(differs[row]);
    }
};

// One number for each window of the inverse, in a block's shared memory.
struct WindowNumbers {
    u32 of[inverse_windows];
};

// Counts the heads in each warp's share. It also sets room aside in each window for the block's entries of the inverse.
template <class Arguments, class Policy>
struct CountHeads : Kernel<BlockShape<group_by_warps, 4>, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        wait_for_previous_kernel();
        admit_next_kernel();
        const KeyShare<Arguments> share(arguments);
        const GroupByLaunch& launch = arguments.launch;
        const bool has_windows = Policy::has_inverse != 0 && launch.entries != nullptr;
        auto& sizes = block_shared<WindowNumbers>();
        if (thread_index() < inverse_windows)
            sizes.of[thread_index()] = 0;
        sync_block();

        u64 count = 0;
#pragma unroll 1
        for (u64 tile = share.begin; tile < share.end; tile += share.tile_items) {
            u32 heads[group_by_rows];
            share.find_heads(tile, heads);
#pragma unroll
            for (u32 row = 0; row < group_by_rows; ++row)
                count += count_ones(heads[row]);
            if constexpr (Policy::has_inverse != 0) {
                if (!has_windows)
                    continue;
                typename Arguments::StoredValue positions[group_by_rows];
                share.load_positions(tile, positions);
#pragma unroll
                for (u32 row = 0; row < group_by_rows; ++row)
                    atomic_add(sizes.of + (positions[row] >> launch.window_bits),
                               u32{tile + row * warp_lanes + lane_index() < share.end});
            }
        }
        if (lane_index() == 0)
            launch.heads[share.number] = count;

        // Each position occurs once, so a window has as many entries as positions.
        sync_block();
        if (const u32 window = thread_index(); has_windows && window < inverse_windows) {
            launch.first_entries[block_index() * inverse_windows + window] =
                (window << launch.window_bits) + atomic_add(launch.window_sizes + window, sizes.of[window]);
        }
    }
};

template <class Arguments, class Policy>
struct WriteGroups : Kernel<BlockShape<group_by_warps, 4>, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        wait_for_previous_kernel();
        const KeyShare<Arguments> share(arguments);
        auto& next_entries = block_shared<WindowNumbers>();
        if (Policy::has_inverse != 0 && arguments.launch.entries != nullptr && thread_index() < inverse_windows)
            next_entries.of[thread_index()] =
                arguments.launch.first_entries[block_index() * inverse_windows + thread_index()];
        sync_block();
        u64 groups = 0;
#pragma unroll 8
        for (u32 earlier = lane_index(); earlier < share.number; earlier += warp_lanes)
            groups += arguments.launch.heads[earlier];
        groups = shuffle(warp_running_sum(groups), warp_lanes - 1);
        u64 last_head = 0;
        if (Policy::has_counts != 0 && share.begin != 0) {
            const auto open = share.place_at(share.begin - 1);
            last_head = count_leading(share.begin, [&](u64 item) { return share.place_at(item) < open; });
        }

#pragma unroll 1
        for (u64 tile = share.begin; tile < share.end; tile += share.tile_items) {
            u32 heads[group_by_rows];
            typename Arguments::StoredValue positions[group_by_rows]{};
            if constexpr (Policy::has_inverse != 0)
                share.load_positions(tile, positions);
            share.find_heads(tile, heads);
#pragma unroll
            for (u32 row = 0; row < group_by_rows; ++row) {
                const u64 first = tile + row * warp_lanes;
                const u64 item = first + lane_index();
                const u32 earlier = heads[row] & ~(all_lanes << lane_index());
                const u32 is_head = heads[row] >> lane_index() & 1;
                const u64 before = groups + count_ones(earlier);
                if (is_head != 0) {
                    store_converted(arguments.keys_out, before, arguments.sorted_keys.load(item));
                    write_boundary(arguments, before, item,
                                   earlier != 0 ? first + 31 - count_leading_zeros(earlier) : last_head);
                }
                if (Policy::has_inverse != 0 && item < share.end) {
                    write_inverse(arguments, next_entries, positions[row], before + is_head - 1);
                    store_converted(arguments.order_out, item, positions[row]);
                }
                groups += count_ones(heads[row]);
                last_head = heads[row] != 0 ? first + 31 - count_leading_zeros(heads[row]) : last_head;
            }
        }
        // The last warp has counted all groups, even if its share is empty.
        if (share.number + 1 == block_count() * group_by_warps && lane_index() == 0) {
            write_boundary(arguments, groups, share.items, last_head);
            store_converted(arguments.count_out, 0, groups);
        }
    }

private:
    static JITPRIM_DEVICE void write_inverse(const Arguments& arguments, WindowNumbers& next_entries, u64 position,
                                             u64 group) {
        const GroupByLaunch& launch = arguments.launch;
        if (launch.entries == nullptr)
            store_converted(arguments.inverse_out, position, group);
        else
            launch.entries[atomic_add(next_entries.of + (position >> launch.window_bits), 1U)] = {
                static_cast<u32>(position), static_cast<u32>(group)};
    }

    // The start of a group is also the end of the one before it.
    static JITPRIM_DEVICE void write_boundary(const Arguments& arguments, u64 group, u64 item, u64 head_before) {
        store_converted(arguments.offsets_out, group, item);
        if (group != 0)
            store_converted(arguments.counts_out, group - 1, item - head_before);
    }
};

template <class Arguments, class Policy>
struct WriteInverse : Kernel<BlockShape<group_by_warps, 4>, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        constexpr u32 threads = group_by_warps * warp_lanes;
        wait_for_previous_kernel();
        const u64 items = arguments.count.of(arguments.launch.items);
        const u64 first = u64{block_index()} * inverse_entries_per_thread * threads + thread_index();
        if (first >= items)
            return;
        InverseEntry entries[inverse_entries_per_thread];
#pragma unroll
        for (u32 one = 0; one < inverse_entries_per_thread; ++one)
            entries[one] = arguments.launch.entries[smaller(first + one * threads, items - 1)];
#pragma unroll
        for (u32 one = 0; one < inverse_entries_per_thread; ++one) {
            if (first + one * threads < items)
                store_converted(arguments.inverse_out, entries[one].position, entries[one].group);
        }
    }
};

} // namespace jitprim

#endif
