// Segmented reduce over rows, in the shares of grid/row_shares.cuh.
#ifndef JITPRIM_KERNELS_ROW_REDUCE_CUH
#define JITPRIM_KERNELS_ROW_REDUCE_CUH

#include "../grid/row_shares.cuh"

namespace jitprim {

// Writes the results of the segments that lie in one share, and the parts of the others.
template <class Arguments, class Policy>
struct RowReduceShares : Kernel<Policy, Arguments> {
    using Walk = RowWalk<Arguments, Policy, false>;
    using Fold = typename Walk::Tile::Fold;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        Walk walk{arguments};
        if (!walk.start())
            return;
        auto op = arguments.op.instance();
        walk.walk(walk.share.start, op, [&](const RowWindow& window, const FoldedTile& tile) {
            if (!walk.lane.is_active || tile.first_segment == tile.end_segment)
                return;
            const u32 first = larger(tile.first_segment, window.first_whole);
            const u32 end = smaller(tile.end_segment, window.end_whole);
            if (Policy::piece_items == 1 || walk.lane.layout.is_aligned != 0)
                write_results<true>(walk, window, first, end, tile.first, op);
            else
                write_results<false>(walk, window, first, end, tile.first, op);
            // The segments before `first` and from `end` on are split by a cut. One segment may be split at both ends.
            if (walk.lane.group == 0 && tile.first_segment < first && end != 0)
                write_part(walk, window, 0, tile.first);
            if (walk.lane.group == 0 && end < tile.end_segment)
                write_part(walk, window, end, tile.first);
        });
    }

private:
    // The groups take the segments that end in the tile in turn, so neighbouring lanes write neighbouring results.
    template <bool is_aligned, class Op>
    static JITPRIM_DEVICE void write_results(const Walk& walk, const RowWindow& window, u32 first, u32 end,
                                             u32 tile_first, Op& op) {
        const auto& lane = walk.lane;
        const u32* const bounds = walk.memory.table.bounds;
#pragma unroll 1
        for (u32 segment = first + lane.group; segment < end; segment += lane.layout.groups) {
            const u32 begin = bounds[segment];
            const u32 rows = bounds[segment + 1] - begin;
            // Only a window's first segment can have rows in earlier windows.
            const u64 skip = window.start.skip;
            const ItemCount count{rows + (walk.arguments.sink.needs_count && segment == 0 ? skip : 0)};
            const u32 first_place = segment == 0 ? 0 : static_cast<u32>(skip) + begin;
            write_row(walk.arguments.sink, {window.start.segment, segment}, lane.columns, is_aligned,
                      totals_at(walk, larger(begin + rows - tile_first, 1U) - 1, first_place, 0), count, op);
        }
    }

    // For the share's first or last segment, if a cut splits it.
    static JITPRIM_DEVICE void write_part(const Walk& walk, const RowWindow& window, u32 segment, u32 tile_first) {
        const RowSharesLaunch& launch = walk.arguments.launch;
        const u32* const bounds = walk.memory.table.bounds;
        const u64 earlier_rows = segment < window.first_whole ? walk.share.start.skip : 0;
        const auto first_place = static_cast<u32>(segment == 0 ? earlier_rows : window.start.skip + bounds[segment]);
        walk.part_in(segment == window.end_whole ? launch.open_parts : launch.closing_parts) =
            totals_at(walk, bounds[segment + 1] - 1 - tile_first, first_place, earlier_rows);
    }

    // An empty segment has no row in the tile. It gets the total of some other row, which no sink reads.
    static JITPRIM_DEVICE typename Walk::Totals totals_at(const Walk& walk, u32 row, u32 first_place, u64 first_index) {
        return totals_of<Fold>(walk.memory.tile.at(walk.lane, row), first_place, first_index);
    }
};

// Writes the results of the segments that the cuts split. The share in which such a segment ends takes it.
template <class Arguments, class Policy>
struct RowReduceJoin : Kernel<Policy, Arguments> {
    static constexpr u32 blocks_per_sm = 1;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const RowSharesLaunch& launch = arguments.launch;
        const PartsJoin<Arguments, Policy> parts{launch};
        if (!parts.start())
            return;
        auto op = arguments.op.instance();
        const Cut cut = parts.cut_at(parts.share);
        const bool closes = cut.skip != 0 && parts.cut_at(parts.share + 1).segment != cut.segment;
        const auto before = parts.total_before(cut, closes, op);
        if (!closes)
            return;
        const auto totals = ByColumn<decltype(op)>{op}(before, parts.parts_in(launch.closing_parts)[parts.share]);
        const ItemCount count{arguments.sink.needs_count ? arguments.segments.range(cut.segment).count : 1};
        write_row(arguments.sink, {cut.segment}, parts.columns(), launch.layout.is_aligned != 0, totals, count, op);
    }
};

} // namespace jitprim

#endif
