// Repeat. A block takes a tile of grid/segment_tiles.cuh, puts each segment's value at its first item there, and
// spreads the values.
#ifndef JITPRIM_KERNELS_REPEAT_CUH
#define JITPRIM_KERNELS_REPEAT_CUH

#include "../grid/tile_segments.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct Repeat : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        using Result = typename decltype(Arguments::results)::Value;
        constexpr u32 threads = Policy::warps_per_block * warp_lanes;
        constexpr u32 warp_items = Policy::items_per_lane * warp_lanes;
        auto& spread = block_shared<Spread<Result, Policy::items_per_lane, Policy::warps_per_block>>();
        spread.clear();
        sync_block();
        wait_for_previous_kernel();
        const SegmentTiles<Arguments, Policy> tiles(arguments);
        const SegmentTile tile = tiles.tile(block_index());
        if (tiles.is_past_counts(block_index(), tile))
            return;
        if (thread_index() == threads - 1) {
            tiles.prefetch_later_tile(block_index(), [&](const SegmentTile& later) {
                prefetch_items(arguments.source.items(), later.first_segment, later.segments);
            });
            if (block_index() == 0)
                tiles.report_cut_offsets();
        }
        tiles.for_each_gap(block_index(), tile, [&](u64 first, u32 count) {
#pragma unroll 1
            for (u32 item = thread_index(); item < count; item += threads)
                arguments.results.store(first + item, Result{});
        });
        if (tile.begin == tile.end && tile.segments == 0)
            return;

        spread_over_tile(spread, tiles, tile,
                         [&](u32 number) { return convert<Result>(arguments.source.at(tile.first_segment + number)); });
        sync_warp();
        const u32 skipped = warp_index() * warp_items;
        store_span(spread.slots + skipped, arguments.results, span_of(tile).part(skipped, warp_items),
                   Team<warp_items>{lane_index(), warp_lanes}, Unchanged{});
    }
};

} // namespace jitprim

#endif
