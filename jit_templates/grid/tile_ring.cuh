// The frame of one_pass.cuh for arrays, from sm_90 on. One block per multiprocessor passes tiles around a ring of
// stages in shared memory, and each of its warps keeps one role:
//
// 1. The loader takes the next tile's number from a counter that all blocks share, and starts the bulk copies.
//    A block that runs alone counts by itself.
// 2. The summarizers find the totals of their warps' items.
// 3. The publisher combines those, and tells all other blocks.
// 4. The follower finds the total before the tile, from what the blocks have published.
// 5. The finishers write the results, and free the stage.
//
// A tile spends most of its life waiting for earlier ones, and the depth of the ring hides that. Nothing before step 4
// waits for another block, and a block takes a number only when it has a stage for it. So the kernel cannot hang,
// however few of its blocks the GPU runs at once.
#ifndef JITPRIM_GRID_TILE_RING_CUH
#define JITPRIM_GRID_TILE_RING_CUH

#include "../core/kernel.cuh"
#include "../grid/look_back.cuh"
#include "../grid/running_total.cuh"
#include "../grid/warp_items.cuh"

namespace jitprim {

// A tile, as one of a sequence whose totals run on from tile to tile.
struct PlacedTile {
    OnePassLaunch sequence;
    u32 tile;
    u64 origin = 0;
    u64 segment = 0;

    template <class Policy>
    JITPRIM_DEVICE WarpItems items_of(u32 warp) const {
        WarpItems items = items_of_warp<Policy>(sequence, tile, warp);
        items.origin = origin;
        items.segment = segment;
        return items;
    }
};

// Tells the ring that all of its tiles form one sequence. ListedSequences in long_segments.cuh is the alternative.
template <class Arguments, class Policy>
struct OneSequence {
    static constexpr bool is_counted_on_device = decltype(Arguments::count)::is_on_device;

    // What a stage holds about its tile's sequence.
    struct Entry {};

    static JITPRIM_DEVICE OnePassLaunch launch_of(const Arguments& arguments) {
        return counted_launch<Policy>(arguments);
    }

    // The loader's warp calls this for each of its tiles.
    JITPRIM_DEVICE Entry find(const Arguments& /*arguments*/, u32 /*tile*/) { return {}; }

    static JITPRIM_DEVICE PlacedTile place(const OnePassLaunch& launch, const Entry& /*entry*/, u32 tile) {
        return {launch, tile};
    }
};

template <class Steps, class Arguments, class Policy, class Sequences = OneSequence<Arguments, Policy>>
struct TileRing : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const OnePassLaunch launch = Sequences::launch_of(arguments);
        if (launch.only_clears != 0)
            admit_next_kernel();
        constexpr u64 threads = Policy::warps_per_block * warp_lanes;
#pragma unroll 1
        for (u64 word = block_index() * threads + thread_index(); word < launch.words_to_clear;
             word += block_count() * threads)
            launch.look_back.words[word] = 0;
        if (launch.only_clears != 0 || (Sequences::is_counted_on_device && block_index() >= launch.look_back.tiles))
            return;
        // Every lane arrives for itself, since compute-sanitizer cannot follow one that arrives for its warp.
        if (thread_index() < launch.stages) {
            Stage& stage = stages()[thread_index()];
            init_barrier(stage.loaded, warps);
            init_barrier(stage.summarized, warps * warp_lanes);
            init_barrier(stage.ready, (warps + 2) * warp_lanes);
            init_barrier(stage.freed, warps * warp_lanes);
        }
        sync_block();
        wait_for_previous_kernel();

        Steps steps(arguments);
        const u32 warp = warp_index();
        if (warp < warps)
            summarize(steps, launch, warp);
        else if (warp < 2 * warps)
            finish(steps, launch, warp - warps);
        else if (warp == 2 * warps)
            load(steps, arguments, launch);
        else if (warp == 2 * warps + 1)
            publish(steps, launch);
        else
            follow(steps, launch);
    }

