// Scans a few long segments of one size over rows, such as an outer axis. Shares would read those twice, so this is a
// one-pass scan: a block takes one tile of one strip, and looks back over the tiles above it.
#ifndef JITPRIM_KERNELS_COLUMN_SCAN_CUH
#define JITPRIM_KERNELS_COLUMN_SCAN_CUH

#include "../grid/look_back.cuh"
#include "../kernels/column_scan_launch.cuh"
#include "../warp/row_prefix.cuh"
#include "../warp/row_tile.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct ColumnScan : Kernel<Policy, Arguments> {
    static constexpr u32 warps = Policy::column_warps;
    static constexpr u32 threads_per_block = warps * warp_lanes;
    static constexpr u32 blocks_per_sm = Policy::column_blocks_per_sm;
    using Tile = RowTile<decltype(Arguments::source), Policy, true>;
    using Totals = typename Tile::Values;
    using Lane = RowLane<Policy>;

    struct Shared {
        Tile tiles[warps];
        Totals before[warps][Policy::most_group_lanes];
        u32 ticket;
    };

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const ColumnScanLaunch& launch = arguments.columns;
        const RowLayout& layout = launch.layout;
        Shared& shared = block_shared<Shared>();
        auto op = arguments.op.instance();
        const u32 warp = warp_index();
        Tile& tile = shared.tiles[warp];
        tile.clear_ends();

        // The strips of a row come one after another, so that blocks which run together read whole rows.
        if (thread_index() == 0)
            shared.ticket = take_tile({launch.words, static_cast<u32>(launch.tiles)});
        sync_block();
        const u32 ticket = shuffle(shared.ticket, 0);
        const u32 strip = ticket % layout.strips;
        const u32 segment = ticket / layout.strips / static_cast<u32>(launch.tiles);
        const u32 number = ticket / layout.strips % static_cast<u32>(launch.tiles);
        if (segment >= arguments.segment_count.of(launch.segments))
            return;
        const Lane lane(layout, strip);
        const u32 tile_rows = lane.tile_rows();
        const u64 block_first = u64{number} * warps * tile_rows;
        const auto block_rows =
            static_cast<u32>(smaller<u64>(arguments.segments.size - block_first, warps * tile_rows));
        const auto rows_of = [&](u32 any) {
            return smaller(larger(block_rows, any * tile_rows) - any * tile_rows, tile_rows);
        };
        const u32 rows = rows_of(warp);
        const u64 first = arguments.segments.begin(segment) + block_first + warp * tile_rows;

        // Each warp scans its own rows.
        if (rows != 0) {
            const auto& source = arguments.source.iterator;
            const auto row_at = [&](u32 step) {
                return RowNumber{first, smaller(Tile::loaded_row(lane, step), rows - 1)};
            };
            typename Tile::Loads loads;
            loads.load_keys(source, row_at);
            loads.fetch(source, row_at, lane.columns, layout.is_aligned != 0);
            auto run = tile.fold_runs(source, loads, lane, rows, 0, {}, false, op);
            tile.join_runs(run, lane, op);
        }
        sync_block();

        // Each warp then takes the columns of one lane, and finds what lies above each warp's rows.
        const ByColumn<decltype(op)> join{op};
        const u32 warp_rows = rows_of(lane_index());
#pragma unroll 1
        for (u32 place = warp; place < layout.group_lanes; place += warps) {
            Totals total{};
            if (warp_rows != 0)
                total = shared.tiles[lane_index()].at(Lane(layout, strip, place), warp_rows - 1);
            total = warp_scan<1>(total, join, warp_rows != 0 ? lane_index() : 0);
            const u64 tree = (u64{segment} * layout.strips + strip) * layout.group_lanes + place;
            const LookBackMemory memory{launch.words + tree * launch.words_per_tree, static_cast<u32>(launch.tiles)};
            const Totals above =
                shuffle(LookBack<Totals, 1>::in_one_warp(memory, number, shuffle(total, warps - 1), join), 0);
            if (lane_index() == 0)
                shared.before[0][place] = above;
            if (lane_index() + 1 < warps && warp_rows != 0)
                shared.before[lane_index() + 1][place] = RowPrefix<Totals>{above, number != 0}.then(total, op);
        }
        sync_block();

        if (rows == 0 || !lane.is_active)
            return;
        auto prefix = prefix_of<Totals>(arguments.start, segment, lane.columns);
        if (number != 0 || warp != 0)
            prefix = {prefix.then(shared.before[warp][lane.place], op), true};
#pragma unroll 2
        for (u32 row = lane.group; row < rows; row += layout.groups) {
            Totals totals = prefix.total;
            if (row >= Policy::is_exclusive)
                totals = prefix.then(tile.at(lane, row - Policy::is_exclusive), op);
            store_converted_row(arguments.results, {first, row}, lane.columns, layout.is_aligned != 0, totals);
        }
    }
};

} // namespace jitprim

#endif
