// Scans a few long segments of one size over rows, such as an outer axis. Shares would read those twice, so this is a
// one-pass scan, in which a tile of one strip looks back over the tiles above it.
//
// A tile waits far longer for that than for its loads. So a resident block works on three tiles at once: it loads the
// next one, scans the current one in shared memory, and writes the previous one, whose look-back has had time by then.
#ifndef JITPRIM_KERNELS_COLUMN_SCAN_CUH
#define JITPRIM_KERNELS_COLUMN_SCAN_CUH

#include "../grid/column_look_back.cuh"
#include "../kernels/column_scan_launch.cuh"
#include "../warp/row_prefix.cuh"
#include "../warp/row_tile.cuh"

namespace jitprim {

// The rows of one strip that a block takes at once. Each warp has consecutive ones.
struct StripTile {
    u32 segment;
    u32 strip;
    u32 number; // counted down its strip of the segment
    u32 rows;   // 0 if there is no tile
};

template <class Arguments, class Policy>
struct ColumnScan : Kernel<Policy, Arguments> {
    static constexpr u32 warps = Policy::column_warps;
    static constexpr u32 threads_per_block = warps * warp_lanes;
    static constexpr u32 blocks_per_sm = 1;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        Shared& shared = *dynamic_shared<Shared>();
        const ColumnScan block{{}, arguments, shared};
        const auto& source = arguments.source.iterator;
        const u64 segments = arguments.segment_count.of(block.launch.segments);
        auto op = arguments.op.instance();
        for (Stage& stage : shared.stages)
            stage.tiles[block.warp].clear_ends();
        // Tiles are numbered as blocks ask for them, so a block waits only for blocks that are already running.
        if (thread_index() == 0)
            shared.ticket = atomic_add(block.launch.tickets, 1U);
        sync_block();

        typename Tile::Loads loads;
        StripTile previous{};
        StripTile current{};
#pragma unroll 1
        for (u32 turn = 0;; turn ^= 1) {
            Stage& stage = shared.stages[turn];
            Tile& tile = stage.tiles[block.warp];
            const StripTile next = block.tile_of(shuffle(shared.ticket, 0), segments);
            if (previous.rows + current.rows + next.rows == 0)
                return;
            u32 ticket = ~0U;
            if (thread_index() == 0 && next.rows != 0)
                ticket = atomic_add(block.launch.tickets, 1U);

            typename Tile::Run run;
            const u32 rows = block.rows_of(current, block.warp);
            if (rows != 0)
                run = tile.fold_runs(source, loads, block.lane, rows, 0, {}, false, op);
            block.load(loads, next);
            if (rows != 0)
                tile.join_runs(run, block.lane, op);
            sync_block();

            block.announce(stage, current, op);
            block.gather_upper_levels(shared.stages[turn ^ 1], previous, op);
            if (thread_index() == 0)
                shared.ticket = ticket;
            sync_block();

            block.write(shared.stages[turn ^ 1], previous, op);
            block.gather_lowest_level(stage, current, op);
            previous = current;
            current = next;
        }
    }

    using Tile = RowTile<decltype(Arguments::source), Policy, true>;
    using Totals = typename Tile::Values;
    using Lane = RowLane<Policy>;

    // The totals are indexed by the place of a lane in its group.
    struct Stage {
        Tile tiles[warps];
        Totals through_warp[warps][Policy::most_group_lanes];
        Totals left_of_level[ColumnScanLaunch::most_levels][Policy::most_group_lanes];
    };

    struct Shared {
        Stage stages[2];
        u32 ticket;
    };
    static_assert(sizeof(Shared) <= Policy::column_bytes, "the host sizes the shared memory by this");

    const Arguments& arguments;
    Shared& shared;
    const ColumnScanLaunch& launch = arguments.columns;
    u32 warp = warp_index();
    Lane lane{launch.layout, 0};

    // The strips of a row come one after another, so that blocks which run together read whole rows.
    JITPRIM_DEVICE StripTile tile_of(u32 ticket, u64 segments) const {
        const u32 across = ticket / launch.layout.strips;
        const u32 segment = across / launch.tiles;
        const u32 number = across - segment * launch.tiles;
        const u64 rows =
            smaller<u64>(arguments.segments.size - u64{number} * warps * lane.tile_rows(), warps * lane.tile_rows());
        return {segment, ticket - across * launch.layout.strips, number,
                segment < segments ? static_cast<u32>(rows) : 0};
    }

    JITPRIM_DEVICE u32 rows_of(const StripTile& tile, u32 any_warp) const {
        const u32 before = any_warp * lane.tile_rows();
        return smaller(larger(tile.rows, before) - before, lane.tile_rows());
    }

    JITPRIM_DEVICE u64 own_first_row(const StripTile& tile) const {
        return arguments.segments.begin(tile.segment) + (u64{tile.number} * warps + warp) * lane.tile_rows();
    }

