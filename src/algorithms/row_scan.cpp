#include "algorithms/row_scan.hpp"

#include "algorithms/reduction.hpp"
#include "algorithms/row_shares.hpp"
#include "algorithms/scanning.hpp"
#include "grid/look_back_layout.cuh"
#include "kernels/column_scan_launch.cuh"

#include <optional>

namespace jitprim {
namespace {

constexpr Computed<ColumnScanLaunch> columns_parameter{Role<ColumnScanLaunch>{"columns"}};

// If `needs_segment`, a result depends on the number of its segment. The other three shape the kernel ColumnScan, which
// a plan lacks if it has no warps.
JITPRIM_POLICY(RowScanPolicy, needs_segment, column_warps, column_blocks_per_sm, most_group_lanes);

constexpr u32 columns_kernel = 2;

// Each lane of a group costs a look-back, so strips are narrow. They still cover a cache line.
constexpr u32 most_column_warps = 8;
constexpr u32 most_group_lanes = 8;
constexpr u64 most_look_back_bytes = 192 << 20;

RowScanPolicy write_column_scan(SourceWriter& source, u64 value_bytes) {
    const auto rows = source.policy<RowPolicy>();
    const u32 group_lanes = most_group_lanes;
    const u64 warp_bytes =
        row_tile_bytes(rows, value_bytes) + value_bytes * lane_columns(rows) * group_lanes + limits::alignment;
    const auto warps = static_cast<u32>(smaller<u64>(most_static_shared_bytes / warp_bytes, most_column_warps));
    if (warps < 2)
        return {};
    source.include("kernels/column_scan.cuh");
    source.parameter("columns", columns_parameter.as("ColumnScanLaunch"));
    source.kernel("jitprim_column_scan", "ColumnScan");
    constexpr u32 warps_per_sm = 32; // with 64 registers each
    return {.column_warps = warps,
            .column_blocks_per_sm = smaller(warps_per_sm / warps, 5U),
            .most_group_lanes = group_lanes};
}

// Shares read the rows before each cut twice, back to the start of the segment. That counts only if segments are few.
std::optional<ColumnScanLaunch> plan_column_scan(const Run& run, const Segments& segments, const RowShares& shares) {
    const auto& policy = run.policy<RowScanPolicy>();
    if (policy.column_warps == 0 || !shares.is_split() || segments.count >= 2 * shares.count())
        return std::nullopt;
    const RowLayout layout = lay_out_rows(run, policy.most_group_lanes);
    const u64 tiles =
        divide_up(segments.size, u64{policy.column_warps} * layout.groups * run.policy<RowPolicy>().rows_per_lane);
    const u64 words = look_back_words(tiles, lane_columns(run.policy<RowPolicy>()) *
                                                 run.policy<AccumulatorPolicy>().accumulator_bytes);
    const u64 trees = segments.count * layout.strips * layout.group_lanes;
    if (tiles < 2 || words > most_look_back_bytes / sizeof(u64) / trees)
        return std::nullopt;
    return ColumnScanLaunch{.layout = layout, .segments = segments.count, .tiles = tiles, .words_per_tree = words};
}

void enqueue_column_scan(Run& run, const Segments& segments, ColumnScanLaunch launch) {
    const u64 strips = launch.segments * launch.layout.strips;
    const u64 bytes = strips * launch.layout.group_lanes * launch.words_per_tree * sizeof(u64);
    ScratchLayout layout;
    layout.add(bytes);
    if (!run.prepare(layout))
        return;
    segments.set_parameter(run);
    launch.words = reinterpret_cast<u64*>(run.acquire_scratch());
    run.set(columns_parameter, launch);
    enqueue_zeroing(launch.words, bytes, run.stream);
    run.launch(columns_kernel, {.blocks = blocks_for(strips * launch.tiles, 1),
                                .threads_per_block = run.policy<RowScanPolicy>().column_warps * warp_lanes});
}

} // namespace

void write_row_scan(SourceWriter& source, const Type& accumulator) {
    const Request& request = source.request();
    require_room_for_rows(role::out.name, request[role::out]);
    require_honoured_determinism(request, accumulator);
    source.include("kernels/row_scan.cuh");
    source.kernel("jitprim_row_scan_shares", "RowScanShares");
    source.kernel("jitprim_row_scan_carries", "RowScanCarries");
    write_row_shares(source, {accumulator.size, accumulator.size});
    const bool has_out_begins = request.has(role::out_begins);
    RowScanPolicy policy = request.has(role::segments.begins) || has_out_begins
                               ? RowScanPolicy{}
                               : write_column_scan(source, accumulator.size);
    policy.needs_segment = has_out_begins || request.has(role::device_init);
    source.add_policy(policy);
}

void enqueue_row_scan(Run& run, const Segments& segments, u64 rows, void (*set_arguments)(Run&)) {
    RowShares shares(run, segments, rows, 1);
    if (const auto launch = plan_column_scan(run, segments, shares))
        return enqueue_column_scan(run, segments, *launch);
    if (!run.prepare(shares.layout()))
        return;
    set_arguments(run);
    RowSharesLaunch* const launch = shares.start();
    if (launch == nullptr)
        return;
    if (shares.is_split()) {
        launch->finds_carries = 1;
        shares.enqueue_shares();
        shares.enqueue_join();
        launch->finds_carries = 0;
    }
    shares.enqueue_shares();
}

} // namespace jitprim
