// Finds the offsets that segments with begins and ends would have if they lay end to end.
//
// Each warp takes consecutive segments. In a first step it only adds up their lengths. In the second step it starts
// from the sums of the warps before it, and writes the offsets.
#ifndef JITPRIM_GRID_SEGMENTS_END_TO_END_CUH
#define JITPRIM_GRID_SEGMENTS_END_TO_END_CUH

#include "../grid/segment_tiles.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

// One step, for one of `warps` warps.
template <class Tiles>
JITPRIM_DEVICE void lay_end_to_end(const Tiles& tiles, u32 warp, u32 warps, bool writes_offsets) {
    constexpr u32 rows_in_flight = 4;
    const SegmentTilesLaunch& launch = tiles.launch;
    const u64 per_warp = divide_up(tiles.segments, warps);
    const u64 end = smaller((warp + 1) * per_warp, tiles.segments);

    u64 before = 0;
#pragma unroll 4
    for (u32 earlier = lane_index(); writes_offsets && earlier < warp; earlier += warp_lanes)
        before += launch.warp_sums[earlier];
    before = shuffle(warp_running_sum(before), warp_lanes - 1);
#pragma unroll 1
    for (u64 first = warp * per_warp; first < end; first += rows_in_flight * warp_lanes) {
        u64 lengths[rows_in_flight];
#pragma unroll
        for (u32 row = 0; row < rows_in_flight; ++row)
            lengths[row] = tiles.given_length(smaller(first + row * warp_lanes + lane_index(), end - 1));
#pragma unroll
        for (u32 row = 0; row < rows_in_flight; ++row) {
            const u64 segment = first + row * warp_lanes + lane_index();
            const u64 through = before + warp_running_sum(segment < end ? lengths[row] : 0);
            if (writes_offsets && segment < end)
                launch.laid_out[segment + 1] = through;
            before = shuffle(through, warp_lanes - 1);
        }
    }
    if (!writes_offsets && lane_index() == 0)
        launch.warp_sums[warp] = before;
    if (writes_offsets && warp + lane_index() == 0)
        launch.laid_out[0] = 0;
}

// A small call has no launches for the two steps, so each of its blocks takes both before it looks at its tile. If it
// has several blocks, they all write the same numbers.
template <class Arguments, class Policy>
JITPRIM_DEVICE void lay_out_small_call(const SegmentTiles<Arguments, Policy>& tiles) {
    if constexpr (Policy::has_pairs != 0) {
#pragma unroll 1
        for (u32 step = 0; step < 2 && tiles.launch.is_only_launch != 0; ++step) {
            lay_end_to_end(tiles, warp_index(), Policy::warps_per_block, step == 1);
            sync_block();
        }
    }
}

} // namespace jitprim

#endif
