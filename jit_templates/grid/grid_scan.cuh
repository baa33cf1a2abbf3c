// The frame of a one-pass algorithm: each warp gets consecutive items, gives their total, and learns the total of all
// items before them. Items wait for that in shared memory, which holds more of them than registers do.
#ifndef JITPRIM_GRID_GRID_SCAN_CUH
#define JITPRIM_GRID_GRID_SCAN_CUH

#include "../grid/grid_scan_launch.cuh"
#include "../grid/look_back.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

// The same in every lane.
struct WarpItems {
    u64 first;
    u32 count;      // Only the grid's last items do not fill a warp.
    bool ends_grid; // True in one warp, even if there are no items.
};

// Tiles finish in order, so one slow load holds up all later tiles. Loads that find their items in the L2 cache are
// both quick and even. Blocks start roughly in order, which is enough for a hint.
template <class Policy, class Input>
JITPRIM_DEVICE void prefetch_later_tile(const Input& source, const GridScanLaunch& launch) {
    if constexpr (Input::is_pointer) {
        constexpr u32 threads = Policy::warps_per_block * warp_lanes;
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

// The launch gives the memory only if it is more than a kernel may declare.
template <class Shared, class Policy>
JITPRIM_DEVICE Shared& grid_scan_shared() {
    static_assert(Policy::launch_shared_bytes == 0 || sizeof(Shared) <= Policy::launch_shared_bytes);
    if constexpr (Policy::launch_shared_bytes == 0)
        return block_shared<Shared>();
    else
        return *dynamic_shared<Shared>();
}

// In shared memory, one a block. All threads call both functions, once.
template <class T, class Policy>
struct GridScan {
    static constexpr u32 warps = Policy::warps_per_block;
    static_assert(sizeof(T) == Policy::total_bytes, "the host sizes the look-back by this");
    static constexpr u32 warp_items = Policy::items_per_lane * warp_lanes;

    JITPRIM_DEVICE WarpItems take_items(const GridScanLaunch& launch) {
        if (thread_index() == 0)
            own_tile = take_tile(launch.look_back);
        sync_block();
        const u64 first = (u64{shuffle(own_tile, 0)} * warps + warp_index()) * warp_items;
        const auto count = static_cast<u32>(smaller<u64>(launch.items - smaller(launch.items, first), warp_items));
        return {first, count, first + count == launch.items && (count != 0 || first == 0)};
    }

    // The last lane gives the warp's total, which is read only if the warp is full. The result is T{} for the first
    // warp of the grid, and means nothing for any other with no items.
    template <class Op>
    JITPRIM_DEVICE T total_before(const GridScanLaunch& launch, const WarpItems& items, const T& total, Op& op) {
        return total_before(launch, items, total, op, [] {});
    }

    // Each warp calls `meanwhile` while the totals of other tiles are on their way.
    template <class Op, class Work>
    JITPRIM_DEVICE T total_before(const GridScanLaunch& launch, const WarpItems& items, const T& total, Op& op,
                                  Work meanwhile) {
        const u32 tile = shuffle(own_tile, 0);
        const u32 warp = warp_index();
        if (lane_index() == warp_lanes - 1)
            totals[warp] = total;
        sync_block();
        T tile_total{};
        if (warp == 0)
            tile_total =
                scan_totals(static_cast<u32>(smaller<u64>((launch.items - items.first) / warp_items, warps)), op);
        look_back.announce(launch.look_back, tile, tile_total);
        meanwhile();
        look_back.gather(launch.look_back, tile, tile_total, op);
        sync_block();

        const T before_tile = look_back.total_before(launch.look_back, tile, tile_total, op);
        if (warp == 0 || items.count == 0)
            return before_tile;
        return tile == 0 ? prefixes[warp - 1] : op(before_tile, prefixes[warp - 1]);
    }

private:
    // Fills the inclusive prefixes of the warps' totals, and returns the last.
    template <class Op>
    JITPRIM_DEVICE T scan_totals(u32 full_warps, Op& op) {
        const u32 lane = lane_index();
        const T through = warp_scan<unroll_for<T, 5>>(totals[lane % warps], op, lane < full_warps ? lane : 0);
        if (lane < warps)
            prefixes[lane] = through;
        return shuffle(through, warps - 1);
    }

    T totals[warps];
    T prefixes[warps];
    LookBack<T, warps> look_back;
    u32 own_tile;
};

} // namespace jitprim

#endif