private:
    using Total = typename Steps::Total;
    using TileTotal = typename Steps::TileTotal;
    using Workspace = typename Steps::Workspace;
    static constexpr u32 warps = Policy::warps_per_tile;

    struct Stage {
        typename Steps::Part parts[warps];
        typename Steps::Note notes[warps][warp_lanes];
        TileTotal totals[warps];
        Total before;
        u32 tile;
        typename Sequences::Entry sequence;
        Barrier loaded;
        Barrier summarized;
        Barrier ready; // for the finishers
        Barrier freed;
    };

    static_assert(Policy::warps_per_block == 2 * warps + 3);
    static_assert(sizeof(TileTotal) == Policy::total_bytes, "the host sizes the look-back by this");
    static_assert(sizeof(Stage) <= Policy::stage_bytes && warps * sizeof(Workspace) <= Policy::workspace_bytes,
                  "the host sizes the shared memory by these");

    static JITPRIM_DEVICE Stage* stages() {
        return reinterpret_cast<Stage*>(dynamic_shared<u8>() + Policy::workspace_bytes);
    }

    // A place on the way around the ring. Each round is one phase of a stage's barriers.
    struct Turn {
        u32 stage = 0;
        u32 parity = 0;

        JITPRIM_DEVICE void advance(const OnePassLaunch& launch) {
            if (++stage == launch.stages) {
                stage = 0;
                parity ^= 1;
            }
        }
    };

    struct StartLoad {
        u64 length;
        WarpItems items;
        Barrier& loaded;

        template <class Input, class Tile>
        JITPRIM_DEVICE void operator()(const Input& source, Tile& tile) const {
            tile.start_load(source.items().from(items.origin), length, items.first, items.count, loaded);
        }
    };

    struct FinishLoad {
        u64 length;
        WarpItems items;

        template <class Input, class Tile>
        JITPRIM_DEVICE void operator()(const Input& source, Tile& tile) const {
            tile.finish_load(source, source.items().from(items.origin), length, items.first, items.count);
        }
    };

    // Calls work(stage, parity, placed) for each tile of this block, once it is loaded.
    template <class Work>
    static JITPRIM_DEVICE void for_each_tile(const OnePassLaunch& launch, Work work) {
        u32 tile = 0;
        Turn turn;
#pragma unroll 1
        do {
            Stage& stage = stages()[turn.stage];
            wait_for_phase(stage.loaded, turn.parity);
            tile = shuffle(stage.tile, 0);
            if (tile < launch.look_back.tiles)
                work(stage, turn.parity, Sequences::place(launch, stage.sequence, tile));
            turn.advance(launch);
        } while (tile + 1 < launch.look_back.tiles);
    }

    // Each lane loads the items of one warp. More loads in flight would only wait in a queue, and take uneven times.
    static JITPRIM_DEVICE void load(Steps& steps, const Arguments& arguments, const OnePassLaunch& launch) {
        const u32 lane = lane_index();
        Sequences sequences;
        u32 tile = 0;
        Turn turn;
        Turn oldest_load;
#pragma unroll 1
        for (u32 started = 0; started == 0 || tile + 1 < launch.look_back.tiles; ++started, turn.advance(launch)) {
            Stage& stage = stages()[turn.stage];
            if (started >= launch.stages)
                wait_for_phase(stage.freed, turn.parity ^ 1);
            if (started >= Policy::loads_in_flight && Policy::loads_in_flight < launch.stages) {
                wait_for_phase(stages()[oldest_load.stage].loaded, oldest_load.parity);
                oldest_load.advance(launch);
            }
            if (lane == 0)
                stage.tile = tile = block_count() == 1 ? started : take_tile(launch.look_back);
            tile = shuffle(tile, 0);
            const auto entry = sequences.find(arguments, tile);
            if (lane == 0)
                stage.sequence = entry;
            if (lane < warps) {
                const PlacedTile placed = Sequences::place(launch, entry, tile);
                steps.for_each_input(stage.parts[lane],
                                     StartLoad{placed.sequence.items, placed.items_of<Policy>(lane), stage.loaded});
                arrive(stage.loaded);
            }
        }
    }

    static JITPRIM_DEVICE void summarize(Steps& steps, const OnePassLaunch& launch, u32 warp) {
        for_each_tile(launch, [&](Stage& stage, u32 /*parity*/, const PlacedTile& placed) {
            const WarpItems items = placed.items_of<Policy>(warp);
            steps.for_each_input(stage.parts[warp], FinishLoad{placed.sequence.items, items});
            stage.notes[warp][lane_index()] = steps.summarize(stage.parts[warp], items, [&](const TileTotal& total) {
                if (lane_index() == warp_lanes - 1)
                    stage.totals[warp] = total;
                arrive(stage.summarized);
            });
            arrive(stage.ready);
        });
    }

    static JITPRIM_DEVICE void publish(Steps& steps, const OnePassLaunch& launch) {
        auto join = [&](const TileTotal& left, const TileTotal& right) { return steps.join(left, right); };
        for_each_tile(launch, [&](Stage& stage, u32 parity, const PlacedTile& placed) {
            wait_for_phase(stage.summarized, parity);
            const TileTotal total = scan_warp_totals<Policy>(stage.totals, placed.sequence, placed.tile, join);
            if (lane_index() == 0 && placed.tile + 1 != placed.sequence.look_back.tiles)
                RunningTotal<Steps>::publish(placed.sequence.look_back, placed.tile, total);
            arrive(stage.ready);
        });
    }

    static JITPRIM_DEVICE void follow(Steps& steps, const OnePassLaunch& launch) {
        RunningTotal<Steps> running;
        for_each_tile(launch, [&](Stage& stage, u32 /*parity*/, const PlacedTile& placed) {
            const Total before = running.total_before(placed.sequence.look_back, placed.tile, steps);
            if (lane_index() == 0)
                stage.before = before;
            arrive(stage.ready);
        });
    }

    static JITPRIM_DEVICE void finish(Steps& steps, const OnePassLaunch& launch, u32 warp) {
        for_each_tile(launch, [&](Stage& stage, u32 parity, const PlacedTile& placed) {
            const WarpItems items = placed.items_of<Policy>(warp);
            wait_for_phase(stage.ready, parity);
            Total before = stage.before;
            if (warp != 0 && items.count != 0) {
                const Total in_tile = Steps::widen(stage.totals[warp - 1]);
                before = placed.tile == 0 ? in_tile : steps.join(before, in_tile);
            }
            steps.finish(stage.parts[warp], dynamic_shared<Workspace>()[warp], items, stage.notes[warp][lane_index()],
                         before);
            release_to_bulk_copies();
            arrive(stage.freed);
            sync_warp(); // before the workspace is used again
        });
    }
};

} // namespace jitprim

#endif
