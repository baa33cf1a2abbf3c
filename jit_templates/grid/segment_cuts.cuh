// The kernels that find the tiles of segment_tiles.cuh. They run before the kernels that work on those tiles.
#ifndef JITPRIM_GRID_SEGMENT_CUTS_CUH
#define JITPRIM_GRID_SEGMENT_CUTS_CUH

#include "../grid/segments_end_to_end.cuh"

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

// A launch for each of the two steps of segments_end_to_end.cuh. The first has no `laid_out`.
template <class Arguments, class Policy>
struct LayOutSegments : Kernel<CuttingBlock, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        constexpr u32 warps = CuttingBlock::warps_per_block;
        const SegmentTiles<Arguments, Policy> tiles(arguments);
        lay_end_to_end(tiles, block_index() * warps + warp_index(), block_count() * warps,
                       tiles.launch.laid_out != nullptr);
    }
};

} // namespace jitprim

#endif
