// Repeat for rows, for large items, and for segments with begins and ends. A block finds the segment of each row of its
// tile, and copies that segment's row, which the cache holds after its first use.
#ifndef JITPRIM_KERNELS_REPEAT_ROWS_CUH
#define JITPRIM_KERNELS_REPEAT_ROWS_CUH

#include "../block/row_pieces.cuh"
#include "../grid/tile_segments.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct RepeatRows : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        using Item = typename decltype(Arguments::source)::Item;
        using Result = typename decltype(Arguments::results)::Value;
        constexpr u32 piece_items = Policy::piece_items;
        const TileStrips& strips = arguments.launch.strips;
        const u32 number = block_index() / strips.count;
        const RowPieces<Policy> pieces(strips, block_index() - number * strips.count);
        wait_for_previous_kernel();
        const SegmentTiles<Arguments, Policy> tiles(arguments);
        lay_out_small_call(tiles);
        const SegmentTile tile = tiles.tile(number);
        if (tiles.is_past_counts(number, tile))
            return;
        if (block_index() + thread_index() == 0)
            tiles.report_cut_offsets();
        zero_gap_rows(tiles, number, tile, pieces, arguments.results);
        if (tiles.segments_met(tile) == 0)
            return;

        auto& segments = block_shared<TileSegments<Policy>>();
        segments.find(tiles, tile);
        pieces.read(
            arguments.source.items(), tile.end, [&](u32 row) { return RowNumber{segments.of(tile, row)}; },
            [&](u32 row, const Vector<Item, piece_items>& piece) {
                Vector<Result, piece_items> results;
#pragma unroll
                for (u32 item = 0; item < piece_items; ++item)
                    results.items[item] = convert<Result>(arguments.source.map(piece.items[item]));
                pieces.write(arguments.results, {tiles.item_at(segments.of(tile, row), tile.origin + row)}, results);
            });
    }
};

} // namespace jitprim

#endif
