// The kernels of segment_map.cuh for rows, and for segments with begins and ends, whose items are rows of one column.
//
// A block holds a strip of a tile's rows, and a thread has a run of consecutive rows in one column. The columns are
// joined as if they lay end to end, with a head where each begins.
#ifndef JITPRIM_GRID_COLUMN_MAP_CUH
#define JITPRIM_GRID_COLUMN_MAP_CUH

#include "../block/row_pieces.cuh"
#include "../grid/cut_parts.cuh"
#include "../grid/tile_segments.cuh"

namespace jitprim {

// Neighbouring threads have neighbouring columns, and a RunJoiner needs them to have neighbouring runs. So the threads
// exchange their totals through shared memory.
template <class T, u32 warps>
struct ColumnJoiner {
    struct Shared {
        struct {
            T lead;
            T tail;
            u32 heads;
        } runs[warps * warp_lanes];
        RunJoiner<T, warps> joiner;
    };

    Shared& shared;
    u32 place; // the position of the thread's run, counted column by column

    template <class Op>
    JITPRIM_DEVICE typename RunJoiner<T, warps>::Totals join(const T& lead, const T& tail, u32 heads, Op& op) const {
        shared.runs[place] = {lead, tail, heads};
        sync_block();
        auto& taken = shared.runs[thread_index()];
        const auto totals = shared.joiner.join(taken.lead, taken.tail, taken.heads, op);
        taken.lead = totals.first;
        taken.tail = totals.last;
        sync_block();
        return {shared.runs[place].lead, shared.runs[place].tail};
    }
};

template <class Steps, class Arguments, class Policy>
struct MapColumnTiles : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        Shared& shared = *dynamic_shared<Shared>();
        const TileStrips& strips = arguments.launch.strips;
        const u32 number = block_index() / strips.count;
        const RowPieces<Policy> pieces(strips, block_index() - number * strips.count);
        shared.heads.clear_run(thread_index());
        wait_for_previous_kernel();
        admit_next_kernel();
        const SegmentTiles<Arguments, Policy> tiles(arguments);
        const SegmentTile tile = tiles.tile(number);
        if (thread_index() == threads - 1)
            start_map(arguments, tiles);
        zero_gap_rows(tiles, number, tile, pieces, arguments.results);
        if (tile.end == 0 && tile.segments == 0)
            return;

        // Load the rows, and mark where their segments begin.
        if constexpr (Policy::has_pairs)
            shared.segments.find(tiles, tile);
        const auto place_of = [&](u32 row) -> RowNumber {
            if constexpr (Policy::has_pairs)
                return {tiles.item_at(shared.segments.of(tile, row), tile.origin + row)};
            else
                return {tile.origin, row};
        };
        const u32 pitch = Policy::has_rows ? strips.columns : 1;
        pieces.start_load(shared.items, pitch, arguments.source.items(), tile.end, place_of);
        sync_block();
        mark_heads<threads>(shared.heads, tiles, tile);
        finish_copies_to_shared();
        sync_block();

        // Take the thread's run. Threads that are left over, and those past the last column, get one with no items.
        const bool has_run = thread_index() < strips.runs * pitch;
        const u32 run = has_run ? thread_index() / pitch : 0;
        const u32 column = has_run ? thread_index() - run * pitch : 0;
        const u32 own_run = has_run && column < pieces.columns.count ? run : threads;
        const u32 first_slot = run * run_length * pitch + column;
        Vector<Item, run_length> items;
#pragma unroll
        for (u32 row = 0; row < run_length; ++row)
            items.items[row] = shared.items[first_slot + row * pitch];
        ColumnJoiner<Slot, warps> joiner{shared.joiner, has_run ? column * strips.runs + run : thread_index()};
        const RunTotals<Slot, run_length, threads, ColumnJoiner<Slot, warps>> totals{
            joiner, shared.slots + thread_index(), bits_of_run<run_length>(tile, own_run, shared.heads.of_run(run)),
            ballot(own_run * run_length <= tile.end) != 0};
        sync_block();

        Steps steps(arguments);
        const u64 cut = (pieces.columns.first + column) * tiles.launch.tiles + number;
        const auto results =
            steps.map_run(items, totals, ForEachPart<Total, run_length>{arguments.map, tile, own_run, cut});
        if (tile.own_begin == tile.own_end)
            return;
        sync_block();
        if (totals.bits.own != 0) {
#pragma unroll
            for (u32 row = 0; row < run_length; ++row)
                shared.results[first_slot + row * pitch] = results.items[row];
        }
        sync_block();
        const Result* const own_results = shared.results + tile.own_begin * pitch + pieces.columns.own;
        pieces.for_each_row(tile.own_end - tile.own_begin, [&](u32 row) {
            pieces.write(arguments.results, place_of(tile.own_begin + row),
                         load_aligned<Policy::piece_items>(own_results + row * pitch));
        });
    }

private:
    using Item = typename Steps::Item;
    using Slot = typename Steps::Slot;
    using Total = typename Steps::Total;
    using Result = typename Steps::Result;
    static constexpr u32 warps = Policy::warps_per_block;
    static constexpr u32 threads = warps * warp_lanes;
    static constexpr u32 run_length = Policy::items_per_lane;

    struct Shared {
        // The items, the slots and the results use this memory one after another.
        union alignas(cache_line_bytes) {
            Item items[run_length * threads];
            Slot slots[run_length * threads];
            Result results[run_length * threads];
        };
        HeadMarks<run_length, threads> heads;
        typename ColumnJoiner<Slot, warps>::Shared joiner;
        Choose<Policy::has_pairs != 0, TileSegments<Policy>, u8> segments;
    };
    static_assert(sizeof(Shared) <= Policy::shared_bytes && sizeof(Total) == Policy::total_bytes,
                  "the host sizes the shared memory and the scratch by these");
};

// The blocks take the strips of the parts that are left in turn. A thread keeps the totals of its columns in registers.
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
            const auto place_of = [&](u32 row) { return RowNumber{part.first + skipped, row}; };
            pieces.read(arguments.source.items(), smaller(slice_rows, part.count - skipped), place_of,
                        [&](u32 row, const Vector<typename Steps::Item, piece_items>& piece) {
                            Vector<typename Steps::Result, piece_items> results;
#pragma unroll
                            for (u32 item = 0; item < piece_items; ++item)
                                results.items[item] = steps.apply(piece.items[item], finished[item]);
                            pieces.write(arguments.results, place_of(row), results);
                        });
        }
    }
};

} // namespace jitprim

#endif