    JITPRIM_DEVICE ColumnLookBack<Totals> look_back(const StripTile& tile, u32 place) const {
        const u64 tree = (u64{tile.segment} * launch.layout.strips + tile.strip) * launch.layout.group_lanes + place;
        return {launch.words + tree * launch.words_per_tree, launch.tiles, tile.number};
    }

    JITPRIM_DEVICE void load(typename Tile::Loads& loads, const StripTile& tile) const {
        const u32 rows = rows_of(tile, warp);
        if (rows == 0)
            return loads.forget_rows();
        const u64 first = own_first_row(tile);
        const auto row_at = [&](u32 step) { return RowNumber{first, smaller(Tile::loaded_row(lane, step), rows - 1)}; };
        loads.load_keys(arguments.source.iterator, row_at);
        loads.fetch(arguments.source.iterator, row_at, lane.columns_in(tile.strip), launch.layout.is_aligned != 0);
    }

    // Each warp takes the columns of one place. It scans the totals of all warps, and publishes the last.
    template <class Op>
    JITPRIM_DEVICE void announce(Stage& stage, const StripTile& tile, Op& op) const {
        const ByColumn<Op> join{op};
        const u32 rows = rows_of(tile, lane_index());
#pragma unroll 1
        for (u32 place = warp; place < launch.layout.group_lanes && tile.rows != 0; place += warps) {
            Lane other = lane;
            other.place = place;
            Totals total{};
            if (rows != 0)
                total = stage.tiles[lane_index()].at(other, rows - 1);
            total = warp_scan<1>(total, join, rows != 0 ? lane_index() : 0);
            if (lane_index() == warps - 1 && look_back(tile, place).completes(0))
                look_back(tile, place).publish(0, total);
            if (rows != 0)
                stage.through_warp[lane_index()][place] = total;
        }
    }

    // Many later tiles need the node above, so it is published now and not in the next turn.
    template <class Op>
    JITPRIM_DEVICE void gather_lowest_level(Stage& stage, const StripTile& tile, Op& op) const {
        const ByColumn<Op> join{op};
#pragma unroll 1
        for (u32 place = warp; place < launch.layout.group_lanes && tile.rows != 0; place += warps) {
            const auto tree = look_back(tile, place);
            if (tree.left_siblings(0) == 0)
                break;
            const Totals left = tree.gather(0, join);
            if (lane_index() != 0)
                continue;
            stage.left_of_level[0][place] = left;
            if (tree.completes(1))
                tree.publish(1, join(left, stage.through_warp[warps - 1][place]));
        }
        sync_warp();
    }

    // Each level of each place has a warp of its own, counted from the last warp down, since the first warps are busy
    // in announce().
    template <class Op>
    JITPRIM_DEVICE void gather_upper_levels(Stage& stage, const StripTile& tile, Op& op) const {
        const ByColumn<Op> join{op};
        const u32 places = launch.layout.group_lanes;
#pragma unroll 1
        for (u32 job = warps - 1 - warp; job < places * (launch.levels - 1) && tile.rows != 0; job += warps) {
            const u32 level = 1 + job / places;
            const auto tree = look_back(tile, job % places);
            if (tree.left_siblings(level) == 0)
                continue;
            const Totals left = tree.gather(level, join);
            if (lane_index() == 0)
                stage.left_of_level[level][job % places] = left;
        }
    }

    template <class Op>
    JITPRIM_DEVICE void write(const Stage& stage, const StripTile& tile, Op& op) const {
        const u32 rows = rows_of(tile, warp);
        if (rows == 0 || !lane.is_active)
            return;
        const ByColumn<Op> join{op};
        const auto tree = look_back(tile, lane.place);
        RowPrefix<Totals> above{{}, false};
#pragma unroll 1
        for (u32 level = 0; level < launch.levels; ++level) {
            if (tree.left_siblings(level) == 0)
                continue;
            const Totals left = stage.left_of_level[level][lane.place];
            above = {above.is_operand ? join(left, above.total) : left, true};
            if (thread_index() < launch.layout.group_lanes && level != 0 && tree.completes(level + 1))
                tree.publish(level + 1, join(above.total, stage.through_warp[warps - 1][lane.place]));
        }
        if (warp != 0)
            above = {above.then(stage.through_warp[warp - 1][lane.place], op), true};

        const auto columns = lane.columns_in(tile.strip);
        auto prefix = prefix_of<Totals>(arguments.start, tile.segment, columns, launch.layout.is_aligned != 0);
        if (above.is_operand)
            prefix = {prefix.then(above.total, op), true};
        const u64 first = own_first_row(tile);
#pragma unroll 2
        for (u32 row = lane.group; row < rows; row += launch.layout.groups) {
            Totals totals = prefix.total;
            if (row >= Policy::is_exclusive)
                totals = prefix.then(stage.tiles[warp].at(lane, row - Policy::is_exclusive), op);
            store_converted_row(arguments.results, {first, row}, columns, launch.layout.is_aligned != 0, totals);
        }
    }
};

} // namespace jitprim

#endif
