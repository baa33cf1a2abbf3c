// Merge sort. Blocks sort the first runs, and each pass then doubles the runs: one kernel finds where the tiles split
// them, and another merges the tiles. A segmented sort uses the first of these kernels too, on its list of tiles.
//
// If the comparison turns out not to be a valid order, a tile or a pass moves its keys as they are, so that none is
// lost.
#ifndef JITPRIM_KERNELS_MERGE_SORT_CUH
#define JITPRIM_KERNELS_MERGE_SORT_CUH

#include "../core/kernel.cuh"
#include "../core/source.cuh"
#include "../kernels/pair_merge.cuh"
#include "../warp/shuffle.cuh"

namespace jitprim {

template <class Arguments, class Policy, class Block = Policy>
struct MergeSortKernel : Kernel<Block, Arguments> {
    using Key = typename Arguments::StoredKey;
    using Value = typename Arguments::StoredValue;
    static constexpr u32 threads = Block::warps_per_block * warp_lanes;
    static constexpr u32 tile_items =
        merge_tile_items(Block::warps_per_block, Policy::warps_per_block, Policy::items_per_lane, Policy::merges_four);
    static constexpr u32 first_run =
        merge_tile_items(Policy::first_run_warps, Policy::warps_per_block, Policy::items_per_lane, Policy::merges_four);
    using Transfer = SortTransfer<Arguments, Policy, threads>;
    using Check = Choose<Policy::checks_order != 0, OrderCheck<threads>, NoOrderCheck>;

    static JITPRIM_DEVICE u32 passes_of(const SortTile& tile, const MergeSortLaunch& launch) {
        return Policy::is_segmented ? merge_passes(tile.segment_length, first_run, launch.first_side) : launch.passes;
    }

    static JITPRIM_DEVICE u32 count_of(const SortTile& tile) {
        return static_cast<u32>(smaller<u64>(tile.segment_length - tile.offset, tile_items));
    }

    // Calls visit(number, tile), unless that tile lies past the keys. Only for a sort of one segment.
    template <class Visit>
    static JITPRIM_DEVICE void take_tile(const Arguments& arguments, u64 number, Visit visit) {
        wait_for_previous_kernel();
        admit_next_kernel();
        if (const u64 items = arguments.count.of(arguments.launch.items); number * tile_items < items)
            visit(number, SortTile{0, items, number * tile_items});
    }

    // Calls visit(tile) for each tile of this block. Of a list of tiles, a block may get several.
    template <class Visit>
    static JITPRIM_DEVICE void for_each_tile(const Arguments& arguments, Visit visit) {
        if constexpr (Policy::is_segmented) {
            const MergeSortLaunch& launch = arguments.launch;
            wait_for_previous_kernel();
            admit_next_kernel();
            const u64 tiles = smaller(launch.census->tiles, launch.most_tiles);
#pragma unroll 1
            for (u64 number = block_index(); number < tiles; number += block_count()) {
                visit(SortTile{launch.tiles[number]});
                sync_block(); // before the shared memory is used again
            }
        } else {
            take_tile(arguments, block_index(), [&](u64 /*number*/, const SortTile& tile) { visit(tile); });
        }
    }

    // Each pass starts at the end that the kernel before it wrote last, which is still in the cache.
    static JITPRIM_DEVICE u32 first_tile_of(u32 block, const MergeSortLaunch& launch) {
        return launch.pass % 2 == 0 ? block_count() - 1 - block : block;
    }

    // The searches for splits spend their time waiting for memory, so they are spread over as many multiprocessors as
    // there are blocks.
    static JITPRIM_DEVICE u64 first_split_of_warp() {
        return (u64{warp_index()} * block_count() + block_index()) *
               splits_per_warp(Policy::checks_order, Policy::merges_four);
    }
};

template <class Policy>
using FirstRunBlock = BlockShape<Policy::first_run_warps, Policy::first_run_blocks>;

template <class Arguments, class Policy>
struct SortFirstRuns : MergeSortKernel<Arguments, Policy, FirstRunBlock<Policy>> {
    using Base = MergeSortKernel<Arguments, Policy, FirstRunBlock<Policy>>;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const MergeSortLaunch& launch = arguments.launch;
        auto less = arguments.less.instance();
        const typename Base::Transfer transfer(launch);
        Base::for_each_tile(arguments, [&](const SortTile& tile) {
            const u64 first = tile.segment_begin + tile.offset;
            const u32 count = Base::count_of(tile);
            const ConsecutiveSlots slots(first, count);
            transfer.load(slots, [&](u32 step) { return arguments.keys.at(slots.index(step)); });
            if (Policy::checks_order && first + thread_index() == 0)
                *launch.unmerged_pass = 0;
            typename Base::Check check;
            sync_block();
            transfer.tile.sort(0, count, less, check);
            if (check.sync_and_find_loss())
                transfer.reload_unsorted(count, [&](u32 slot) { return arguments.keys.at(first + slot); });
            const u32 passes = Base::passes_of(tile, launch);
            const u64 first_value = Policy::restarts_values != 0 ? tile.offset : first;
            transfer.store(arguments, passes % 2, passes == 0, slots,
                           [&](u32 slot) { return arguments.values.at(first_value + slot); });
        });
    }
};

