// The kernels that find the tiles of segment_tiles.cuh. They run before the kernels that work on those tiles.
#ifndef JITPRIM_GRID_SEGMENT_CUTS_CUH
#define JITPRIM_GRID_SEGMENT_CUTS_CUH

#include "../grid/segment_tiles.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

// Each lane finds a cut, and describes the tile between that and the next lane's.
template <class Arguments, class Policy>
struct DescribeTiles : Kernel<CuttingBlock, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        admit_next_kernel();
        const SegmentTiles<Arguments, Policy> tiles(arguments);
        const u32 warp = block_index() * CuttingBlock::warps_per_block + warp_index();
        const u32 number = warp * tiles_per_cutting_warp + lane_index();
        const TileCut cut = tiles.find_cut(smaller(number, tiles.launch.tiles));
        const TileCut next = shuffle_down(cut, 1);
        if (lane_index() < tiles_per_cutting_warp && number < tiles.launch.tiles)
            tiles.launch.table[number] = tiles.between(cut, next);
    }
};

// Lays segments with begins and ends end to end. Each warp takes consecutive ones. In a first launch it only adds up
// their lengths, and in the second it starts from the sums of the warps before it.
template <class Arguments, class Policy>
struct LayOutSegments : Kernel<CuttingBlock, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        constexpr u32 rows_in_flight = 4;
        const SegmentTiles<Arguments, Policy> tiles(arguments);
        const SegmentTilesLaunch& launch = tiles.launch;
        const u32 warp = block_index() * CuttingBlock::warps_per_block + warp_index();
        const u64 per_warp = divide_up(tiles.segments, block_count() * CuttingBlock::warps_per_block);
        const u64 end = smaller((warp + 1) * per_warp, tiles.segments);
        const bool writes_offsets = launch.laid_out != nullptr;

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
                lengths[row] = length_of(arguments, tiles, smaller(first + row * warp_lanes + lane_index(), end - 1));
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

private:
    static JITPRIM_DEVICE u64 length_of(const Arguments& arguments, const SegmentTiles<Arguments, Policy>& tiles,
                                        u64 segment) {
        const auto begin = arguments.segments.begin(segment);
        const auto end = arguments.segments.end(segment);
        const u64 length = begin < end ? tiles.within_items(end) - tiles.within_items(begin) : 0;
        store_if(begin < end && length != static_cast<u64>(end) - begin, tiles.launch.items.fault, tiles.items + 1);
        return length;
    }
};

} // namespace jitprim

#endif
