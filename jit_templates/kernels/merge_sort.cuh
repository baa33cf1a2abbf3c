// Merge sort of one segment or of a list of them. Blocks sort the first runs, and each pass then doubles the runs: one
// kernel finds where the tiles split them, and another merges the tiles.
//
// If the comparison turns out not to be a valid order, a tile or a pass moves its keys as they are, so that none is
// lost.
#ifndef JITPRIM_KERNELS_MERGE_SORT_CUH
#define JITPRIM_KERNELS_MERGE_SORT_CUH

#include "../core/kernel.cuh"
#include "../core/source.cuh"
#include "../kernels/sort_transfer.cuh"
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

    // Calls visit(number, place) for tile `first`. In a list of segments, it goes on with every `step`-th tile after
    // that.
    template <class Visit>
    static JITPRIM_DEVICE void for_each_tile(const Arguments& arguments, u64 first, u64 step, Visit visit) {
        const MergeSortLaunch& launch = arguments.launch;
        wait_for_previous_kernel();
        admit_next_kernel();
        if constexpr (Policy::is_segmented) {
            const u64 tiles = launch.census->needs_pass[launch.pass] == 0 ? 0 : launch.census->tiles;
#pragma unroll 1
            for (u64 number = first; number < smaller(tiles, launch.most_tiles); number += step)
                visit(number, SortTile{launch.tiles[number]});
        } else if (const u64 items = arguments.count.of(launch.items); first * tile_items < items) {
            visit(first, SortTile{0, items, first * tile_items});
        }
    }

    // Each pass starts at the end that the kernel before it wrote last, which is still in the cache.
    static JITPRIM_DEVICE u32 first_tile_of(u32 block, const MergeSortLaunch& launch) {
        return launch.pass % 2 == 0 ? block_count() - 1 - block : block;
    }

    // The searches for splits spend their time waiting for memory, so they are spread over as many multiprocessors as
    // there are blocks.
    static JITPRIM_DEVICE u64 split_number() {
        return (u64{thread_index() / warp_lanes} * block_count() + block_index()) *
                   splits_per_warp(Policy::checks_order) +
               lane_index();
    }

    // A block that goes on to another tile must be done with its shared memory.
    static JITPRIM_DEVICE void finish_tile() {
        if constexpr (Policy::is_segmented)
            sync_block();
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
        Base::for_each_tile(arguments, block_index(), block_count(), [&](u64 /*number*/, const SortTile& tile) {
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
            Base::finish_tile();
        });
    }
};

// The two runs that a tile is a part of in one pass.
struct RunPair {
    u64 begin;
    u64 left_count;
    u64 right_count;
    u64 taken; // how many of their keys the earlier tiles take

    template <u32 first_run>
    static JITPRIM_DEVICE RunPair of(const SortTile& tile, u32 pass) {
        const u64 run = u64{first_run} << pass;
        const u64 offset = (tile.offset / first_run >> (pass + 1)) * 2 * run;
        const u64 left_count = smaller(run, tile.segment_length - offset);
        return {tile.segment_begin + offset, left_count, smaller(run, tile.segment_length - offset - left_count),
                tile.offset - offset};
    }
};

