// Transform over arrays of structs that are wide, or do not divide a vector. Lanes that move such items by themselves
// each touch a cache line of their own. So a warp moves its items through shared memory, in whole lines.
#ifndef JITPRIM_KERNELS_TRANSFORM_STRUCTS_CUH
#define JITPRIM_KERNELS_TRANSFORM_STRUCTS_CUH

#include "../kernels/transform.cuh"
#include "../warp/shuffle.cuh"
#include "../warp/tile_transfer.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct TransformStructs : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const u32 warp = warp_index();
        auto& tiles = block_shared<Tiles[Policy::warps_per_block]>()[warp];
        const u64 first = (u64{block_index()} * Policy::warps_per_block + warp) * Left::size;
        const u64 items = arguments.count.of(arguments.launch.items);
        if (first >= items)
            return;
        const auto count = static_cast<u32>(smaller<u64>(items - first, Left::size));
        start_tile_load(tiles.left, unmapped(arguments.left), first, count);
        if constexpr (Policy::is_binary)
            start_tile_load(tiles.right, unmapped(arguments.right), first, count);
        finish_tile_loads();

        auto& results = *static_cast<Results*>(replaces_left ? static_cast<void*>(&tiles.left) : &tiles.results);
        const u32 own_count = items_in_run<items_per_lane>(count);
#pragma unroll 1
        for (u32 done = 0; done < own_count; done += step) {
            const auto left = tiles.left.template read<step>(done);
            Vector<typename Right::Item, step> right{};
            if constexpr (Policy::is_binary)
                right = tiles.right.template read<step>(done);
            Vector<Result, step> written{};
#pragma unroll
            for (u32 item = 0; item < step; ++item) {
                if (done + item < own_count)
                    written.items[item] = Plain::apply(arguments, left.items[item], right.items[item]);
            }
            results.write(done, written);
        }
        sync_warp();
        store_tile(results, arguments.results, first, count);
    }

private:
    static constexpr u32 items_per_lane = Policy::vectors_per_lane * Policy::vector_items;
    using Plain = Transform<Arguments, Policy>;
    using Result = typename Plain::Result;
    using Left = WarpTile<typename Plain::Left::Item, items_per_lane>;
    using Right = WarpTile<typename Plain::Right::Item, items_per_lane>;
    using Results = WarpTile<Result, items_per_lane>;
    static constexpr u32 step = smaller(Left::step, Results::step);
    static constexpr bool replaces_left = is_same<Result, typename Left::Item>;

    struct Tiles {
        Left left;
        Choose<Policy::is_binary != 0, Right, u8> right;
        Choose<replaces_left, u8, Results> results;
    };
};

} // namespace jitprim

#endif
