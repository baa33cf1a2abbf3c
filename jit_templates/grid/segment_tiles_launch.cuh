// What the host tells the kernels that are built on segment_tiles.cuh. Host and device both include this.
#ifndef JITPRIM_GRID_SEGMENT_TILES_LAUNCH_CUH
#define JITPRIM_GRID_SEGMENT_TILES_LAUNCH_CUH

#include "../core/bound.cuh"

namespace jitprim {

// When tiles are cut, this many offsets count as one item. That limits the number of segments in a tile, even if they
// are empty.
constexpr u32 offsets_per_item = 8;

struct CuttingBlock {
    static constexpr u32 warps_per_block = 4;
    static constexpr u32 blocks_per_sm = 1;
};

// A warp describes this many tiles, from the cuts that its lanes find.
constexpr u32 tiles_per_cutting_warp = warp_lanes - 1;

// Slot s of a tile stands for item `origin + s`. Its items lie from `begin` up to `end`. Those before `own_begin` and
// from `own_end` on are parts of segments that other tiles have parts of too.
struct alignas(vector_bytes) SegmentTile {
    u64 origin;
    u64 first_segment; // the segment that the tile's first item lies in, or an empty one before it
    u16 begin;
    u16 own_begin;
    u16 own_end;
    u16 end;
    u32 segments;  // how many segments end in the tile
    u32 first_cut; // If its first segment began earlier, the first tile that begins inside that segment. Else 0.
};

// The columns of rows are cut into strips, and a block takes one strip of a tile.
struct TileStrips {
    u64 width;
    u32 count;
    u32 columns;    // the columns of each strip, in whole pieces
    u32 is_aligned; // see RowAccess
    u32 runs;       // how many runs of consecutive rows a block has for each column
};

struct SegmentTilesLaunch {
    Bound items;
    u64* order_fault; // as in Bound, for offsets that decrease
    u64 segments;
    SegmentTile* table; // unused if there is one tile, or if `is_only_launch` is set
    u32 tiles;
    u32 step;        // from one cut to the next
    u32 slack;       // A cut moves back to the start of its segment, if that is at most this far.
    u32 phase;       // as in Span
    u32 tiles_ahead; // A block prefetches the tile this far after its own.
    u16 zeroes_gaps;
    u16 is_only_launch; // 1 in a small call, whose blocks find their tiles themselves
    TileStrips strips;

    // For segments of one size. At most one of the two is above 1.
    u32 segments_per_tile;
    u32 tiles_per_segment;

    // For begins and ends: the offsets that the segments would have if laid end to end, and each warp's sum of lengths,
    // from which those are computed.
    u64* laid_out;
    u64* warp_sums;
};

} // namespace jitprim

#endif
