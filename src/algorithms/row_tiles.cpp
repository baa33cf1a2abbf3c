#include "algorithms/row_tiles.hpp"

#include "algorithms/tuning.hpp"
#include "jit/spell_iterators.hpp"

namespace jitprim {
namespace {

constexpr Computed<RowTilesLaunch> launch_parameter{Role<RowTilesLaunch>{"launch"}};

// Measured on sm_90. The bytes that a lane has in flight, and the number of blocks that leaves enough registers for
// those.
constexpr u64 reduce_lane_bytes = 128;
constexpr u64 transform_lane_bytes = 64;
constexpr u32 blocks_per_sm = 7;

} // namespace

void write_row_tiles(SourceWriter& source, u64 value_bytes, Strips strips) {
    const bool is_reduction = strips == Strips::all_in_one_warp;
    if (!is_reduction)
        require_room_for_rows(role::out.name, source.request()[role::out]);
    source.parameter("launch", launch_parameter.as("RowTilesLaunch"));
    choose_row_policy(source, {.value_bytes = value_bytes,
                               .bytes_in_flight = is_reduction ? reduce_lane_bytes : transform_lane_bytes,
                               .keeps_order = is_reduction});
    choose_block(source, {.warps_per_block = 4, .blocks_per_sm = value_bytes <= 32 ? blocks_per_sm : 2U});
}

void enqueue_row_tiles(Run& run, Strips strips) {
    const u64 rows = run.call[role::count];
    if (!run.prepare())
        return;
    const RowLayout layout = lay_out_rows(run);
    if (rows == 0 || (layout.width == 0 && strips == Strips::one_a_warp))
        return;
    run.set(launch_parameter, {layout, rows});
    const auto& block = run.policy<BlockPolicy>();
    const u64 tiles = divide_up(rows, u64{layout.groups} * run.policy<RowPolicy>().rows_per_lane);
    const u32 warps = blocks_for(u64{blocks_for(tiles, 1)} * (strips == Strips::one_a_warp ? layout.strips : 1), 1);
    run.launch(0, {.blocks = blocks_for(warps, block.warps_per_block), .threads_per_block = threads_in(block)});
}

} // namespace jitprim
