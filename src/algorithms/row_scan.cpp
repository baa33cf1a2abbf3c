#include "algorithms/row_scan.hpp"

#include "algorithms/reduction.hpp"
#include "algorithms/row_shares.hpp"
#include "algorithms/scanning.hpp"
#include "kernels/column_scan_launch.cuh"
#include "runtime/context.hpp"

#include <optional>

namespace jitprim {
namespace {

constexpr Computed<ColumnScanLaunch> columns_parameter{Role<ColumnScanLaunch>{"columns"}};

// If `needs_segment`, a result depends on the number of its segment. The other fields shape the kernel ColumnScan. If
// `column_warps` is 0, the plan has no such kernel.
JITPRIM_POLICY(RowScanPolicy, needs_segment, column_warps, column_blocks_per_sm, column_bytes, most_group_lanes);

constexpr u32 columns_kernel = 2;

// One warp folds the rows before a cut, and all others wait for it. Smaller shares shorten that.
constexpr u32 share_waves = 2;

// Measured on sm_90. Each lane of a group costs a look-back, so strips are narrow. They still cover a cache line.
constexpr u32 strip_lanes = 8;
constexpr u32 most_column_warps = 16;
constexpr u32 column_warps_per_sm = 16;
constexpr u64 most_look_back_bytes = 192 << 20;

RowScanPolicy write_column_scan(SourceWriter& source, u64 value_bytes) {
    const auto rows = source.policy<RowPolicy>();
    const u64 totals_bytes = value_bytes * lane_columns(rows) * strip_lanes;
    // Each of two stages has a tile and a row of totals for each warp, and a row for each level.
    const u64 warp_bytes = 2 * (row_tile_bytes(rows, value_bytes) + totals_bytes);
    const u64 block_bytes = 2 * (ColumnScanLaunch::most_levels * totals_bytes + 2 * limits::alignment);
    const u64 room = most_dynamic_shared_bytes(source.request()) * 7 / 8;
    const auto fitting_warps =
        static_cast<u32>(smaller<u64>((room - smaller(block_bytes, room)) / warp_bytes, column_warps_per_sm));
    const u32 warps = smaller(fitting_warps, most_column_warps);
    if (warps < 4)
        return {};
    source.include("kernels/column_scan.cuh");
    source.parameter("columns", columns_parameter.as("ColumnScanLaunch"));
    source.kernel("jitprim_column_scan", "ColumnScan");
    return {.column_warps = warps,
            .column_blocks_per_sm = fitting_warps / warps,
            .column_bytes = static_cast<u32>(warps * warp_bytes + block_bytes),
            .most_group_lanes = strip_lanes};
}

// Shares read the rows before each cut twice, back to the start of the segment. That matters only if there are few
// segments, so only those get a column scan.
std::optional<ColumnScanLaunch> plan_column_scan(const Run& run, const Segments& segments, const RowShares& shares) {
    const auto& policy = run.policy<RowScanPolicy>();
    const auto& rows = run.policy<RowPolicy>();
    if (policy.column_warps == 0 || !shares.is_split() || segments.count >= shares.count())
        return std::nullopt;
    const RowLayout layout = lay_out_rows(run, policy.most_group_lanes);
    const u64 tiles = divide_up(segments.size, u64{policy.column_warps} * layout.groups * rows.rows_per_lane);
    const u64 words =
        column_look_back_words(tiles, lane_columns(rows) * run.policy<AccumulatorPolicy>().accumulator_bytes);
    const u64 trees = segments.count * layout.strips * layout.group_lanes;
    // The limit on the scratch also keeps the tiles within 32 bits, and within the levels that the kernel has room for.
    if (layout.width == 0 || tiles < 2 || words > most_look_back_bytes / sizeof(u64) / trees)
        return std::nullopt;
    return ColumnScanLaunch{.layout = layout,
                            .segments = segments.count,
                            .words_per_tree = words,
                            .tiles = static_cast<u32>(tiles),
                            .levels = static_cast<u32>(divide_up(std::bit_width(tiles - 1), WorkTree::level_bits))};
}

void enqueue_column_scan(Run& run, const Segments& segments, ColumnScanLaunch launch) {
    const auto& policy = run.policy<RowScanPolicy>();
    const u64 strips = launch.segments * launch.layout.strips;
    ScratchLayout layout;
    layout.add(sizeof(u32));
    const std::size_t trees = layout.add(strips * launch.layout.group_lanes * launch.words_per_tree * sizeof(u64));
    if (!run.prepare(layout))
        return;
    segments.set_parameter(run);
    std::byte* const base = run.acquire_scratch();
    launch.tickets = reinterpret_cast<u32*>(base);
    launch.words = reinterpret_cast<u64*>(base + trees);
    run.set(columns_parameter, launch);
    enqueue_zeroing(base, layout.size(), run.stream);
    const u64 resident_blocks = u64{multiprocessor_count(current_device())} * policy.column_blocks_per_sm;
    run.launch(columns_kernel, {.blocks = static_cast<u32>(smaller(strips * launch.tiles, resident_blocks)),
                                .threads_per_block = policy.column_warps * warp_lanes,
                                .shared_bytes = policy.column_bytes});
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
    RowShares shares(run, segments, rows, {.waves = share_waves, .avoids_splits = true});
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
