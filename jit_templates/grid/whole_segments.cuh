// The kernel of segment_map.cuh for segments of one size that fit in shared memory. A team of threads holds a segment.
// From sm_90 on, the blocks of a cluster can share a longer one, and trade their totals through shared memory.
#ifndef JITPRIM_GRID_WHOLE_SEGMENTS_CUH
#define JITPRIM_GRID_WHOLE_SEGMENTS_CUH

#include "../block/span_fold.cuh"
#include "../core/kernel.cuh"
#include "../grid/segment_map_launch.cuh"

namespace jitprim {

template <class Steps, class Arguments, class Policy>
struct MapWholeSegments : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const SegmentMapLaunch& map = arguments.map;
        const u32 team_bits = count_trailing_zeros(map.team_threads);
        const Team<> team{thread_index() & (map.team_threads - 1), map.team_threads};
        const u32 own_team = thread_index() >> team_bits;
        const bool has_cluster = map.cluster_blocks > 1;
        const u32 cluster = has_cluster ? block_index() / map.cluster_blocks : block_index();
        const u32 rank = block_index() - cluster * map.cluster_blocks;
        const u64 first_segment = u64{cluster} * (warps * warp_lanes >> team_bits);
        const u64 segments = arguments.segment_count.of(arguments.launch.segments);
        if (first_segment >= segments)
            return;

        // Load the team's items.
        const auto size = static_cast<u32>(arguments.segments.size);
        const u32 skipped = rank * map.block_items;
        const u32 count = first_segment + own_team < segments ? smaller(size - skipped, map.block_items) : 0;
        const Span span =
            Span::of((first_segment + own_team) * size + skipped, count, arguments.launch.phase, map.line_items);
        Item* const slots = dynamic_shared<Item>() + own_team * map.team_slots;
        start_span_load(slots, arguments.source.items(), span, team);
        Shared& shared = block_shared<Shared>();
        if (has_cluster) {
            if (thread_index() == 0)
                init_barrier_for_words(shared.received, map.cluster_blocks * total_words);
            sync_warp();
            arrive_at_cluster();
        }
        finish_copies_to_shared();
        if (team.threads > warp_lanes)
            sync_block();
        else
            sync_warp();

        // Fold them, and join the totals of the cluster's blocks.
        Steps steps(arguments);
        Total total = fold_span(steps, slots, span, team, shared.warp_totals);
        if (has_cluster)
            total = join_blocks(steps, shared, total, rank, map.cluster_blocks);

        if (count == 0)
            return;
        const auto finished = steps.finish(total);
        store_span(slots, arguments.results, span, team, [&](const Item& item) { return steps.apply(item, finished); });
    }

private:
    using Item = typename Steps::Item;
    using Total = typename Steps::Total;
    static constexpr u32 warps = Policy::warps_per_block;
    static constexpr u32 total_words = (sizeof(Total) + 3) / 4;

    struct Shared {
        Total warp_totals[warps];
        Vector<u32, total_words> block_totals[most_cluster_blocks];
        Barrier received;
    };

    // Each block sends its total to all blocks of the cluster. No block can exit before it has received all totals, so
    // nothing is sent to a block that has exited.
    static JITPRIM_DEVICE Total join_blocks(Steps& steps, Shared& shared, const Total& own, u32 rank, u32 blocks) {
        wait_for_cluster();
        if (thread_index() < blocks) {
            u32 words[total_words]{};
            copy_bytes(words, own);
#pragma unroll
            for (u32 word = 0; word < total_words; ++word)
                send_to_block(thread_index(), &shared.block_totals[rank].items[word], words[word], shared.received);
        }
        wait_for_phase(shared.received, 0);
        return join_lanes(steps, from_bytes<Total>(shared.block_totals[lane_index() < blocks ? lane_index() : 0]),
                          blocks);
    }
};

} // namespace jitprim

#endif
