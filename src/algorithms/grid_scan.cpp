#include "algorithms/grid_scan.hpp"

#include "algorithms/tuning.hpp"
#include "grid/grid_scan_launch.cuh"

#include <array>

namespace jitprim {
namespace {

// Measured for scan on sm_90. The bits of CCCL_GPU_TO_GPU follow from the tile, so all architectures must share its
// shape.
constexpr std::array tunings{
    TileTuning{4, 32, 8, 6},  //
    TileTuning{8, 16, 8, 6},  //
    TileTuning{16, 8, 8, 4},  //
    TileTuning{32, 4, 8, 3},  //
    TileTuning{64, 2, 8, 2},  //
    TileTuning{256, 1, 4, 1}, //
    TileTuning{limits::value_bytes + limits::key_bytes, 1, 1, 1},
};

// The look-back is paid by the tile, so a tile of two arrays gets twice the memory where the GPU has that much.
TileTuning tuning_for(const Request& request, const GridScanTypes& types) {
    u64 item_bytes = 0;
    for (const Type& type : types.in_tiles)
        item_bytes += type.size;
    TileTuning tuning = row_for(tunings, item_bytes);
    if (types.in_tiles.size() > 1 && item_bytes >= 8 && item_bytes <= 16 &&
        most_dynamic_shared_bytes(request) >= 227 << 10 && request.determinism() != CCCL_GPU_TO_GPU) {
        tuning.items_per_thread *= 2;
        tuning.blocks_per_sm = 3;
    }
    return tuning;
}

u64 shared_bytes(const GridScanTypes& types, u32 warps, u32 items_per_lane) {
    u64 bytes_per_warp = 2 * types.total_bytes + limits::alignment;
    for (const Type& type : types.in_tiles)
        bytes_per_warp += tile_bytes(type, items_per_lane);
    return warps * bytes_per_warp + (LookBackMemory::max_levels + 1) * types.total_bytes;
}

u32 tile_items(const Plan& plan) {
    return plan.policy()["warps_per_block"] * warp_lanes * plan.policy()["items_per_lane"];
}

} // namespace

void choose_grid_scan(Settings& policy, const Request& request, const GridScanTypes& types) {
    require_tile_kept_for_determinism(request);
    const TileTuning tuning = tuning_for(request, types);
    choose_block(policy, request, tuning.warps_per_block, tuning.blocks_per_sm);
    const u32 warps = policy["warps_per_block"];
    u32 items_per_lane = tuning.items_per_thread;
    while (items_per_lane > 1 && shared_bytes(types, warps, items_per_lane) > most_dynamic_shared_bytes(request))
        items_per_lane /= 2;
    items_per_lane = choose_items_per_thread(request, items_per_lane, 32);
    policy.add("items_per_lane", items_per_lane);
    policy.add("total_bytes", static_cast<u32>(types.total_bytes));
    policy.add("fetched_bytes", static_cast<u32>(types.fetched_bytes));

    const u64 bytes = shared_bytes(types, warps, items_per_lane);
    require_dynamic_shared_memory(request, bytes);
    policy.add("launch_shared_bytes", bytes <= most_static_shared_bytes ? 0 : static_cast<u32>(bytes));
}

GridScanPass::GridScanPass(const Plan& plan, u64 items)
    : plan_(plan), items_(items), tiles_(larger(blocks_for(items, tile_items(plan)), 1U)),
      words_(look_back_words(tiles_, plan.policy()["total_bytes"])) {
    layout_.add(words_ * sizeof(u64));
}

void GridScanPass::enqueue(Arguments& arguments, Scratch& scratch, CUstream stream) const {
    const Library& library = plan_.load();
    const LookBackMemory memory{reinterpret_cast<u64*>(scratch.acquire(layout_)), tiles_};
    arguments.append(GridScanLaunch{items_, prefetch_distance(plan_.policy()["fetched_bytes"]), memory});
    enqueue_zeroing(memory.words, words_ * sizeof(u64), stream);
    jitprim::enqueue({.kernel = library.kernel(0),
                      .blocks = tiles_,
                      .threads_per_block = threads_per_block(plan_.policy()),
                      .stream = stream,
                      .shared_bytes = plan_.policy()["launch_shared_bytes"]},
                     arguments);
}

} // namespace jitprim
