#include "algorithms/grid_scan.hpp"

#include "algorithms/parts.hpp"
#include "algorithms/tuning.hpp"
#include "grid/grid_scan_launch.cuh"

namespace jitprim {
namespace {

constexpr Computed<GridScanLaunch> launch_parameter{Role<GridScanLaunch>{"launch"}};

// `launch_shared_bytes` is 0 if the kernel declares its shared memory itself.
JITPRIM_POLICY(GridScanPolicy, total_bytes, fetched_bytes, launch_shared_bytes);

// Measured for scan on sm_90. The bits of CCCL_GPU_TO_GPU follow from the tile, so all architectures must share its
// shape.
constexpr auto tunings = std::to_array<TileTuning>({
    {.up_to_bytes = 4, .items_per_lane = 32, .block = {.warps_per_block = 8, .blocks_per_sm = 6}},
    {.up_to_bytes = 8, .items_per_lane = 16, .block = {.warps_per_block = 8, .blocks_per_sm = 6}},
    {.up_to_bytes = 16, .items_per_lane = 8, .block = {.warps_per_block = 8, .blocks_per_sm = 4}},
    {.up_to_bytes = 32, .items_per_lane = 4, .block = {.warps_per_block = 8, .blocks_per_sm = 3}},
    {.up_to_bytes = 64, .items_per_lane = 2, .block = {.warps_per_block = 8, .blocks_per_sm = 2}},
    {.up_to_bytes = 256, .items_per_lane = 1, .block = {.warps_per_block = 4, .blocks_per_sm = 1}},
    {.up_to_bytes = unbounded, .items_per_lane = 1, .block = {.warps_per_block = 1, .blocks_per_sm = 1}},
});

// The look-back is paid by the tile, so a tile of two arrays gets twice the memory where the GPU has that much.
TileTuning tuning_for(const Request& request, const GridScanTypes& types) {
    u64 item_bytes = 0;
    for (const Type& type : types.in_tiles)
        item_bytes += type.size;
    TileTuning tuning = row_for(tunings, item_bytes);
    if (types.in_tiles.size() > 1 && item_bytes >= 8 && item_bytes <= 16 &&
        most_dynamic_shared_bytes(request) >= 227 << 10 && request.determinism() != CCCL_GPU_TO_GPU) {
        tuning.items_per_lane *= 2;
        tuning.block.blocks_per_sm = 3;
    }
    return tuning;
}

u64 shared_bytes(const GridScanTypes& types, u32 warps, u32 items_per_lane) {
    u64 bytes_per_warp = 2 * types.total_bytes + limits::alignment;
    for (const Type& type : types.in_tiles)
        bytes_per_warp += tile_bytes(type, items_per_lane);
    return warps * bytes_per_warp + (LookBackMemory::max_levels + 1) * types.total_bytes;
}

} // namespace

void write_grid_scan(SourceWriter& source, const GridScanTypes& types) {
    const Request& request = source.request();
    require_tile_kept_for_determinism(request);
    source.parameter("launch", launch_parameter.as("GridScanLaunch"));
    const TileTuning tuning = tuning_for(request, types);
    const u32 warps = choose_block(source, tuning.block).warps_per_block;
    u32 items_per_lane = tuning.items_per_lane;
    while (items_per_lane > 1 && shared_bytes(types, warps, items_per_lane) > most_dynamic_shared_bytes(request))
        items_per_lane /= 2;
    items_per_lane = source.add_policy(TilePolicy{choose_items_per_lane(request, items_per_lane, 32)}).items_per_lane;

    const u64 bytes = shared_bytes(types, warps, items_per_lane);
    require_dynamic_shared_memory(request, bytes);
    source.add_policy(
        GridScanPolicy{.total_bytes = static_cast<u32>(types.total_bytes),
                       .fetched_bytes = static_cast<u32>(types.fetched_bytes),
                       .launch_shared_bytes = bytes <= most_static_shared_bytes ? 0 : static_cast<u32>(bytes)});
}

GridScanPass::GridScanPass(Run& run)
    : run_(run), tiles_(larger(blocks_for(run.call[role::count], items_per_block(run)), 1U)),
      words_(look_back_words(tiles_, run.policy<GridScanPolicy>().total_bytes)) {
    layout_.add(words_ * sizeof(u64));
}

void GridScanPass::enqueue() const {
    const auto& policy = run_.policy<GridScanPolicy>();
    const LookBackMemory memory{reinterpret_cast<u64*>(run_.acquire_scratch()), tiles_};
    run_.set(launch_parameter, {run_.call[role::count], prefetch_distance(policy.fetched_bytes), memory});
    enqueue_zeroing(memory.words, words_ * sizeof(u64), run_.stream);
    run_.launch(0, {.blocks = tiles_,
                    .threads_per_block = threads_in(run_.policy<BlockPolicy>()),
                    .shared_bytes = policy.launch_shared_bytes});
}

void enqueue_compaction(Run& run, IteratorRole counts) {
    const GridScanPass pass(run);
    if (!run.prepare(pass.layout()))
        return;
    require_room_for(run, counts, run.call[role::count]);
    pass.enqueue();
}

} // namespace jitprim