template <class Arguments, class Policy>
struct SplitRuns : MergeSortKernel<Arguments, Policy> {
    using Base = MergeSortKernel<Arguments, Policy>;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const MergeSortLaunch& launch = arguments.launch;
        auto less = arguments.less.instance();
        u64 found = 0;
        bool continues_pair = false;
        Base::take_tile(arguments, Base::first_split_of_warp() + lane_index(), [&](u64 number, const SortTile& tile) {
            const RunPair pair = RunPair::of<Base::first_run>(tile, launch.pass);
            found = PairMerge<Arguments, Policy, Base::threads>::find_split(launch, launch.passes - launch.pass, pair,
                                                                            pair.taken, less);
            continues_pair = pair.taken != 0;
            if (lane_index() < splits_per_warp(Policy::checks_order, false))
                launch.splits[number] = found;
        });
        if constexpr (Policy::checks_order != 0) {
            // The tile before this one would take this many keys from the left run.
            const u64 from_left = found - shuffle_up(found, 1);
            if (continues_pair && from_left > Base::tile_items)
                *launch.unmerged_pass = launch.pass + 1;
        }
    }
};

template <class Arguments, class Policy>
struct MergeRuns : MergeSortKernel<Arguments, Policy> {
    using Base = MergeSortKernel<Arguments, Policy>;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const MergeSortLaunch& launch = arguments.launch;
        auto less = arguments.less.instance();
        Base::take_tile(arguments, Base::first_tile_of(block_index(), launch), [&](u64 number, const SortTile& tile) {
            const u32 passes_left = launch.passes - launch.pass;
            MergeSources sources = sources_of(launch, number, tile);
            if (Policy::checks_order && *launch.unmerged_pass == launch.pass + 1)
                sources = {0, tile.offset, 0, sources.count};
            prefetch_later_tile(launch, tile.segment_length,
                                static_cast<const typename Base::Key*>(launch.sides[passes_left % 2].keys));
            PairMerge<Arguments, Policy, Base::threads>::template merge<typename Base::Check>(
                arguments, passes_left, sources, tile.offset, less);
        });
    }

private:
    static JITPRIM_DEVICE MergeSources sources_of(const MergeSortLaunch& launch, u64 number, const SortTile& tile) {
        const RunPair pair = RunPair::of<Base::first_run>(tile, launch.pass);
        const u32 count = Base::count_of(tile);
        const bool ends_pair = pair.taken + count == pair.left_count + pair.right_count;
        return pair.sources_between(launch.splits[number], ends_pair ? pair.left_count : launch.splits[number + 1],
                                    count);
    }

    // One warp asks for the keys of a block that starts later, which then waits for the cache and not for memory.
    static JITPRIM_DEVICE void prefetch_later_tile(const MergeSortLaunch& launch, u64 items,
                                                   const typename Base::Key* keys) {
        const u32 block = block_index() + launch.tiles_ahead;
        if (thread_index() >= warp_lanes || block >= block_count())
            return;
        const u64 number = Base::first_tile_of(block, launch);
        if (number * Base::tile_items >= items)
            return;
        const MergeSources sources = sources_of(launch, number, SortTile{0, items, number * Base::tile_items});
        constexpr u32 line_items = larger<u32>(cache_line_bytes / sizeof(*keys), 1);
#pragma unroll 1
        for (u32 slot = lane_index() * line_items; slot < sources.count; slot += warp_lanes * line_items)
            prefetch_line(reinterpret_cast<u64>(keys + sources.index(slot)));
    }
};

// Copies the result to outputs that cannot be read back, and so cannot serve as a SortSide.
template <class Arguments, class Policy>
struct DeliverSorted : MergeSortKernel<Arguments, Policy> {
    using Base = MergeSortKernel<Arguments, Policy>;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const SortSide& side = arguments.launch.sides[0];
        Base::for_each_tile(arguments, [&](const SortTile& tile) {
#pragma unroll 1
            for (u64 item = tile.offset + thread_index(); item < tile.offset + Base::count_of(tile);
                 item += Base::threads) {
                store_converted(arguments.keys_out, item, static_cast<const typename Base::Key*>(side.keys)[item]);
                if (side.values != nullptr)
                    store_converted(arguments.values_out, item,
                                    static_cast<const typename Base::Value*>(side.values)[item]);
            }
        });
    }
};

} // namespace jitprim

#endif
