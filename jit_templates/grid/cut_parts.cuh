// What the kernels of segment_map.cuh do with the segments that are cut, for single items and for rows alike.
#ifndef JITPRIM_GRID_CUT_PARTS_CUH
#define JITPRIM_GRID_CUT_PARTS_CUH

#include "../block/head_marks.cuh"
#include "../block/reduce.cuh"
#include "../block/run_totals.cuh"
#include "../grid/segment_map_launch.cuh"
#include "../grid/segment_tiles.cuh"
#include "../warp/range_reduce.cuh"

namespace jitprim {

// Makes a kernel of one of the frames, and the steps of an algorithm.
template <template <class, class, class> class Frame, template <class, class> class Steps>
struct WithSteps {
    template <class Arguments, class Policy>
    using Kernel = Frame<Steps<Arguments, Policy>, Arguments, Policy>;
};

// One thread of each block of the tiles calls this.
template <class Arguments, class Tiles>
JITPRIM_DEVICE void start_map(const Arguments& arguments, const Tiles& tiles) {
    if (block_index() != 0)
        return;
    tiles.report_cut_offsets();
    if (arguments.map.part_count != nullptr)
        *arguments.map.part_count = 0;
}

template <u32 threads, class Marks, class Tiles>
JITPRIM_DEVICE void mark_heads(Marks& heads, const Tiles& tiles, const SegmentTile& tile) {
    tiles.template for_each_segment<threads>(
        tile, tile.segments, [](u32 /*number*/) { return false; },
        [&](i64 /*begin*/, i64 end, bool /*nothing*/) {
            if (static_cast<u64>(end) < tile.end)
                heads.mark(static_cast<u32>(end));
        });
}

template <u32 run_length>
JITPRIM_DEVICE RunBits bits_of_run(const SegmentTile& tile, u32 run, u32 marks) {
    const u32 continued = run_positions<run_length>(run, tile.begin + 1, larger<u32>(tile.end, tile.begin + 1));
    return {marks | (continued ^ ((1U << run_length) - 1)), run_positions<run_length>(run, tile.begin, tile.end),
            run_positions<run_length>(run, tile.own_begin, tile.own_end)};
}

// Visits the parts of cut segments that end within a thread's run. `cut` is the tile's index among the totals.
template <class Total, u32 run_length>
struct ForEachPart {
    const SegmentMapLaunch& map;
    const SegmentTile& tile;
    u32 run;
    u64 cut;

    template <class Visit>
    JITPRIM_DEVICE void operator()(Visit visit) const {
        const u32 first = run * run_length;
        if (tile.first_cut != 0 && tile.own_begin - first < run_length)
            visit(tile.own_begin - first, static_cast<Total*>(map.totals_after)[cut]);
        if (tile.own_end != tile.end && tile.end - first < run_length)
            visit(tile.end - first, static_cast<Total*>(map.totals_before)[cut + 1]);
    }
};

// Gives the total of a tile in which no segment ends. `cut` is as above.
template <class Total>
JITPRIM_DEVICE void give_inner_total(const SegmentMapLaunch& map, const SegmentTile& tile, u64 cut,
                                     const Total& total) {
    if (tile.first_cut != 0)
        static_cast<Total*>(map.totals_after)[cut] = total;
    else if (tile.own_end != tile.end)
        static_cast<Total*>(map.totals_before)[cut + 1] = total;
}

// A thread takes one column of a tile. If a cut segment ends in the tile, it joins the totals of that segment's parts.
// The threads of the first column also list what their tiles have left unmapped.
template <class Steps, class Arguments, class Policy>
struct JoinParts : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        struct Shared {
            BlockReduce<Total, warps> reducer;
            u32 long_counts[threads]; // how many parts each thread leaves for the whole block to join, or 0
        };
        Shared& shared = block_shared<Shared>();
        const SegmentTilesLaunch& launch = arguments.launch;
        auto* const totals_after = static_cast<Total*>(arguments.map.totals_after);
        Steps steps(arguments);
        auto join = [&](const Total& left, const Total& right) { return steps.join(left, right); };
        const auto complete = [&](u64 first, const Total& after) {
            Total& total = static_cast<Total*>(arguments.map.totals_before)[first];
            total = join(total, after);
        };
        wait_for_previous_kernel();
        admit_next_kernel();

        // The totals of a column are consecutive, so a segment's parts are the ones that lead up to the thread's own.
        const u64 block_first = u64{block_index()} * threads;
        const u64 own = block_first + thread_index();
        u32 count = 0;
        if (own < launch.tiles * launch.strips.width) {
            const auto number = static_cast<u32>(Policy::has_rows ? own % launch.tiles : own);
            const SegmentTile tile = launch.table[number];
            count = tile.segments != 0 && tile.first_cut != 0 ? number + 1 - tile.first_cut : 0;
            if (own == number)
                list_parts(arguments, number, tile);
        }
        shared.long_counts[thread_index()] = count > most_parts_for_thread ? count : 0;
        if (count != 0 && count <= most_parts_for_thread) {
            const u64 first = own + 1 - count;
            Total after = totals_after[first];
#pragma unroll(unroll_for <Total, 4>)
            for (u32 part = 1; part < count; ++part)
                after = join(after, totals_after[first + part]);
            complete(first, after);
        }
        sync_block();

#pragma unroll 1
        for (u32 row = 0; row < threads; row += warp_lanes) {
#pragma unroll 1
            for (u32 lanes = ballot(shared.long_counts[row + lane_index()] != 0); lanes != 0; lanes &= lanes - 1) {
                const u32 thread = row + count_trailing_zeros(lanes);
                count = shared.long_counts[thread];
                const u64 first = block_first + thread + 1 - count;
                const u32 per_warp = (count + warps - 1) / warps;
                const u32 skipped = warp_index() * per_warp;
                Total after{};
                if (skipped < count)
                    after = warp_reduce_parts<Total>(totals_after + first, skipped, smaller(per_warp, count - skipped),
                                                     join);
                after = shared.reducer.reduce(after, join, (count + per_warp - 1) / per_warp);
                if (thread_index() == 0)
                    complete(first, after);
                sync_block();
            }
        }
    }

private:
    using Total = typename Steps::Total;
    static constexpr u32 warps = Policy::warps_per_block;
    static constexpr u32 threads = warps * warp_lanes;
    static constexpr u32 most_parts_for_thread = 32;

    // Lists the items that a tile did not map. At its start, those are its part of a cut segment, or a whole segment
    // that lies just before the tile. At its end, they are its part of a cut segment.
    static JITPRIM_DEVICE void list_parts(const Arguments& arguments, u32 number, const SegmentTile& tile) {
        const SegmentTiles<Arguments, Policy> tiles(arguments);
        const auto list = [&](u64 segment, u64 place, u32 count, u32 first_cut) {
            if (count != 0)
                arguments.map.parts[atomic_add(arguments.map.part_count, 1U)] = {tiles.item_at(segment, place), count,
                                                                                 first_cut};
        };
        const u64 first = tile.origin + tile.begin;
        if (tile.first_cut != 0) {
            list(tile.first_segment, first, tile.own_begin - tile.begin, tile.first_cut);
        } else if (Policy::leaves_whole_segments && number != 0) {
            const SegmentTile earlier = tiles.launch.table[number - 1];
            if (const u64 between = first - (earlier.origin + earlier.end); between <= tiles.launch.step)
                list(0, first - between, static_cast<u32>(between), 0);
        }
        list(tile.first_segment + tile.segments, tile.origin + tile.own_end, tile.end - tile.own_end, number + 1);
    }
};

} // namespace jitprim

#endif
