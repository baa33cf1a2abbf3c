// The frame of one_pass.cuh for iterators, large items and GPUs before sm_90. A block takes one tile through all steps.
// Its items wait for the look-back in shared memory, which holds more of them than registers do.
#ifndef JITPRIM_GRID_TILE_PER_BLOCK_CUH
#define JITPRIM_GRID_TILE_PER_BLOCK_CUH

#include "../core/kernel.cuh"
#include "../grid/look_back.cuh"
#include "../grid/warp_items.cuh"
#include "../warp/tile_transfer.cuh"

namespace jitprim {

template <class Steps, class Arguments, class Policy>
struct TilePerBlock : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const OnePassLaunch launch = counted_launch<Policy>(arguments);
        if (arguments.count.is_on_device && block_index() >= launch.look_back.tiles)
            return;
        Shared& shared = shared_memory();
        const u32 warp = warp_index();
        auto& part = shared.parts[warp];
        Steps steps(arguments);
        steps.for_each_input(part, PrefetchLaterTile{launch});
        if (thread_index() == 0)
            shared.tile = take_tile(launch.look_back);
        sync_block();
        const u32 tile = shuffle(shared.tile, 0);
        const WarpItems items = items_of_warp<Policy>(launch, tile, warp);
        steps.for_each_input(part, StartLoad{items});
        finish_tile_loads();

        auto join = [&](const Total& left, const Total& right) { return steps.join(left, right); };
        Total tile_total{};
        const auto note = steps.summarize(part, items, [&](const typename Steps::TileTotal& total) {
            if (lane_index() == warp_lanes - 1)
                shared.totals[warp] = Steps::widen(total);
            sync_block();
            if (warp == 0)
                tile_total = scan_warp_totals<Policy>(shared.totals, launch, tile, join);
            shared.look_back.announce(launch.look_back, tile, tile_total);
        });
        shared.look_back.gather(launch.look_back, tile, tile_total, join);
        sync_block();

        Total before = shared.look_back.total_before(launch.look_back, tile, tile_total, join);
        if (warp != 0 && items.count != 0)
            before = tile == 0 ? shared.totals[warp - 1] : join(before, shared.totals[warp - 1]);
        typename Steps::Workspace none;
        steps.finish(part, none, items, note, before);
    }

private:
    using Total = typename Steps::Total;
    static constexpr u32 warps = Policy::warps_per_tile;
    static_assert(sizeof(Total) == Policy::total_bytes, "the host sizes the look-back by this");

    struct Shared {
        typename Steps::Part parts[warps];
        Total totals[warps];
        LookBack<Total, warps> look_back;
        u32 tile;
    };

    // Shared memory is dynamic only if the kernel needs more than it may declare.
    static JITPRIM_DEVICE Shared& shared_memory() {
        static_assert(Policy::launch_shared_bytes == 0 || sizeof(Shared) <= Policy::launch_shared_bytes);
        if constexpr (Policy::launch_shared_bytes == 0)
            return block_shared<Shared>();
        else
            return *dynamic_shared<Shared>();
    }

    // Tiles finish in order, so one slow load holds up all later tiles. Each block therefore prefetches a later tile
    // into the L2 cache, from which all loads are quick. Blocks start only roughly in order, which is good enough for a
    // prefetch.
    struct PrefetchLaterTile {
        const OnePassLaunch& launch;

        template <class Input, class Tile>
        JITPRIM_DEVICE void operator()(const Input& source, Tile& /*tile*/) const {
            if constexpr (Input::is_pointer) {
                constexpr u32 threads = warps * warp_lanes;
                constexpr u32 tile_items = threads * Policy::items_per_lane;
                constexpr u32 line_items = larger<u32>(cache_line_bytes / sizeof(typename Input::Item), 1);
                const u64 first = u64{block_index()} * tile_items + launch.prefetch_items;
#pragma unroll 1
                for (u32 item = thread_index() * line_items; item < tile_items; item += threads * line_items) {
                    if (first + item < launch.items)
                        prefetch_line(source.items().address_of(first + item));
                }
            }
        }
    };

    struct StartLoad {
        WarpItems items;

        template <class Input, class Tile>
        JITPRIM_DEVICE void operator()(const Input& source, Tile& tile) const {
            start_tile_load(tile, source, items.first, items.count);
        }
    };
};

} // namespace jitprim

#endif
