// The passes of a merge sort that merge four runs at once, and so halve its trips through memory. A block merges its
// parts of the first two runs and of the last two in shared memory, and then merges the two results.
#ifndef JITPRIM_KERNELS_MERGE_FOUR_CUH
#define JITPRIM_KERNELS_MERGE_FOUR_CUH

#include "../kernels/merge_sort.cuh"

namespace jitprim {

// The four runs that a tile is a part of in one pass. The last ones may be short or empty.
struct FourRuns {
    u64 begin;
    u64 run_items;
    u64 items; // the items of all four runs
    u64 taken; // how many of those the earlier tiles take

    template <u32 first_run>
    static JITPRIM_DEVICE FourRuns of(const SortTile& tile, u32 pass) {
        const u64 run = u64{first_run} << 2 * pass;
        const u64 begin = (tile.offset / first_run >> (2 * pass + 2)) * 4 * run;
        return {begin, run, smaller(4 * run, tile.segment_length - begin), tile.offset - begin};
    }

    JITPRIM_DEVICE u64 begin_of(u32 run) const { return begin + smaller(run * run_items, items); }
};

// Finds where each tile begins in each of its runs. Four lanes take a tile, one for each run.
//
// Each lane reads the key that lies `step` keys ahead in its run. Take the least of those four keys. Its own run has
// `step` keys up to it, and each other run has at most `step - 1` before it. That makes at most `4 * step - 3` keys. If
// the earlier tiles still lack at least that many keys, all of these belong to them. The lane with the least key then
// moves its split one step on.
template <class Arguments, class Policy>
struct SplitFourRuns : MergeSortKernel<Arguments, Policy> {
    using Base = MergeSortKernel<Arguments, Policy>;
    using Key = typename Arguments::Key;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const MergeSortLaunch& launch = arguments.launch;
        auto less = arguments.less.instance();
        const auto* const keys =
            static_cast<const typename Base::Key*>(launch.sides[(launch.passes - launch.pass) % 2].keys);
        Base::take_tile(arguments, Base::first_split_of_warp(), [&](u64 first, SortTile tile) {
            const u64 offset = tile.offset + lane_index() / 4 * Base::tile_items;
            const bool is_real = offset < tile.segment_length;
            tile.offset = is_real ? offset : 0;
            const FourRuns runs = FourRuns::of<Base::first_run>(tile, launch.pass);
            Search search{runs.begin_of(lane_index() % 4), runs.begin_of(lane_index() % 4 + 1), runs.taken,
                          32 - count_leading_zeros(Base::first_run) + 2 * launch.pass};
#pragma unroll 1
            while (ballot(search.missing != 0) != 0)
                advance(keys, search, less);
            if (is_real)
                launch.splits[4 * first + lane_index()] = search.split;
        });
    }

private:
    struct Search {
        u64 split;
        u64 end;     // of the lane's run
        u64 missing; // how many more keys of the four runs belong to earlier tiles
        u32 step_bits;
    };

    // With random keys, one call halves the step. Steps are powers of two, so that neighbouring tiles read the same
    // keys, and find them in the cache.
    template <class Less>
    static JITPRIM_DEVICE void advance(const typename Base::Key* keys, Search& search, Less& less) {
        // Shrink the step until at least five steps of keys are missing. The rule above then allows two moves or more.
#pragma unroll 1
        while (search.step_bits != 0 && search.missing >> search.step_bits < 5)
            --search.step_bits;
        const u64 step = u64{1} << search.step_bits;
        // A lane reads two steps ahead, to wait for memory less often. A run that has ended gives keys that are never
        // used. No index wraps below 0, since the first run has at least one key.
        Key ahead[2] = {convert<Key>(keys[smaller(search.split + step, search.end) - 1]),
                        convert<Key>(keys[smaller(search.split + 2 * step, search.end) - 1])};

        // The loop below counts steps and not keys, so it needs no 64-bit arithmetic. `moves` is the number of steps
        // that the four lanes together may take under the rule above.
        const u64 left = search.end - search.split;
        const u32 own_steps = u32{left > 0} + u32{left > step} + u32{left > 2 * step};
        u32 moves = static_cast<u32>((search.missing + 3) >> search.step_bits) - 3;
        u32 taken = 0;
#pragma unroll 1
        while (ballot(moves != 0) != 0) {
            const bool is_least = lane_with_least(ahead[0], taken < own_steps, less) == lane_index() && moves != 0;
            taken += is_least;
            ahead[0] = is_least ? ahead[1] : ahead[0];
            const bool lacks_key = (ballot(taken == 2 && own_steps > 2) >> lane_index() / 4 * 4) % 16 != 0;
            moves = lacks_key || moves == 0 ? 0 : moves - 1;
        }
        u64 moved = smaller(taken * step, left);
        search.split += moved;
        moved += shuffle_xor(moved, 1);
        search.missing -= moved + shuffle_xor(moved, 2);
    }

    // Of the four lanes of a tile, the first that has the least key. It is no lane at all if none has a key.
    template <class Less>
    static JITPRIM_DEVICE u32 lane_with_least(Key key, bool has_key, Less& less) {
        constexpr u32 none = warp_lanes;
        u32 lane = has_key ? lane_index() : none;
#pragma unroll
        for (u32 distance = 1; distance < 4; distance *= 2) {
            const Key late_key = shuffle_down(key, distance);
            const u32 late_lane = shuffle_down(lane, distance);
            if (late_lane != none && (lane == none || convert<bool>(less(late_key, key)))) {
                key = late_key;
                lane = late_lane;
            }
        }
        return shuffle(lane, lane_index() / 4 * 4);
    }
};

