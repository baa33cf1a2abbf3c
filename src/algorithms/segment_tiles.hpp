// The host side of grid/segment_tiles.cuh: how the items of segments are cut into tiles, one per block.
#pragma once

#include "algorithms/segments.hpp"
#include "algorithms/tuning.hpp"
#include "grid/segment_tiles_launch.cuh"

namespace jitprim {
namespace role {

constexpr Role<bool> zeroes_gaps{"zeroes_gaps"};

} // namespace role

// The rows of the member table after `in` and `out`.
template <class Args>
constexpr auto segment_tile_members = join_members(JITPRIM_MEMBER(count), JITPRIM_MEMBER(zeroes_gaps),
                                                   segment_members<Args>);

// The reach of the items that the segments lie in.
Reach each_item_in_tiles(const Run& run);

// Whether the kernels must take the items as rows, which they also do for segments with begins and ends.
bool needs_columns(const Request& request);

// Adds the TilePolicy: the override, or else the longest run of up to `most_bytes` whose reads from shared memory have
// no bank conflicts. A run down a column is read item by item, and any other in vectors.
u32 choose_run_length(SourceWriter& source, u64 item_bytes, u64 most_bytes, bool is_down_column);

struct TileNeeds {
    Roles items;                // the iterators that the segments lie in
    u64 item_bytes;             // the size of the items that the tiles are aligned for
    u64 value_bytes;            // the size of what a kernel makes of each item
    bool has_columns;           // The kernels use RowPieces.
    bool leaves_whole_segments; // A segment that would fill much of a tile is left out of the tiles, and not cut.
};

// Adds the parameters `segments`, `segment_count`, `count` and `launch`, the policies of the cuts, and the kernels that
// find them. The source must already have its BlockPolicy, its TilePolicy and all of its other kernels.
void write_segment_tiles(SourceWriter& source, const TileNeeds& needs);

// The call's rows in equal strips of up to `most_columns`, or of one piece. Single items are one column.
TileStrips cut_into_strips(const Run& run, u64 most_columns);

struct TileShape {
    u32 slots;      // for the items of a tile
    u32 most_slack; // see SegmentTilesLaunch
    u64 item_bytes; // the bytes that a block reads for each item
    TileStrips strips{.width = 1, .count = 1, .columns = 1};
};

class SegmentTiles {
public:
    // It adds the room that it needs to `layout`.
    SegmentTiles(Run& run, const Segments& segments, const TileShape& shape, ScratchLayout& layout);

    // 0 if there is nothing to do.
    [[nodiscard]] u32 count() const { return launch_.tiles; }

    // Whether some segment may lie in several tiles, or in none.
    [[nodiscard]] bool may_cut() const { return segments_.has_offsets ? count() > 1 : launch_.tiles_per_segment > 1; }

    // Fills in the parameters. The tiles are aligned for `aligned`, if that is an array.
    void set_parameters(std::byte* scratch, const Items& aligned);

    // Describes the tiles, and runs `kernel` with a block for each strip of each.
    void enqueue(u32 kernel, u32 shared_bytes) const;

private:
    [[nodiscard]] bool has_table() const { return count() > 1 && launch_.is_only_launch == 0; }

    void count_ragged_tiles(const TileShape& shape, u32 most_items);
    void count_even_tiles(u32 most_items);

    Run& run_;
    const Segments& segments_;
    SegmentTilesLaunch launch_{};
    SegmentTilesLaunch* in_arguments_ = nullptr;
    u32 laying_blocks_ = 0;
    std::size_t table_ = 0;
    std::size_t laid_out_ = 0;
    std::size_t warp_sums_ = 0;
};

} // namespace jitprim
