#include "algorithms/row_shares.hpp"

#include "runtime/context.hpp"

#include <limits>
#include <numeric>

namespace jitprim {
namespace {

constexpr Computed<RowSharesLaunch> launch_parameter{Role<RowSharesLaunch>{"launch"}};

// A window has up to `segments_per_lane` segments for each lane. `part_bytes` is the size of a lane's totals, and
// `warp_bytes` bounds a warp's shared memory. The BlockPolicy is the largest block that a run may choose.
JITPRIM_POLICY(RowSharesPolicy, segments_per_lane, part_bytes, warp_bytes, can_measure);

// Measured on sm_90. More warps would take their shared memory from the L1 cache, which holds the loads in flight.
constexpr u64 lane_bytes_in_flight = 128;
constexpr u32 most_warps_per_sm = 16;
constexpr u32 most_warps_per_block = 8;
constexpr u32 usual_warps_per_block = 4;
constexpr u32 least_segments_per_lane = 4;
constexpr u32 most_segments_per_lane = 16;
constexpr u32 step_bytes = 64;

// A share of fewer tiles is not worth a warp's start. Cuts go between whole segments only if a share has at least
// `least_whole_segments` of them, so that the shares stay nearly equal.
constexpr u64 least_share_tiles = 2;
constexpr u64 least_whole_segments = 24;

// If no warp can get more tiles than this, segments stay whole. That saves the launches that measure them and that join
// their parts.
constexpr u64 most_unsplit_tiles = 16;

// The leaves of a tree are in the order of their segments only if it has a level above them.
constexpr u64 least_leaves = WorkTree::max_flat_leaves + 1;
constexpr u64 most_leaves = 1 << 16;

// The number of shares that fills `waves` waves of warps. If the strips cannot nearly fill those, more waves even the
// work out.
u64 shares_to_fill(u64 resident_warps, u64 strips, u64 waves) {
    constexpr u64 evening_waves = 4;
    const u64 shares = waves * resident_warps / strips;
    return 8 * shares * strips >= 7 * waves * resident_warps ? shares
                                                             : divide_up(evening_waves * resident_warps, strips);
}

bool nearly_fills_waves(u64 warps, u64 resident_warps) {
    return warps != 0 && 4 * warps >= 3 * round_up(warps, resident_warps);
}

// Where strips meet inside a sector, each warp moves a part of it. The L2 cache joins those parts only if they come at
// about the same time. So the strips of one share go to one block, which keeps its warps in step. This gives the warps
// of that block, or 0 if that is not needed or not possible.
u32 warps_in_step(const Run& run, const RowLayout& layout, const BlockPolicy& block) {
    const u64 item_bytes = run.call[role::in].fetcher().value.size;
    const u64 strip_bytes = item_bytes * layout.group_lanes * lane_columns(run.policy<RowPolicy>());
    if ((strip_bytes | item_bytes * layout.width) % step_bytes == 0)
        return 0;
    const u32 resident_warps = block.warps_per_block * block.blocks_per_sm;
    for (u32 warps = block.warps_per_block; warps > 1; --warps) {
        if (layout.strips % warps == 0 && resident_warps % warps <= resident_warps / 8)
            return warps;
    }
    return 0;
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
    const bool can_measure = has_pairs || (values.has_places && request.has(role::segments.begins));
    if (can_measure)
        source.kernel("jitprim_measure_row_segments", "MeasureRowSegments");
    source.parameter("launch", launch_parameter.as("RowSharesLaunch"));
    const RowPolicy rows =
        choose_row_policy(source, {.value_bytes = values.value_bytes, .bytes_in_flight = lane_bytes_in_flight});
    // A window of segments of one row should fill a tile of the narrowest rows.
    const u32 segments_per_lane = std::clamp(rows.stages_rows != 0 && !has_pairs ? rows.rows_per_lane : 0,
                                             least_segments_per_lane, most_segments_per_lane);
    const u64 table_bytes =
        (sizeof(u32) + (has_pairs ? sizeof(u64) : 0)) * warp_lanes * segments_per_lane + limits::alignment;
    const auto warp_bytes = static_cast<u32>(row_tile_bytes(rows, values.value_bytes) + table_bytes);
    source.add_policy(RowSharesPolicy{.segments_per_lane = segments_per_lane,
                                      .part_bytes = static_cast<u32>(lane_columns(rows) * values.total_bytes),
                                      .warp_bytes = warp_bytes,
                                      .can_measure = can_measure});

    constexpr u32 reserved_bytes = 4 << 10; // for the driver, and for what an operator declares
    const u32 warps = smaller((most_dynamic_shared_bytes(request) - reserved_bytes) / warp_bytes, most_warps_per_sm);
    const auto blocks = static_cast<u32>(divide_up(warps, most_warps_per_block));
    const BlockPolicy block = choose_block(source, {.warps_per_block = warps / blocks, .blocks_per_sm = blocks});
    require_dynamic_shared_memory(request, u64{block.warps_per_block} * warp_bytes);
}

RowShares::RowShares(Run& run, const Segments& segments, u64 rows, const ShareCosts& costs)
    : run_(run), segments_(segments) {
    const auto& block = run.policy<BlockPolicy>();
    const RowLayout layout = lay_out_rows(run);
    const bool has_pairs = run.call.find(role::segments.ends) != nullptr;
    const u64 most_rows = !segments.has_offsets ? segments.count * segments.size
                          : has_pairs           ? saturated_product(rows, segments.count)
                                                : rows;
    const u64 tile_rows = u64{layout.groups} * run.policy<RowPolicy>().rows_per_lane;
    const u64 most_tiles = most_rows / tile_rows / 2 + segments.count / tile_rows / 2;
    const u32 in_step = warps_in_step(run, layout, block);
    const u32 block_warps =
        in_step != 0 ? in_step : std::gcd(block.warps_per_block * block.blocks_per_sm, usual_warps_per_block);
    const u32 warps = smaller(block_warps, block.warps_per_block);
    resident_blocks_ = block.warps_per_block * block.blocks_per_sm / warps;
    const u64 resident_warps = u64{multiprocessor_count(current_device())} * resident_blocks_ * warps;
    u64 shares = std::clamp<u64>(2 * most_tiles / least_share_tiles, 1,
                                 shares_to_fill(resident_warps, layout.strips, segments.has_offsets ? costs.waves : 1));
    if (costs.avoids_splits && !segments.has_offsets && segments.count < least_whole_segments * shares &&
        nearly_fills_waves(segments.count * layout.strips, resident_warps))
        shares = segments.count;
    // Begins and ends may overlap, so each segment of a share may have all rows.
    const u64 longest = segments.has_offsets ? rows : segments.size;
    const u64 most_share_rows =
        segments.has_offsets && !has_pairs ? rows : saturated_product(longest, divide_up(segments.count, shares));
    const bool is_small = most_share_rows <= most_unsplit_tiles * tile_rows;
    const bool has_whole_segments =
        !segments.has_offsets && (is_small || segments.size <= tile_rows || segments.count % shares == 0 ||
                                  segments.count / shares >= least_whole_segments);
    launch_ = {.layout = layout,
               .segments = segments.count,
               .block_warps = warps,
               .keeps_step = in_step != 0,
               .shares = static_cast<u32>(shares),
               .segment_work = costs.segment_work,
               .granule = has_whole_segments ? segments.size + costs.segment_work : 1,
               .is_split = shares > 1 && !has_whole_segments && !is_small && !costs.never_splits};
    if (!is_split())
        return;

    const u64 parts = shares * layout.strips * layout.group_lanes;
    cuts_ = layout_.add((shares + 1) * sizeof(Cut));
    open_parts_ = layout_.add(parts * run.policy<RowSharesPolicy>().part_bytes);
    closing_parts_ = layout_.add(parts * run.policy<RowSharesPolicy>().part_bytes);
    // Offsets that decrease could leave one share with more rows than a 32-bit position can count.
    if (run.policy<RowSharesPolicy>().can_measure == 0 || (!has_pairs && rows <= std::numeric_limits<u32>::max()))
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
        enqueue(RowKernel::measure, divide_up(segments_.count, launch.leaf_segments));
    }
    return &launch;
}

void RowShares::enqueue_shares() {
    enqueue(RowKernel::shares, u64{launch_.shares} * launch_.layout.strips,
            {.resident_blocks = resident_blocks_,
             .shared_bytes = launch_.block_warps * run_.policy<RowSharesPolicy>().warp_bytes});
}

void RowShares::enqueue_join() {
    enqueue(RowKernel::join,
            divide_up(launch_.shares, warp_lanes) * launch_.layout.strips * launch_.layout.group_lanes);
}

void RowShares::enqueue(RowKernel kernel, u64 warps, Launch shape) {
    shape.blocks = blocks_for(blocks_for(warps, 1), launch_.block_warps);
    shape.threads_per_block = launch_.block_warps * warp_lanes;
    shape.overlaps_previous = std::exchange(has_launched_, true);
    run_.launch(static_cast<u32>(kernel), shape);
}

} // namespace jitprim