template <class Arguments, class Policy>
struct MergeFourRuns : MergeSortKernel<Arguments, Policy> {
    using Base = MergeSortKernel<Arguments, Policy>;
    using Key = typename Base::Key;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const MergeSortLaunch& launch = arguments.launch;
        auto less = arguments.less.instance();
        Base::take_tile(arguments, Base::first_tile_of(block_index(), launch), [&](u64 number, const SortTile& tile) {
            const u32 side = (launch.passes - launch.pass) % 2;
            const auto* const keys = static_cast<const Key*>(launch.sides[side].keys);
            const auto* const values = static_cast<const typename Base::Value*>(launch.sides[side].values);
            const typename Base::Transfer transfer(launch);
            const Part own = part_of(launch, number, tile);
            const Layout layout = load(transfer, keys, own, Base::count_of(tile));
            if (thread_index() >= Base::threads - warp_lanes)
                prefetch_later_tile(launch, keys, tile.segment_length);
            finish_copies_to_shared();
            merge(transfer, layout, less);
            sync_block();
            transfer.store(arguments, 1 - side, false, ConsecutiveSlots(tile.offset, Base::count_of(tile)),
                           [&](u32 slot) { return values[layout.index_of(slot)]; });
        });
    }

private:
    static constexpr u32 items_per_lane = Policy::items_per_lane;

    // A tile's keys of one run.
    struct Part {
        u64 first;
        u32 count;
    };

    // The parts lie in this order in shared memory. The third begins at a thread's first slot.
    struct Layout {
        u32 begins[4];
        u32 ends[4];
        u64 shifts[4]; // added to a slot, this gives the key's index

        JITPRIM_DEVICE u64 index_of(u32 slot) const {
            return slot + (slot < begins[2] ? pick(slot < begins[1], shifts[0], shifts[1])
                                            : pick(slot < begins[3], shifts[2], shifts[3]));
        }
    };

    // Each lane gets the part of the run whose number is its own, modulo 4.
    static JITPRIM_DEVICE Part part_of(const MergeSortLaunch& launch, u64 number, const SortTile& tile) {
        const FourRuns runs = FourRuns::of<Base::first_run>(tile, launch.pass);
        const u32 run = lane_index() % 4;
        const bool is_last = runs.taken + Base::count_of(tile) == runs.items;
        const u64 first = launch.splits[4 * number + run];
        const u64 end = is_last ? runs.begin_of(run + 1) : launch.splits[4 * number + 4 + run];
        return {first, static_cast<u32>(smaller<u64>(larger(end, first) - first, Base::tile_items))};
    }

    static JITPRIM_DEVICE Layout load(const typename Base::Transfer& transfer, const Key* keys, const Part& own,
                                      u32 count) {
        Layout layout;
        u32 slot = 0;
#pragma unroll
        for (u32 run = 0; run < 4; ++run) {
            // The parts can add up to more than the tile only if the comparison is not a valid order.
            const Part part = shuffle(own, run);
            const u32 part_count = smaller(part.count, count);
            slot = run == 2 ? (slot + items_per_lane - 1) / items_per_lane * items_per_lane : slot;
            layout.begins[run] = slot;
            layout.shifts[run] = part.first - slot;
            Key* const to = reinterpret_cast<Key*>(transfer.tile.keys) + slot;
            const Key* const from = keys + part.first;
#pragma unroll 2
            for (u32 item = thread_index(); item < part_count; item += Base::threads)
                start_copy_to_shared(to + item, from + item);
            slot += part_count;
            count -= part_count;
            layout.ends[run] = slot;
        }
        if (transfer.tile.origins != nullptr) {
#pragma unroll 1
            for (u32 origin = thread_index(); origin < slot; origin += Base::threads)
                transfer.tile.origins[origin] = static_cast<u16>(origin);
        }
        return layout;
    }

    // One warp asks for the keys of a block that starts later, which then waits for the cache and not for memory.
    static JITPRIM_DEVICE void prefetch_later_tile(const MergeSortLaunch& launch, const Key* keys, u64 items) {
        const u32 block = block_index() + launch.tiles_ahead;
        const u64 number = Base::first_tile_of(block, launch);
        if (block >= block_count() || number * Base::tile_items >= items)
            return;
        const Part part = part_of(launch, number, SortTile{0, items, number * Base::tile_items});
        constexpr u32 line_items = cache_line_bytes / sizeof(Key);
#pragma unroll 1
        for (u32 item = lane_index() / 4 * line_items; item < part.count; item += warp_lanes / 4 * line_items)
            prefetch_line(reinterpret_cast<u64>(keys + part.first + item));
    }

    // Either step is left out if it has nothing to merge, as is common in keys that are almost in order.
    template <class Less>
    static JITPRIM_DEVICE void merge(const typename Base::Transfer& transfer, const Layout& layout, Less& less) {
        const u32 gap = layout.begins[2] - layout.ends[1];
        const bool merges_parts = layout.begins[1] != layout.ends[1] || layout.begins[3] != layout.ends[3];
        const bool merges_halves = layout.ends[1] != 0 && layout.begins[2] != layout.ends[3];
        const bool is_second = transfer.tile.own >= layout.begins[2];
        NoOrderCheck check;
#pragma unroll 1
        for (u32 step = merges_parts ? 0 : 1; step < (merges_halves ? 2 : 1); ++step) {
            const u32 begin = step == 0 && is_second ? layout.begins[2] : 0;
            const u32 middle = step == 1 ? layout.ends[1] : is_second ? layout.begins[3] : layout.begins[1];
            const u32 end = step == 1 ? layout.ends[3] - gap : is_second ? layout.ends[3] : layout.ends[1];
            sync_block();
            transfer.tile.template merge<true>(begin, middle, end, true, less, check, step * gap);
        }
    }
};

} // namespace jitprim

#endif
