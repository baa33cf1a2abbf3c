#include "algorithms/column_scan.hpp"

#include "algorithms/reduction.hpp"
#include "runtime/context.hpp"

namespace jitprim {
namespace {

constexpr Computed<ColumnScanLaunch> columns_parameter{Role<ColumnScanLaunch>{"columns"}};

// If `column_warps` is 0, the plan has no such kernel.
JITPRIM_POLICY(ColumnScanPolicy, column_warps, column_bytes, most_group_lanes);

// Measured on sm_90. Each lane of a group costs a look-back, so strips are narrow. They still cover a cache line.
constexpr u32 strip_lanes = 8;
constexpr u32 least_warps = 4;
constexpr u32 most_warps = 16;
constexpr u64 most_look_back_bytes = 192 << 20;

ColumnScanPolicy choose_policy(const SourceWriter& source, u64 value_bytes) {
    const auto rows = source.policy<RowPolicy>();
    const u64 totals_bytes = value_bytes * lane_columns(rows) * strip_lanes;
    // Each of two stages has a tile and a row of totals for each warp, and a row for each level.
    const u64 warp_bytes = 2 * (row_tile_bytes(rows, value_bytes) + totals_bytes);
    const u64 block_bytes = 2 * (ColumnScanLaunch::most_levels * totals_bytes + 2 * limits::alignment);
    const u64 room = most_dynamic_shared_bytes(source.request()) * 7 / 8;
    const auto warps = static_cast<u32>(smaller<u64>((room - smaller(block_bytes, room)) / warp_bytes, most_warps));
    if (warps < least_warps)
        return {};
    return {.column_warps = warps,
            .column_bytes = static_cast<u32>(warps * warp_bytes + block_bytes),
            .most_group_lanes = strip_lanes};
}

} // namespace

void write_column_scan(SourceWriter& source, u64 value_bytes, bool has_out_begins) {
    const bool can_serve = !source.request().has(role::segments.begins) && !has_out_begins;
    if (source.add_policy(can_serve ? choose_policy(source, value_bytes) : ColumnScanPolicy{}).column_warps == 0)
        return;
    source.include("kernels/column_scan.cuh");
    source.parameter("columns", columns_parameter.as("ColumnScanLaunch"));
    source.kernel("jitprim_column_scan", "ColumnScan");
}

std::optional<ColumnScanLaunch> plan_column_scan(const Run& run, const Segments& segments, const RowShares& shares) {
    const auto& policy = run.policy<ColumnScanPolicy>();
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
                            .levels =
                                static_cast<u32>(divide_up(std::bit_width(tiles - 1), LookBackMemory::level_bits))};
}

void enqueue_column_scan(Run& run, const Segments& segments, ColumnScanLaunch launch) {
    const auto& policy = run.policy<ColumnScanPolicy>();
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
    const u64 resident_blocks = multiprocessor_count(current_device());
    run.launch(static_cast<u32>(RowKernel::fixed_size),
               {.blocks = static_cast<u32>(smaller(strips * launch.tiles, resident_blocks)),
                .threads_per_block = policy.column_warps * warp_lanes,
                .shared_bytes = policy.column_bytes});
}

} // namespace jitprim
