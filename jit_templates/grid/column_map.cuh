// The kernels of segment_map.cuh for rows, and for segments with begins and ends, whose items are rows of one column.
//
// A block holds a strip of a tile's rows, and a thread has a run of consecutive rows in one column. The columns are
// joined as if they lay end to end, with a head where each begins.
#ifndef JITPRIM_GRID_COLUMN_MAP_CUH
#define JITPRIM_GRID_COLUMN_MAP_CUH

#include "../block/row_pieces.cuh"
#include "../grid/column_parts.cuh"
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
        const u32 strip = block_index() - number * strips.count;
        const RowPieces<Policy> pieces(strips, strip);
        shared.heads.clear_run(thread_index());
        wait_for_previous_kernel();
        admit_next_kernel();
        const SegmentTiles<Arguments, Policy> tiles(arguments);
        lay_out_small_call(tiles);
        const SegmentTile tile = tiles.tile(number);
        if (tiles.is_past_counts(number, tile))
            return;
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
        if (!Policy::has_pairs && thread_index() == threads - 1 && strip == 0) {
            tiles.prefetch_later_tile(number, [&](const SegmentTile& later) {
                prefetch_rows(arguments.source.items(), later.origin, later.end, strips.width);
            });
        }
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
            items.items[row] = (shared.items + first_slot)[row * pitch];
        Steps steps(arguments);
        const u64 cut = (pieces.columns.first + column) * tiles.launch.tiles + number;
        if (tile.segments == 0) {
            const Total total = fold_columns(steps, items, tile.end, own_run, pitch);
            if (own_run == 0)
                give_inner_total(arguments.map, tile, cut, total);
            return;
        }

        ColumnJoiner<Slot, warps> joiner{shared.joiner, has_run ? column * strips.runs + run : thread_index()};
        const RunTotals<Slot, run_length, threads, ColumnJoiner<Slot, warps>> totals{
            joiner, shared.slots + thread_index(), bits_of_run<run_length>(tile, own_run, shared.heads.of_run(run)),
            ballot(own_run * run_length <= tile.end) != 0};
        sync_block();
        const auto results =
            steps.map_run(items, totals, ForEachPart<Total, run_length>{arguments.map, tile, own_run, cut});
        sync_block();
        if (totals.bits.own != 0) {
            // Recompute the address. Otherwise the compiler would keep the items' addresses in registers until here.
            Result* const own = shared.results + as_new(first_slot);
#pragma unroll
            for (u32 row = 0; row < run_length; ++row)
                own[row * pitch] = results.items[row];
        }
        sync_block();
        const Result* const own_results = shared.results + tile.own_begin * pitch + pieces.columns.own;
        pieces.write_rows(
            arguments.results, tile.own_end - tile.own_begin, [&](u32 row) { return place_of(tile.own_begin + row); },
            [&](u32 row) { return load_aligned<Policy::piece_items>(own_results + row * pitch); });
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
        union {
            typename ColumnJoiner<Slot, warps>::Shared joiner;
            Total run_totals[threads];
        };
        Choose<Policy::has_pairs != 0, TileSegments<Policy>, u8> segments;
    };
    static_assert(sizeof(Shared) <= Policy::shared_bytes && sizeof(Total) == Policy::total_bytes,
                  "the host sizes the shared memory and the scratch by these");

    // For a tile in which no segment ends. The first run of each column gets that column's total.
    static JITPRIM_DEVICE Total fold_columns(Steps& steps, const Vector<Item, run_length>& items, u32 rows, u32 run,
                                             u32 pitch) {
        Total* const own = dynamic_shared<Shared>()->run_totals + thread_index();
        const u32 runs = (rows + run_length - 1) / run_length;
        Total total = steps.no_total();
        if (run < runs)
            steps.append(total, false, items, 0, rows - run * run_length);
#pragma unroll 1
        for (u32 step = 1; step < runs; step *= 2) {
            const u32 place = run & (2 * step - 1);
            if (place == step)
                *own = total;
            sync_block();
            if (place == 0 && run + step < runs)
                total = steps.join(total, own[step * pitch]);
        }
        return total;
    }
};

} // namespace jitprim

#endif