template <class Arguments, class Policy>
struct SplitRuns : MergeSortKernel<Arguments, Policy> {
    using Base = MergeSortKernel<Arguments, Policy>;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const MergeSortLaunch& launch = arguments.launch;
        auto less = arguments.less.instance();
        constexpr u32 per_warp = splits_per_warp(Policy::checks_order);
        const u64 thread = Base::split_number();
        u64 found = 0;
        bool continues_pair = false;
        Base::for_each_tile(
            arguments, thread, u64{block_count()} * Base::threads, [&](u64 number, const SortTile& tile) {
                const u32 passes = Base::passes_of(tile, launch);
                if (launch.pass >= passes)
                    return;
                const auto* const keys =
                    static_cast<const typename Base::Key*>(launch.sides[(passes - launch.pass) % 2].keys);
                const RunPair pair = RunPair::of<Base::first_run>(tile, launch.pass);
                MergeSplit<typename Arguments::Key, u64, typename Base::Key> split(keys + pair.begin, pair.left_count,
                                                                                   pair.right_count, pair.taken);
                // Random keys come evenly from both runs, give or take a square root. Guessing that range first halves
                // the trips to memory.
                const u64 spread = u64{1} << (32 - count_leading_zeros(Base::first_run) + launch.pass) / 2;
                split.try_guess(pair.taken / 2 - spread, less);
                split.try_guess(pair.taken / 2 + spread, less);
                found = split.find(less);
                continues_pair = pair.taken != 0;
                if (lane_index() < per_warp)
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
        const u32 first = Base::first_tile_of(block_index(), launch);
        Base::for_each_tile(arguments, first, block_count(), [&](u64 number, const SortTile& tile) {
            if (const u32 passes = Base::passes_of(tile, launch); launch.pass < passes)
                merge_tile(arguments, number, tile, passes - launch.pass, less);
        });
    }

private:
    // A tile's first `left_count` slots come from `left` on, and each other slot from `right` plus its number.
    struct Sources {
        u64 left;
        u64 right;
        u32 left_count;
        u32 count;

        JITPRIM_DEVICE u64 index(u32 slot) const { return (slot < left_count ? left : right) + slot; }
    };

    static JITPRIM_DEVICE Sources sources_of(const MergeSortLaunch& launch, u64 number, const SortTile& tile) {
        const RunPair pair = RunPair::of<Base::first_run>(tile, launch.pass);
        const u32 count = Base::count_of(tile);
        const u64 split = launch.splits[number];
        const bool ends_pair = pair.taken + count == pair.left_count + pair.right_count;
        const u64 next_split = ends_pair ? pair.left_count : launch.splits[number + 1];
        // The clamping matters only if the comparison is not a valid order.
        const auto left_count = static_cast<u32>(smaller<u64>(larger(next_split, split) - split, count));
        return {pair.begin + split, pair.begin + pair.left_count + pair.taken - split - left_count, left_count, count};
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
        const Sources sources = sources_of(launch, number, SortTile{0, items, number * Base::tile_items});
        constexpr u32 line_items = larger<u32>(cache_line_bytes / sizeof(*keys), 1);
#pragma unroll 1
        for (u32 slot = lane_index() * line_items; slot < sources.count; slot += warp_lanes * line_items)
            prefetch_line(reinterpret_cast<u64>(keys + sources.index(slot)));
    }

    static JITPRIM_DEVICE void load_keys(const typename Base::Transfer& transfer, const Sources& sources,
                                         const typename Base::Key* keys) {
        if (sources.count == Base::tile_items) {
            const ConsecutiveSlots lefts(sources.left, sources.left_count);
            const auto* const own_left = computed_once(keys + lefts.own_index);
            const auto* const own_right = computed_once(keys + sources.right + thread_index());
            transfer.load(AllSlots{}, [&](u32 step) { return (lefts.is_used(step) ? own_left : own_right)[step]; });
            return;
        }
#pragma unroll(unroll_for <typename Base::Key, 4>)
        for (u32 slot = thread_index(); slot < sources.count; slot += Base::threads)
            transfer.tile.keys[slot] = convert<typename Arguments::Key>(keys[sources.index(slot)]);
    }

    template <class Less>
    static JITPRIM_DEVICE void merge_tile(const Arguments& arguments, u64 number, const SortTile& tile, u32 passes_left,
                                          Less& less) {
        const MergeSortLaunch& launch = arguments.launch;
        const u32 side = passes_left % 2;
        Sources sources = sources_of(launch, number, tile);
        if (Policy::checks_order && *launch.unmerged_pass == launch.pass + 1)
            sources = {0, tile.segment_begin + tile.offset, 0, sources.count};
        const auto* const keys = static_cast<const typename Base::Key*>(launch.sides[side].keys);
        const auto* const values = static_cast<const typename Base::Value*>(launch.sides[side].values);
        if constexpr (!Policy::is_segmented)
            prefetch_later_tile(launch, tile.segment_length, keys);

        const typename Base::Transfer transfer(launch);
        load_keys(transfer, sources, keys);
        typename Base::Check check;
        sync_block();
        transfer.tile.template merge<false>(0, sources.left_count, sources.count, true, less, check);
        if (check.sync_and_find_loss())
            transfer.reload_unsorted(sources.count, [&](u32 slot) { return keys[sources.index(slot)]; });
        transfer.store(arguments, 1 - side, passes_left == 1,
                       ConsecutiveSlots(tile.segment_begin + tile.offset, sources.count),
                       [&](u32 slot) { return values[sources.index(slot)]; });
        Base::finish_tile();
    }
};

// Copies the result to outputs that cannot be read back, and so cannot serve as a SortSide.
template <class Arguments, class Policy>
struct DeliverSorted : MergeSortKernel<Arguments, Policy> {
    using Base = MergeSortKernel<Arguments, Policy>;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const SortSide& side = arguments.launch.sides[0];
        Base::for_each_tile(arguments, block_index(), block_count(), [&](u64 /*number*/, const SortTile& tile) {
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
