// Algorithms that map each item with the total of its segment. Segmented transform and softmax are built this way.
//
// 1. A block takes a tile of segment_tiles.cuh. It maps the whole segments in it, and folds its parts of cut ones.
// 2. The parts of each segment that was cut are joined.
// 3. Those parts are read again, and mapped. A segment that would fill much of a tile is not cut, and this step takes
//    it whole.
//
// An algorithm is a struct of steps:
// - `no_total()` and `append(total, has_total, items, from, to)` fold a vector's items, and `join` two totals.
// - `apply(item, finish(total))` gives an item's result.
// - `map_run(items, run, for_each_part)` gives the results of a thread's run, with a RunTotals of the type `Slot`.
//   After a fold, for_each_part(visit) calls visit(head, total) for each part whose `Total` the thread must fill in.
#ifndef JITPRIM_GRID_SEGMENT_MAP_CUH
#define JITPRIM_GRID_SEGMENT_MAP_CUH

#include "../block/span_fold.cuh"
#include "../grid/cut_parts.cuh"

namespace jitprim {

template <class Steps, class Arguments, class Policy>
struct MapTiles : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        Shared& shared = *dynamic_shared<Shared>();
        shared.heads.clear_run(thread_index());
        wait_for_previous_kernel();
        admit_next_kernel();
        const SegmentTiles<Arguments, Policy> tiles(arguments);
        const SegmentTile tile = tiles.tile(block_index());
        if (tiles.is_past_counts(block_index(), tile))
            return;
        const u32 warp = warp_index();
        auto& part = shared.parts[warp];
        const Team<warp_items> lanes{lane_index(), warp_lanes};
        const Span own_items = span_of(tile).part(warp * warp_items, warp_items);
        start_span_load(part.items, arguments.source.items(), own_items, lanes);
        if (thread_index() == threads - 1) {
            tiles.prefetch_later_tile(block_index(), [&](const SegmentTile& later) {
                prefetch_items(arguments.source.items(), later.origin + later.begin, later.end - later.begin);
            });
            start_map(arguments, tiles);
        }
        tiles.for_each_gap(block_index(), tile, [&](u64 first, u32 count) {
#pragma unroll 1
            for (u32 item = thread_index(); item < count; item += threads)
                arguments.results.store(first + item, Result{});
        });

        // A tile that lies inside one segment has only a total to give.
        Steps steps(arguments);
        if (tile.segments == 0) {
            finish_copies_to_shared();
            sync_warp();
            if (tile.begin != tile.end)
                give_total(arguments, steps, tile, fold_span(steps, part.items, own_items, lanes, shared.warp_totals));
            return;
        }

        sync_block();
        mark_heads<threads>(shared.heads, tiles, tile);
        finish_copies_to_shared();
        sync_block();
        const auto items = read_slots<run_length>(part.items + lane_index() * run_length);
        const RunTotals<Slot, run_length, warp_lanes, RunJoiner<Slot, warps>> totals{
            shared.joiner, part.slots + lane_index(),
            bits_of_run<run_length>(tile, thread_index(), shared.heads.of_run(thread_index())),
            warp * warp_items <= tile.end};
        sync_warp();
        const auto results = steps.map_run(
            items, totals, ForEachPart<Total, run_length>{arguments.map, tile, thread_index(), block_index()});
        sync_warp();
        if (!totals.is_busy)
            return;
        store_aligned(part.results + lane_index() * run_length, results);
        sync_warp();
        store_span(part.results, arguments.results, own_span_of(tile).part(warp * warp_items, warp_items), lanes,
                   Unchanged{});
    }

private:
    using Item = typename Steps::Item;
    using Slot = typename Steps::Slot;
    using Total = typename Steps::Total;
    using Result = typename Steps::Result;
    static constexpr u32 warps = Policy::warps_per_block;
    static constexpr u32 threads = warps * warp_lanes;
    static constexpr u32 run_length = Policy::items_per_lane;
    static constexpr u32 warp_items = run_length * warp_lanes;

    struct Shared {
        // A warp's items, slots and results use this memory one after another.
        union alignas(cache_line_bytes) {
            Item items[warp_items];
            Slot slots[warp_items];
            Result results[warp_items];
        } parts[warps];
        HeadMarks<run_length, threads> heads;
        RunJoiner<Slot, warps> joiner;
        Total warp_totals[warps];
    };
    static_assert(sizeof(Shared) <= Policy::shared_bytes && sizeof(Total) == Policy::total_bytes,
                  "the host sizes the shared memory and the scratch by these");

    static JITPRIM_DEVICE void give_total(const Arguments& arguments, Steps& steps, const SegmentTile& tile,
                                          const Total& of_warp) {
        Shared& shared = *dynamic_shared<Shared>();
        const u32 warp = warp_index();
        if (lane_index() == 0)
            shared.warp_totals[warp] = of_warp;
        sync_block();
        if (warp != 0)
            return;
        const Total total = join_few(steps, shared.warp_totals, (tile.end + warp_items - 1) / warp_items);
        if (lane_index() == 0)
            give_inner_total(arguments.map, tile, block_index(), total);
    }
};

// The blocks take turns over the parts that the tiles left unmapped.
template <class Steps, class Arguments, class Policy>
struct MapParts : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        using Item = typename Steps::Item;
        using Total = typename Steps::Total;
        const SegmentMapLaunch& map = arguments.map;
        const Team<> block{thread_index(), Policy::warps_per_block * warp_lanes};
        Item* const slots = dynamic_shared<Item>();
        Steps steps(arguments);
        wait_for_previous_kernel();

        // The parts that were read last may still be in the cache, so they go first.
        const u32 count = *map.part_count;
        LeftPart next = map.parts[count - smaller(block_index() + 1, count)];
#pragma unroll 1
        for (u32 done = block_index(); done < count; done += block_count()) {
            const LeftPart part = next;
            const Span span = Span::of(part.first, part.count, arguments.launch.phase, Policy::line_items);
            start_span_load(slots, arguments.source.items(), span, block);
            next = map.parts[count - smaller(done + block_count() + 1, count)];
            Total total = static_cast<const Total*>(map.totals_before)[part.first_cut];
            finish_copies_to_shared();
            sync_block();
            if (!SegmentTiles<Arguments, Policy>::has_one_size && part.first_cut == 0)
                total = fold_span(steps, slots, span, block, block_shared<Total[Policy::warps_per_block]>());
            const auto finished = steps.finish(total);
            store_span(slots, arguments.results, span, block,
                       [&](const Item& item) { return steps.apply(item, finished); });
            sync_block();
        }
    }
};

} // namespace jitprim

#endif
