#include "algorithms/row_shares.hpp"

#include "runtime/context.hpp"

namespace jitprim {
namespace {

constexpr Computed<RowSharesLaunch> launch_parameter{Role<RowSharesLaunch>{"launch"}};

// A window has up to `segments_per_lane` segments for each lane. `part_bytes` is the size of a lane's totals.
JITPRIM_POLICY(RowSharesPolicy, segments_per_lane, part_bytes);

enum Kernel : u32 { shares_kernel, join_kernel, measure_kernel };

// Measured on sm_90.
constexpr u64 bytes_in_flight = 128;
constexpr u32 warps_per_block = 4;
constexpr u32 most_blocks_per_sm = 4;

// Less work is not worth a warp's start. Cuts between whole segments may make shares unequal by one part in so many.
constexpr u64 least_share_tiles = 2;
constexpr u64 least_whole_segments = 24;

// The leaves of a tree are in the order of their segments only if it has a level above them.
constexpr u64 least_leaves = WorkTree::max_flat_leaves + 1;
constexpr u64 most_leaves = 1 << 16;

// One share for each resident warp is best. Where the strips do not nearly fill one wave, several waves even them out.
u64 shares_to_fill(u64 resident_warps, u64 strips) {
    constexpr u64 waves = 4;
    const u64 shares = resident_warps / strips * 1;
    return 8 * shares * strips >= 7 * resident_warps ? shares : divide_up(waves * resident_warps, strips);
}

u64 saturated_product(u64 left, u64 right) {
    u64 product = 0;
    return __builtin_mul_overflow(left, right, &product) ? unbounded : product;
}

} // namespace

u64 row_tile_bytes(const RowPolicy& policy, u64 value_bytes) {
    const u64 slots = policy.rows_per_lane + (policy.rows_per_lane > 1);
    return round_up(warp_lanes * (slots * lane_columns(policy) * value_bytes + policy.rows_per_lane),
                    limits::alignment);
}

void write_row_shares(SourceWriter& source, const RowValues& values) {
    const Request& request = source.request();
    const bool has_pairs = request.has(role::segments.ends);
    if (has_pairs)
        source.kernel("jitprim_measure_row_segments", "MeasureRowSegments");
    source.parameter("launch", launch_parameter.as("RowSharesLaunch"));
    const RowPolicy rows =
        choose_row_policy(source, {.value_bytes = values.value_bytes, .bytes_in_flight = bytes_in_flight});
    const u32 segments_per_lane = rows.stages_rows != 0 && !has_pairs ? larger(rows.rows_per_lane, 4U) : 4;
    source.add_policy(RowSharesPolicy{.segments_per_lane = segments_per_lane,
                                      .part_bytes = static_cast<u32>(lane_columns(rows) * values.total_bytes)});

    const u64 table_bytes =
        (sizeof(u32) + (has_pairs ? sizeof(u64) : 0)) * warp_lanes * segments_per_lane + limits::alignment;
    const u64 warp_bytes = row_tile_bytes(rows, values.value_bytes) + table_bytes;
    const u32 warps = warps_per_block * warp_bytes <= most_static_shared_bytes ? warps_per_block : 1;
    const u64 fitting_blocks = most_dynamic_shared_bytes(request) / (warps * warp_bytes + 1024);
    const BlockPolicy block =
        choose_block(source, {warps, static_cast<u32>(smaller<u64>(fitting_blocks, most_blocks_per_sm))});
    require_shared_memory(block, warp_bytes);
}

RowShares::RowShares(Run& run, const Segments& segments, u64 rows, u32 segment_work) : run_(run), segments_(segments) {
    const auto& block = run.policy<BlockPolicy>();
    const RowLayout layout = lay_out_rows(run);
    const bool has_pairs = run.call.find(role::segments.ends) != nullptr;
    const u64 most_rows = !segments.has_offsets ? segments.count * segments.size
                          : has_pairs           ? saturated_product(rows, segments.count)
                                                : rows;
    const u64 tile_rows = u64{layout.groups} * run.policy<RowPolicy>().rows_per_lane;
    const u64 most_tiles = most_rows / tile_rows / 2 + segments.count / tile_rows / 2;
    const u64 resident_warps =
        u64{multiprocessor_count(current_device())} * block.blocks_per_sm * block.warps_per_block;
    const u64 shares =
        std::clamp<u64>(2 * most_tiles / least_share_tiles, 1, shares_to_fill(resident_warps, layout.strips));
    const bool has_whole_segments =
        !segments.has_offsets &&
        (segments.size <= tile_rows || segments.count % shares == 0 || segments.count / shares >= least_whole_segments);
    launch_ = {.layout = layout,
               .segments = segments.count,
               .shares = static_cast<u32>(shares),
               .segment_work = segment_work,
               .granule = has_whole_segments ? segments.size + segment_work : 1,
               .is_split = shares > 1 && !has_whole_segments};
    if (!is_split())
        return;

    const u64 parts = shares * layout.strips * layout.group_lanes;
    cuts_ = layout_.add((shares + 1) * sizeof(Cut));
    open_parts_ = layout_.add(parts * run.policy<RowSharesPolicy>().part_bytes);
    closing_parts_ = layout_.add(parts * run.policy<RowSharesPolicy>().part_bytes);
    if (!has_pairs)
        return;
    launch_.leaf_segments = round_up(divide_up(segments.count, most_leaves), warp_lanes);
    launch_.tree = lay_out_work_tree(
        static_cast<u32>(std::clamp(divide_up(segments.count, warp_lanes), least_leaves, most_leaves)));
    nodes_ = layout_.add(launch_.tree.level_begins[launch_.tree.levels] * sizeof(u64));
}

RowSharesLaunch* RowShares::start() {
    if (segments_.count == 0 || launch_.layout.width == 0)
        return nullptr;
    segments_.set_parameter(run_);
    std::byte* const base = run_.acquire_scratch();
    launch_.tree.nodes = reinterpret_cast<u64*>(base + nodes_);
    launch_.cuts = reinterpret_cast<Cut*>(base + cuts_);
    launch_.open_parts = base + open_parts_;
    launch_.closing_parts = base + closing_parts_;
    RowSharesLaunch& launch = run_.set(launch_parameter, launch_);
    if (launch.leaf_segments != 0) {
        enqueue_zeroing(launch.tree.nodes, launch.tree.level_begins[launch.tree.levels] * sizeof(u64), run_.stream);
        enqueue(measure_kernel, divide_up(segments_.count, launch.leaf_segments));
    }
    return &launch;
}

void RowShares::enqueue_shares() {
    enqueue(shares_kernel, u64{launch_.shares} * launch_.layout.strips, run_.policy<BlockPolicy>().blocks_per_sm);
}

void RowShares::enqueue_join() {
    enqueue(join_kernel, divide_up(launch_.shares, warp_lanes) * launch_.layout.strips * launch_.layout.group_lanes);
}

void RowShares::enqueue(u32 kernel, u64 warps, u32 resident_blocks) {
    const auto& block = run_.policy<BlockPolicy>();
    run_.launch(kernel, {.blocks = blocks_for(warps, block.warps_per_block),
                         .threads_per_block = threads_in(block),
                         .overlaps_previous = std::exchange(has_launched_, true),
                         .resident_blocks = resident_blocks});
}

} // namespace jitprim
