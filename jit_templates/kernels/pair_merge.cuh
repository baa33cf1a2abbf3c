// One tile of a pass that merges runs in pairs: which keys it takes from each run, and how a block merges them.
#ifndef JITPRIM_KERNELS_PAIR_MERGE_CUH
#define JITPRIM_KERNELS_PAIR_MERGE_CUH

#include "../kernels/sort_transfer.cuh"

namespace jitprim {

// A tile's first `left_count` slots come from `left` on, and each other slot from `right` plus its number.
struct MergeSources {
    u64 left;
    u64 right;
    u32 left_count;
    u32 count;

    JITPRIM_DEVICE u64 index(u32 slot) const { return (slot < left_count ? left : right) + slot; }
};

// The two runs that a tile is a part of in one pass.
struct RunPair {
    u64 begin;
    u64 left_count;
    u64 right_count;
    u64 taken;  // how many of their keys the earlier tiles take
    u64 spread; // about the square root of a run's length

    template <u32 first_run>
    static JITPRIM_DEVICE RunPair of(const SortTile& tile, u32 pass) {
        const u64 run = u64{first_run} << pass;
        const u64 offset = (tile.offset / first_run >> (pass + 1)) * 2 * run;
        const u64 left_count = smaller(run, tile.segment_length - offset);
        return {tile.segment_begin + offset, left_count, smaller(run, tile.segment_length - offset - left_count),
                tile.offset - offset, u64{1} << (32 - count_leading_zeros(first_run) + pass) / 2};
    }

    // The splits say how many keys of the left run go before the tile, and before the next one. The clamping matters
    // only if the comparison is not a valid order, or if segments overlap.
    JITPRIM_DEVICE MergeSources sources_between(u64 split, u64 next_split, u32 count) const {
        const auto from_left = static_cast<u32>(smaller<u64>(larger(next_split, split) - split, count));
        return {begin + split, begin + left_count + taken - split - from_left, from_left, count};
    }
};

// `passes_left` includes the present pass, and so says which side holds the keys.
template <class Arguments, class Policy, u32 threads>
class PairMerge {
public:
    // How many of the first `taken` keys of the merged pair come from its left run.
    template <class Less>
    static JITPRIM_DEVICE u64 find_split(const MergeSortLaunch& launch, u32 passes_left, const RunPair& pair, u64 taken,
                                         Less& less) {
        const auto* const keys = static_cast<const Key*>(launch.sides[passes_left % 2].keys);
        MergeSplit<typename Arguments::Key, u64, Key> split(keys + pair.begin, pair.left_count, pair.right_count,
                                                            taken);
        // Random keys come evenly from both runs, give or take a square root. Guessing that range first halves the
        // trips to memory.
        split.try_guess(taken / 2 - pair.spread, less);
        split.try_guess(taken / 2 + pair.spread, less);
        return split.find(less);
    }

    // The whole block calls this. It writes the merged tile to the other side, from item `first` on.
    template <class Check, class Less>
    static JITPRIM_DEVICE void merge(const Arguments& arguments, u32 passes_left, const MergeSources& sources,
                                     u64 first, Less& less) {
        const u32 side = passes_left % 2;
        const auto* const keys = static_cast<const Key*>(arguments.launch.sides[side].keys);
        const auto* const values =
            static_cast<const typename Arguments::StoredValue*>(arguments.launch.sides[side].values);
        const Transfer transfer(arguments.launch);
        load_keys(transfer, sources, keys);
        Check check;
        sync_block();
        transfer.tile.template merge<false>(0, sources.left_count, sources.count, true, less, check);
        if (check.sync_and_find_loss())
            transfer.reload_unsorted(sources.count, [&](u32 slot) { return keys[sources.index(slot)]; });
        transfer.store(arguments, 1 - side, passes_left == 1, ConsecutiveSlots(first, sources.count),
                       [&](u32 slot) { return values[sources.index(slot)]; });
    }

private:
    using Key = typename Arguments::StoredKey;
    using Transfer = SortTransfer<Arguments, Policy, threads>;

    static JITPRIM_DEVICE void load_keys(const Transfer& transfer, const MergeSources& sources, const Key* keys) {
        if (sources.count == threads * Policy::items_per_lane) {
            const ConsecutiveSlots lefts(sources.left, sources.left_count);
            const auto* const own_left = computed_once(keys + lefts.own_index);
            const auto* const own_right = computed_once(keys + sources.right + thread_index());
            transfer.load(AllSlots{}, [&](u32 step) { return (lefts.is_used(step) ? own_left : own_right)[step]; });
            return;
        }
#pragma unroll(unroll_for <Key, 4>)
        for (u32 slot = thread_index(); slot < sources.count; slot += threads)
            transfer.tile.keys[slot] = convert<typename Arguments::Key>(keys[sources.index(slot)]);
    }
};

} // namespace jitprim

#endif
