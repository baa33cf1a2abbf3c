// Segments of rows, in equal shares. A warp walks one share of one strip, window by window and tile by tile.
//
// A segment that the cuts split leaves a part in each of its shares, and a later pass joins those in order.
#ifndef JITPRIM_GRID_ROW_SHARES_CUH
#define JITPRIM_GRID_ROW_SHARES_CUH

#include "../warp/reduce.cuh"
#include "../warp/row_tile.cuh"
#include "../warp/row_window.cuh"

namespace jitprim {

// A tile that has been folded. The same in every lane.
struct FoldedTile {
    u32 first; // the position of its first row
    u32 rows;
    u32 first_segment; // The window's segments from this one up to `end_segment` end in the tile.
    u32 end_segment;
};

template <class Arguments, class Policy, bool keeps_all>
struct RowWalk {
    using Input = decltype(Arguments::source);
    using Tile = RowTile<Input, Policy, keeps_all>;
    using Table = RowTable<decltype(Arguments::segments), Policy::segments_per_lane>;
    using Totals = Vector<typename Tile::Fold::Total, Tile::items>;
    static_assert(sizeof(Totals) == Policy::part_bytes, "the host sizes the scratch by this");

    struct Memory {
        Tile tile;
        Table table;
    };
    static_assert(sizeof(Memory) <= Policy::warp_bytes, "the host sizes the shared memory by this");

    const Arguments& arguments;
    Memory& memory = dynamic_shared<Memory>()[warp_index()];
    u32 warp = warp_in_grid(arguments.launch);
    u32 number = warp / arguments.launch.layout.strips; // the number of the share
    u32 strip = warp - number * arguments.launch.layout.strips;
    RowLane<Policy> lane{arguments.launch.layout, strip};
    Share share{};

    // If `is_open`, the next row continues a segment whose rows so far have this total.
    typename Tile::Values carry{};
    bool is_open = false;

    // Returns false for a warp that has no share.
    JITPRIM_DEVICE bool start() {
        const RowSharesLaunch& launch = arguments.launch;
        wait_for_previous_kernel();
        admit_next_kernel();
        if (number >= launch.shares)
            return false;
        share = find_share<Policy::can_measure != 0>(arguments.segments, arguments.segment_count.of(launch.segments),
                                                     launch, number);
        if (launch.is_split != 0 && strip == 0 && lane_index() == 0)
            launch.cuts[number + 1] = share.stop;
        return true;
    }

    // The lane's place among the parts of this share.
    JITPRIM_DEVICE Totals& part_in(void* parts) const {
        const u64 column = u64{strip} * lane.layout.group_lanes + lane.place;
        return static_cast<Totals*>(parts)[column * arguments.launch.shares + number];
    }

    // Calls finish(window, folded tile) for each tile from `start` on. `carry` and `is_open` are then still those from
    // before the tile. A window with no rows has one tile, which is empty.
    template <class Op, class Finish>
    JITPRIM_DEVICE void walk(Cut start, Op& op, Finish finish) {
        // A multiple of the tile's rows, so that a segment continues from one window to the next just as it does
        // between tiles.
        const u32 most_rows = lane.tile_rows() << 20;
#pragma unroll 1
        while (start.segment < share.stop.segment ||
               (start.segment == share.stop.segment && start.skip < share.stop.skip)) {
            const RowWindow window = memory.table.fill(arguments.segments, share, start, most_rows);
            walk_window(window, op, finish);
            start = window.next();
        }
    }

private:
    // The loads run one tile ahead of the fold, and their keys two.
    template <class Op, class Finish>
    JITPRIM_DEVICE void walk_window(const RowWindow& window, Op& op, Finish finish) {
        const auto& source = arguments.source.iterator;
        const u32 tile_rows = lane.tile_rows();
        Tile& tile = memory.tile;
        typename Tile::Loads loads;
        const auto rows_from = [&](u32 first) {
            return [&, first](u32 step) {
                return memory.table.row_at(window, smaller(first + Tile::loaded_row(lane, step), window.rows - 1));
            };
        };

        u32 done_segments = 0;
        constexpr u32 lead = Tile::Loads::Access::has_keys ? 2 : 1;
#pragma unroll 1
        for (u32 first = 0 - lead * tile_rows; static_cast<i32>(first) < static_cast<i32>(larger(window.rows, 1U));
             first += tile_rows) {
            const bool has_begun = static_cast<i32>(first) >= 0;
            FoldedTile folded{first, smaller(tile_rows, window.rows - first), done_segments, done_segments};
            const bool has_rows = has_begun && folded.rows != 0;
            typename Tile::Run run;
            if (has_begun)
                done_segments = folded.end_segment = mark_ends(window, folded);
            if (has_rows) {
                const auto first_place = static_cast<u32>(window.start.skip) + first;
                run = tile.fold_runs(source, loads, lane, folded.rows, first_place, carry, is_open, op);
            }
            if (first + tile_rows < window.rows)
                loads.fetch(source, rows_from(first + tile_rows), lane.columns, lane.layout.is_aligned != 0);
            else
                loads.forget_rows();
            if (first + 2 * tile_rows < window.rows)
                loads.load_keys(source, rows_from(first + 2 * tile_rows));
            if (has_rows)
                tile.join_runs(run, lane, op);
            if (has_begun && arguments.launch.keeps_step != 0)
                sync_block();
            if (has_begun)
                finish(window, folded);
            if (has_rows) {
                carry = tile.at(lane, folded.rows - 1);
                is_open = !tile.is_end(folded.rows - 1);
            }
        }
    }

