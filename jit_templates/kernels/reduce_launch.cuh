// What the host tells the reduce kernel. Host and device both include this.
#ifndef JITPRIM_KERNELS_REDUCE_LAUNCH_CUH
#define JITPRIM_KERNELS_REDUCE_LAUNCH_CUH

#include "../grid/arrival_marks.cuh"

namespace jitprim {

// The input is a head up to the first sector boundary, whole tiles, and a tail. The grid's warps take them in that
// order: one for the head if there is one, then those with tiles, then one for the tail if there is one.
struct ReduceLaunch {
    void* block_totals;
    ArrivalMarks marks; // It has no words if a second launch joins the totals.
    u64 items;
    u32 most_blocks;
    u32 head_items;
    u32 only_joins; // 1 in that second launch

    // The rest follows from the members above.
    u64 tiles;
    u64 tiles_per_warp;
    u32 tail_items;
    u32 warps;
    u32 blocks;

    JITPRIM_PORTABLE void divide(u64 tile_items, u32 warps_per_block) {
        // Up to this many tiles for each warp, one block takes all items. That is quicker than joining the totals of
        // several blocks.
        constexpr u64 single_block_tiles_per_warp = 3;
        if (items < tile_items)
            head_items = 0;
        tiles = (items - head_items) / tile_items;
        tail_items = static_cast<u32>(items - head_items - tiles * tile_items);
        const u32 edge_warps = u32{head_items != 0} + u32{tail_items != 0};
        const bool is_small =
            tiles + single_block_tiles_per_warp * edge_warps <= single_block_tiles_per_warp * warps_per_block;
        const u64 all_warps = u64{is_small ? 1 : most_blocks} * warps_per_block;
        tiles_per_warp = larger<u64>(1, divide_up(tiles, all_warps - edge_warps));
        warps = edge_warps + static_cast<u32>(divide_up(tiles, tiles_per_warp));
        blocks = static_cast<u32>(larger<u64>(1, divide_up(warps, warps_per_block)));
    }
};

} // namespace jitprim

#endif
