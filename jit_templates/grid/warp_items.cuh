// What both frames of one_pass.cuh know about a tile: each of its warps takes consecutive items, and gives their total.
#ifndef JITPRIM_GRID_WARP_ITEMS_CUH
#define JITPRIM_GRID_WARP_ITEMS_CUH

#include "../grid/one_pass_launch.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

// The same in every lane.
struct WarpItems {
    u64 first;
    u32 count;      // Only the grid's last items do not fill a warp.
    bool ends_grid; // True in exactly one warp, even if there are no items.
    // The ring can also scan many long segments, each as if it were all of the grid's items. `first` then counts from
    // item `origin` of the arrays.
    u64 origin = 0;
    u64 segment = 0;
};

// The launch for the real count. With a count on the device, the grid may have more blocks than there are tiles.
template <class Policy, class Arguments>
JITPRIM_DEVICE OnePassLaunch counted_launch(const Arguments& arguments) {
    OnePassLaunch launch = arguments.launch;
    if constexpr (decltype(Arguments::count)::is_on_device) {
        constexpr u32 tile_items = Policy::warps_per_tile * Policy::items_per_lane * warp_lanes;
        launch.items = arguments.count.of(launch.items);
        launch.look_back.tiles = larger(static_cast<u32>(divide_up(launch.items, tile_items)), 1U);
    }
    return launch;
}

template <class Policy>
JITPRIM_DEVICE WarpItems items_of_warp(const OnePassLaunch& launch, u32 tile, u32 warp) {
    constexpr u32 warp_items = Policy::items_per_lane * warp_lanes;
    const u64 first = (u64{tile} * Policy::warps_per_tile + warp) * warp_items;
    const auto count = static_cast<u32>(smaller<u64>(launch.items - smaller(launch.items, first), warp_items));
    return {first, count, first + count == launch.items && (count != 0 || first == 0)};
}

// One warp turns the totals of a tile's warps into running totals, and returns the last. Only the totals of full warps
// are combined.
template <class Policy, class T, class Join>
JITPRIM_DEVICE T scan_warp_totals(T (&totals)[Policy::warps_per_tile], const OnePassLaunch& launch, u32 tile,
                                  Join& join) {
    constexpr u32 warps = Policy::warps_per_tile;
    const u32 lane = lane_index();
    const bool is_full = items_of_warp<Policy>(launch, tile, lane).count == Policy::items_per_lane * warp_lanes;
    const T through = warp_scan<unroll_for<T, 5>>(totals[lane % warps], join, lane < warps && is_full ? lane : 0);
    sync_warp();
    if (lane < warps)
        totals[lane] = through;
    return shuffle(through, warps - 1);
}

} // namespace jitprim

#endif
