// All merge passes of a segmented sort, in one launch. Only the device knows how many the longest segment needs, and
// most sorts need none.
//
// The listed tiles are dealt out into hands, and a block takes one hand of one pass at a time, by a ticket. It first
// waits until the pass before is complete. All tickets of that pass belong to blocks that are already running, so the
// kernel cannot hang, however few of its blocks the GPU runs at once.
#ifndef JITPRIM_KERNELS_SEGMENT_MERGES_CUH
#define JITPRIM_KERNELS_SEGMENT_MERGES_CUH

#include "../kernels/merge_sort.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct MergeSegments : MergeSortKernel<Arguments, Policy> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const MergeSortLaunch& launch = arguments.launch;
        auto less = arguments.less.instance();
        wait_for_previous_kernel();
        if (launch.census->passes == 0)
            return;
#pragma unroll 1
        while (take_hand(arguments, less)) {
#pragma unroll 1
            for (u32 number = 0; number < most_jobs && jobs(launch)[number].passes_left != no_tile; ++number) {
                if (const Job job = jobs(launch)[number]; job.passes_left != 0) {
                    Merge::template merge<NoOrderCheck>(
                        arguments, job.passes_left, {job.left, job.right, job.left_count, job.count}, job.first, less);
                    sync_block();
                }
            }
            sync_block();
            if (thread_index() == 0) {
                fence_device();
                atomic_add(&launch.census->hands_done, u64{1});
            }
        }
    }

private:
    using Base = MergeSortKernel<Arguments, Policy>;
    using Merge = PairMerge<Arguments, Policy, Base::threads>;

    // What a pass does with one tile. `passes_left` is 0 if the tile's segment is already sorted.
    struct alignas(vector_bytes) Job {
        u64 left;
        u64 right;
        u64 first;
        u16 left_count;
        u16 count;
        u32 passes_left;
    };
    static constexpr u32 no_tile = ~0U;
    // Two threads prepare a job, and search for the splits at the two ends of its tile.
    static constexpr u32 most_jobs = Base::threads / 2;
    static_assert(sizeof(Job) == 2 * sizeof(SlotOwner), "the host sizes the shared memory by this");

    // The jobs lie behind the MergeTile.
    static JITPRIM_DEVICE Job* jobs(const MergeSortLaunch& launch) {
        return reinterpret_cast<Job*>(dynamic_shared<u8>() + launch.table_offset);
    }

    // Fills in the jobs, or returns false if no pass is left.
    template <class Less>
    static JITPRIM_DEVICE bool take_hand(const Arguments& arguments, Less& less) {
        const MergeSortLaunch& launch = arguments.launch;
        SortCensus& census = *launch.census;
        const u64 tiles = smaller(census.tiles, launch.most_tiles);
        const auto rounds = static_cast<u32>(divide_up(tiles, most_jobs) + block_count() - 1) / block_count();
        const auto hands = static_cast<u32>(smaller<u64>(tiles, rounds * block_count()));
        u32& shared_ticket = jobs(launch)[0].passes_left;
        if (thread_index() == 0) {
            shared_ticket = atomic_add(&census.tickets, 1U);
            const u32 own_pass = shared_ticket / hands;
            while (own_pass < census.passes && load_relaxed(&census.hands_done) < own_pass * hands)
                pause();
            fence_device();
        }
        sync_block();
        const u32 ticket = shared_ticket;
        const u32 pass = ticket / hands;
        if (pass >= census.passes)
            return false;
        sync_block();

        // The tiles of a hand lie far apart, since a long segment's tiles are consecutive in the list.
        const u64 number = ticket % hands + u64{thread_index() / 2} * hands;
        const SortTile tile = launch.tiles[smaller(number, tiles - 1)];
        const u32 passes = Base::passes_of(tile, launch);
        const u32 passes_left = passes - smaller(pass, passes);
        const RunPair pair = RunPair::of<Base::first_run>(tile, pass);
        const u32 count = Base::count_of(tile);
        u64 split = 0;
        if (number < tiles && passes_left != 0)
            split = Merge::find_split(launch, passes_left, pair, pair.taken + thread_index() % 2 * count, less);
        const MergeSources sources = pair.sources_between(split, shuffle_down(split, 1), count);
        if (thread_index() % 2 == 0) {
            jobs(launch)[thread_index() / 2] = {sources.left,
                                                sources.right,
                                                tile.segment_begin + tile.offset,
                                                static_cast<u16>(sources.left_count),
                                                static_cast<u16>(count),
                                                number < tiles ? passes_left : no_tile};
        }
        sync_block();
        return true;
    }
};

} // namespace jitprim

#endif
