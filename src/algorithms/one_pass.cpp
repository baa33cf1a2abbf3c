#include "algorithms/one_pass.hpp"

#include "algorithms/parts.hpp"
#include "algorithms/tile_ring.hpp"
#include "algorithms/tuning.hpp"
#include "runtime/context.hpp"

namespace jitprim {
namespace {

constexpr Computed<OnePassLaunch> launch_parameter{Role<OnePassLaunch>{"launch"}};

// `launch_shared_bytes` is 0 if the kernel declares its shared memory itself.
JITPRIM_POLICY(TilePerBlockPolicy, fetched_bytes, launch_shared_bytes);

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

// Each tile pays for one look-back, whose cost grows with the size of a total. So a tile of two arrays, or of wide
// items, gets twice the memory if the GPU has that much.
TileTuning tuning_for(const Request& request, const OnePassTypes& types) {
    const u64 item_bytes = sum_over_inputs(types, [](const OnePassInput& input) { return input.value.size; });
    TileTuning tuning = row_for(tunings, item_bytes);
    const bool needs_more = item_bytes > 16 ? item_bytes <= 256 : types.inputs.size() > 1 && item_bytes >= 8;
    if (needs_more && has_large_shared_memory(request.target) && request.determinism() != CCCL_GPU_TO_GPU) {
        tuning.items_per_lane *= 2;
        tuning.block.blocks_per_sm = item_bytes > 64 ? 2 : 3;
    }
    return tuning;
}

u64 shared_bytes(const OnePassTypes& types, u32 warps, u32 items_per_lane) {
    const u64 tiles =
        sum_over_inputs(types, [&](const OnePassInput& input) { return tile_bytes(input.value, items_per_lane); });
    return warps * (tiles + types.total_bytes + limits::alignment) +
           (LookBackMemory::max_levels + 1) * types.total_bytes;
}

void write_tile_per_block(SourceWriter& source, const OnePassTypes& types) {
    const Request& request = source.request();
    require_tile_kept_for_determinism(request);
    const TileTuning tuning = tuning_for(request, types);
    const u32 warps = choose_block(source, tuning.block).warps_per_block;
    u32 items_per_lane = tuning.items_per_lane;
    while (items_per_lane > 1 && shared_bytes(types, warps, items_per_lane) > most_dynamic_shared_bytes(request))
        items_per_lane /= 2;
    items_per_lane = source.add_policy(TilePolicy{choose_items_per_lane(request, items_per_lane, 32)}).items_per_lane;

    const u64 bytes = shared_bytes(types, warps, items_per_lane);
    require_dynamic_shared_memory(request, bytes);
    source.add_policy(OnePassPolicy{.warps_per_tile = warps, .total_bytes = static_cast<u32>(types.total_bytes)});
    source.add_policy(
        TilePerBlockPolicy{.fetched_bytes = static_cast<u32>(fetched_bytes(request, types)),
                           .launch_shared_bytes = bytes <= most_static_shared_bytes ? 0 : static_cast<u32>(bytes)});
}

u32 tiles_of(const Run& run) {
    const u32 tile_items =
        run.policy<OnePassPolicy>().warps_per_tile * warp_lanes * run.policy<TilePolicy>().items_per_lane;
    return larger(blocks_for(run.call[role::count], tile_items), 1U);
}

} // namespace

void write_one_pass(SourceWriter& source, const OnePassTypes& types) {
    source.parameter("count",
                     spell_count(source, {types.inputs.front().role, types.inputs.back().role, types.each_result}));
    source.parameter("launch", launch_parameter.as("OnePassLaunch"));
    if (!suits_ring(source.request(), types))
        return write_tile_per_block(source, types);
    const RingPolicy ring = write_ring(source, types);
    source.add_policy(TilePolicy{ring.ring_items_per_lane});
    source.add_policy(BlockPolicy{.warps_per_block = ring.ring_warps, .blocks_per_sm = 1});
}

OnePass::OnePass(Run& run) : run_(run), tiles_(tiles_of(run)) {
    const auto& policy = run.policy<OnePassPolicy>();
    words_ = (policy.uses_ring != 0 ? running_total_words : look_back_words)(tiles_, policy.total_bytes);
    layout_.add(words_ * sizeof(u64));
}

bool OnePass::has_one_block() const {
    return (run_.policy<OnePassPolicy>().uses_ring != 0 ? ring_blocks(tiles_) : tiles_) == 1;
}

void OnePass::enqueue(std::byte* scratch) const {
    auto* const words = reinterpret_cast<u64*>(scratch);
    OnePassLaunch& launch = run_.set(launch_parameter, {.items = run_.call[role::count], .look_back = {words, tiles_}});
    if (run_.policy<OnePassPolicy>().uses_ring != 0)
        return enqueue_ring(run_, launch, words_);
    const auto& policy = run_.policy<TilePerBlockPolicy>();
    launch.prefetch_items = prefetch_distance(policy.fetched_bytes);
    enqueue_zeroing(words, has_one_block() ? 0 : words_ * sizeof(u64), run_.stream);
    run_.launch(0, {.blocks = tiles_,
                    .threads_per_block = threads_in(run_.policy<BlockPolicy>()),
                    .shared_bytes = policy.launch_shared_bytes});
}

void enqueue_compaction(Run& run, IteratorRole counts) {
    const OnePass pass(run);
    if (!run.prepare(pass.layout()))
        return;
    require_room_for(run, counts, run.call[role::count]);
    pass.enqueue();
}

} // namespace jitprim