    // Returns how many segments of the window end in the tile or before it.
    JITPRIM_DEVICE u32 mark_ends(const RowWindow& window, const FoldedTile& folded) {
        sync_warp();
        memory.tile.clear_ends();
        sync_warp();
        u32 ended = folded.first_segment;
#pragma unroll 1
        for (u32 found = warp_lanes; found == warp_lanes; ended += found) {
            const u32 segment = ended + lane_index();
            const u32 end = segment < window.segments ? memory.table.bounds[segment + 1] - folded.first : ~0U;
            if (end - 1 < folded.rows)
                memory.tile.mark_end(end - 1);
            found = count_ones(ballot(end <= folded.rows));
        }
        sync_warp();
        return ended;
    }
};

// A lane of the pass that joins the parts. A warp takes 32 consecutive shares, for one lane of one strip's group.
template <class Arguments, class Policy>
struct PartsJoin {
    using Totals = typename RowWalk<Arguments, Policy, false>::Totals;

    const RowSharesLaunch& launch;
    u32 warp = warp_in_grid(launch);
    u32 column = warp / ((launch.shares + warp_lanes - 1) / warp_lanes);
    u32 share = (warp - column * ((launch.shares + warp_lanes - 1) / warp_lanes)) * warp_lanes + lane_index();

    // Returns false for a warp that has no work.
    JITPRIM_DEVICE bool start() const {
        wait_for_previous_kernel();
        admit_next_kernel();
        return column < launch.layout.strips * launch.layout.group_lanes;
    }

    // Where a share begins. For a number outside all shares, this gives a cut that splits no segment.
    JITPRIM_DEVICE Cut cut_at(u32 number) const { return number - 1 < launch.shares ? launch.cuts[number] : Cut{}; }

    JITPRIM_DEVICE Totals* parts_in(void* parts) const {
        return static_cast<Totals*>(parts) + u64{column} * launch.shares;
    }

    JITPRIM_DEVICE typename RowLane<Policy>::Columns columns() const {
        const u32 strip = column / launch.layout.group_lanes;
        return RowLane<Policy>(launch.layout, strip, column - strip * launch.layout.group_lanes).columns;
    }

    // `cut` is the start of the lane's share. This gives the total of the rows that the segment there has in earlier
    // shares. The whole warp calls it, and the lanes with `needs` set get the result.
    template <class Op>
    JITPRIM_DEVICE Totals total_before(Cut cut, bool needs, Op& op) const {
        const ByColumn<Op> join{op};
        const Totals* const parts = parts_in(launch.open_parts);
        const Cut previous = cut_at(share - 1);
        const bool goes_back = cut.skip != 0 && previous.skip != 0 && previous.segment == cut.segment;
        Totals total{};
        if (cut.skip != 0)
            total = parts[share - 1];

        // The first lanes may be in a segment that began before the parts which this warp has.
        const u32 first_lanes = count_trailing_zeros(~ballot(goes_back));
        if (ballot(needs && lane_index() < first_lanes) != 0) {
            const u32 end = shuffle(share, 0) - 1;
            const u64 segment = shuffle(cut.segment, 0);
            const auto first = static_cast<u32>(search_in_halves(end, [&](u64 number) {
                const Cut stop = launch.cuts[number + 1];
                return stop.segment == segment && stop.skip != 0;
            }));
            const Totals earlier = fold_parts(parts + first, end - first, join);
            if (lane_index() == 0)
                total = join(earlier, total);
        }
        return warp_scan<1>(total, join, lanes_from_head(!goes_back || lane_index() == 0));
    }

private:
    // Lane 0 gets the result.
    template <class Join>
    static JITPRIM_DEVICE Totals fold_parts(const Totals* parts, u32 count, const Join& join) {
        constexpr u32 in_flight = larger<u32>(128 / larger<u32>(sizeof(Totals), vector_bytes), 1);
        const u32 each = (count + warp_lanes - 1) / warp_lanes;
        const u32 first = smaller(lane_index() * each, count);
        const u32 end = smaller(first + each, count);
        Totals total{};
#pragma unroll 1
        for (u32 next = first; next < end; next += in_flight) {
            Totals loaded[in_flight];
#pragma unroll
            for (u32 part = 0; part < in_flight; ++part)
                loaded[part] = parts[smaller(next + part, end - 1)];
#pragma unroll
            for (u32 part = 0; part < in_flight; ++part) {
                if (next + part == first)
                    total = loaded[part];
                else if (next + part < end)
                    total = join(total, loaded[part]);
            }
        }
        return warp_reduce(total, join, count_ones(ballot(first < end)));
    }
};

} // namespace jitprim

#endif
