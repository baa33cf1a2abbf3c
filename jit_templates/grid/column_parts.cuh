// The kernels of column_map.cuh that need no shared memory. A thread keeps the totals of its columns in registers.
#ifndef JITPRIM_GRID_COLUMN_PARTS_CUH
#define JITPRIM_GRID_COLUMN_PARTS_CUH

#include "../block/row_pieces.cuh"
#include "../core/kernel.cuh"
#include "../grid/segment_map_launch.cuh"

namespace jitprim {

// Reads and maps the thread's pieces of `count` rows. `finished` has the totals of its columns.
template <class Arguments, class Steps, class Pieces, class Finished>
JITPRIM_DEVICE void apply_to_rows(const Arguments& arguments, Steps& steps, const Pieces& pieces, u64 first, u32 count,
                                  const Finished* finished) {
    const auto place_of = [&](u32 row) { return RowNumber{first, row}; };
    pieces.read(arguments.source.items(), count, place_of,
                [&](u32 row, const Vector<typename Steps::Item, Pieces::items>& piece) {
                    Vector<typename Steps::Result, Pieces::items> results;
#pragma unroll
                    for (u32 item = 0; item < Pieces::items; ++item)
                        results.items[item] = steps.apply(piece.items[item], finished[item]);
                    pieces.write(arguments.results, place_of(row), results);
                });
}

// The blocks take turns over the strips of the parts that the tiles left unmapped.
template <class Steps, class Arguments, class Policy>
struct MapColumnParts : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        using Total = typename Steps::Total;
        constexpr u32 piece_items = Policy::piece_items;
        const SegmentMapLaunch& map = arguments.map;
        const TileStrips& strips = map.part_strips;
        Steps steps(arguments);
        wait_for_previous_kernel();

        const u32 slices = strips.count * strips.runs;
        const u64 count = u64{*map.part_count} * slices;
#pragma unroll 1
        for (u64 done = block_index(); done < count; done += block_count()) {
            const LeftPart part = map.parts[done / slices];
            const u32 slice = done % slices;
            const RowPieces<Policy> pieces(strips, slice % strips.count);
            const u32 slice_rows = (part.count + strips.runs - 1) / strips.runs;
            const u32 skipped = smaller(slice / strips.count * slice_rows, part.count);
            decltype(steps.finish(Total{})) finished[piece_items];
#pragma unroll
            for (u32 item = 0; item < piece_items; ++item) {
                const u64 column = pieces.columns.first + smaller(pieces.columns.own + item, pieces.columns.count - 1);
                finished[item] = steps.finish(
                    static_cast<const Total*>(map.totals_before)[column * arguments.launch.tiles + part.first_cut]);
            }
            apply_to_rows(arguments, steps, pieces, part.first + skipped, smaller(slice_rows, part.count - skipped),
                          finished);
        }
    }
};

// For segments of a few very wide rows. A thread takes its piece of columns through all rows of a segment, and reads
// them a second time from the cache.
template <class Steps, class Arguments, class Policy>
struct MapWholeColumns : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        using Item = typename Steps::Item;
        using Total = typename Steps::Total;
        constexpr u32 piece_items = Policy::piece_items;
        const TileStrips& strips = arguments.map.part_strips;
        const u32 segment = block_index() / strips.count;
        const RowPieces<Policy> pieces(strips, block_index() - segment * strips.count);
        if (segment >= arguments.segment_count.of(arguments.launch.segments) || !pieces.has_any())
            return;

        Steps steps(arguments);
        const auto size = static_cast<u32>(arguments.segments.size);
        const u64 first = u64{segment} * size;
        Total totals[piece_items];
#pragma unroll
        for (Total& total : totals)
            total = steps.no_total();
        pieces.read(
            arguments.source.items(), size,
            [&](u32 row) {
                return RowNumber{first, row};
            },
            [&](u32 row, const Vector<Item, piece_items>& piece) {
#pragma unroll
                for (u32 item = 0; item < piece_items; ++item)
                    steps.append(totals[item], row != 0, Vector<Item, 1>{piece.items[item]}, 0, 1);
            });
        decltype(steps.finish(Total{})) finished[piece_items];
#pragma unroll
        for (u32 item = 0; item < piece_items; ++item)
            finished[item] = steps.finish(totals[item]);
        apply_to_rows(arguments, steps, pieces, first, size, finished);
    }
};

} // namespace jitprim

#endif
