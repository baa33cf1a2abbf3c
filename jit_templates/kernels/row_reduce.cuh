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
            if (walk.lane.is_active)
                write_segments(walk, window, tile, op);
        });
    }

private:
    // The groups take the segments that end in the tile in turn, so neighbouring lanes write neighbouring results.
    template <class Op>
    static JITPRIM_DEVICE void write_segments(const Walk& walk, const RowWindow& window, const FoldedTile& tile,
                                              Op& op) {
        const Arguments& arguments = walk.arguments;
        const auto& lane = walk.lane;
        const Share& share = walk.share;
        const u32* const bounds = walk.memory.table.bounds;
        const u64 first_skip = window.start.segment == share.start.segment ? share.start.skip : 0;
        const auto open_one = static_cast<u32>(smaller<u64>(share.stop.segment - window.start.segment, ~0U));
#pragma unroll 1
        for (u32 segment = tile.first_segment + lane.group; segment < tile.end_segment; segment += lane.layout.groups) {
            const u32 begin = bounds[segment];
            const u32 end = bounds[segment + 1];
            const u64 earlier_shares_rows = segment == 0 ? first_skip : 0;
            const auto first_place = static_cast<u32>(segment == 0 ? first_skip : window.start.skip + begin);
            typename Walk::Totals totals{};
            if (end != begin) {
                const auto values = walk.memory.tile.at(lane, end - 1 - tile.first);
#pragma unroll
                for (u32 item = 0; item < Walk::Tile::items; ++item)
                    totals.items[item] = Fold::total_of(values.items[item], first_place, earlier_shares_rows);
            }
            if (segment == open_one || earlier_shares_rows != 0) {
                walk.part_in(segment == open_one ? arguments.launch.open_parts : arguments.launch.closing_parts) =
                    totals;
                continue;
            }
            const ItemCount count{end - begin + (segment == 0 ? window.start.skip : 0)};
            write_row(arguments.sink, {window.start.segment, segment}, lane.columns, lane.layout.is_aligned != 0,
                      totals, count, op);
        }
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
