#include "algorithms/one_pass.hpp"

#include "algorithms/parts.hpp"
#include "algorithms/tuning.hpp"
#include "grid/one_pass_launch.cuh"
#include "runtime/context.hpp"

namespace jitprim {
namespace {

constexpr Computed<OnePassLaunch> launch_parameter{Role<OnePassLaunch>{"launch"}};

// `total_bytes` is the size of what a tile publishes.
JITPRIM_POLICY(OnePassPolicy, uses_ring, warps_per_tile, total_bytes);

// `launch_shared_bytes` is 0 if the kernel declares its shared memory itself.
JITPRIM_POLICY(TilePerBlockPolicy, fetched_bytes, launch_shared_bytes);

JITPRIM_POLICY(RingPolicy, workspace_bytes, stage_bytes, most_stages, loads_in_flight);

u64 fetched_bytes(const Request& request, const OnePassInput& input) {
    return request[input.role].fetcher().value.size;
}

template <class Size>
u64 sum_over_inputs(const OnePassTypes& types, Size size) {
    u64 sum = 0;
    for (const OnePassInput& input : types.inputs)
        sum += size(input);
    return sum;
}

u64 fetched_bytes(const Request& request, const OnePassTypes& types) {
    return sum_over_inputs(types, [&](const OnePassInput& input) { return fetched_bytes(request, input); });
}

// ---- A tile a block ----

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
TileTuning tuning_for(const Request& request, const OnePassTypes& types) {
    const u64 item_bytes = sum_over_inputs(types, [](const OnePassInput& input) { return input.value.size; });
    TileTuning tuning = row_for(tunings, item_bytes);
    if (types.inputs.size() > 1 && item_bytes >= 8 && item_bytes <= 16 &&
        most_dynamic_shared_bytes(request) >= 227 << 10 && request.determinism() != CCCL_GPU_TO_GPU) {
        tuning.items_per_lane *= 2;
        tuning.block.blocks_per_sm = 3;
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

// ---- The ring ----

// Overrides describe a block that takes one tile, and CCCL_GPU_TO_GPU needs the tile that every GPU has. Every block of
// the ring combines the totals of all tiles, which is too much work where those are large.
bool suits_ring(const Request& request, const OnePassTypes& types) {
    const auto is_small_array = [&](const OnePassInput& input) {
        return request[input.role].fetcher().is_array() &&
               larger(fetched_bytes(request, input), input.value.size) <= vector_bytes;
    };
    return request.target >= 90 && request.determinism() != CCCL_GPU_TO_GPU && !has_overrides(request) &&
           larger(types.tile_total_bytes, types.result_bytes) <= vector_bytes &&
           std::ranges::all_of(types.inputs, is_small_array);
}

// The room that an item of this input takes in a stage.
u64 held_bytes(const Request& request, const OnePassTypes& types, const OnePassInput& input) {
    return larger(fetched_bytes(request, input), types.result_bytes != 0 ? 0 : input.value.size);
}

u64 held_bytes(const Request& request, const OnePassTypes& types) {
    return sum_over_inputs(types, [&](const OnePassInput& input) { return held_bytes(request, types, input); });
}

// An odd number of steps of the widest items, so that their runs need no padding. The limits are measured on sm_90.
u32 ring_run_length(const Request& request, const OnePassTypes& types) {
    const u64 most_held_bytes = types.inputs.size() == 1 ? 120 : 160;
    constexpr u64 most_result_bytes = 160;
    u64 widest = 0;
    for (const OnePassInput& input : types.inputs)
        widest = larger(widest, held_bytes(request, types, input));
    const u64 longest = std::min({u64{types.longest_run}, most_held_bytes / held_bytes(request, types),
                                  most_result_bytes / larger<u64>(types.result_bytes, 1)});
    const u32 step = items_per_step(static_cast<u32>(widest));
    return step * static_cast<u32>((larger<u64>(longest / step, 1) - 1) | 1);
}

// The sizes are upper bounds on those of the kernel's structs.
RingPolicy lay_out_ring(const Request& request, const OnePassTypes& types, u64 warps, u64 warp_items) {
    constexpr u64 most_stages = 32;
    constexpr u64 bytes_in_flight = 80 << 10;
    const auto in_lines = [](u64 bytes) { return round_up(bytes, cache_line_bytes); };

    // A part may end with a line for an input that is left out, and a stage ends with one for its barriers.
    const u64 part_bytes = cache_line_bytes + sum_over_inputs(types, [&](const OnePassInput& input) {
                               return in_lines(warp_items * held_bytes(request, types, input) + vector_bytes);
                           });
    const u64 stage_bytes =
        in_lines(warps * (part_bytes + warp_lanes * types.note_bytes + types.tile_total_bytes)) + cache_line_bytes;
    const bool has_workspace = types.result_bytes != 0 && types.result_bytes != fetched_bytes(request, types);
    const u64 padding_bytes = u64{warp_lanes} * vector_bytes;
    const u64 workspace_bytes = in_lines(warps * (has_workspace ? warp_items * types.result_bytes + padding_bytes : 1));
    const u64 room = most_dynamic_shared_bytes(request);
    const u64 stages = smaller((room - smaller(room, workspace_bytes)) / stage_bytes, most_stages);
    const u64 loads = divide_up(bytes_in_flight, warps * warp_items * fetched_bytes(request, types));
    return {.workspace_bytes = static_cast<u32>(workspace_bytes),
            .stage_bytes = static_cast<u32>(stage_bytes),
            .most_stages = static_cast<u32>(stages),
            .loads_in_flight = static_cast<u32>(smaller(loads, larger<u64>(stages / 2, 2)))};
}

void write_ring(SourceWriter& source, const OnePassTypes& types) {
    // Taking a tile's number costs about a microsecond, so smaller tiles starve. Larger ones leave too few stages.
    constexpr u64 stage_bytes = 22 << 10;
    constexpr u32 fewest_stages = 3;
    const Request& request = source.request();
    const u64 warp_items =
        u64{warp_lanes} * source.add_policy(TilePolicy{ring_run_length(request, types)}).items_per_lane;
    auto warps = static_cast<u32>(std::clamp<u64>(stage_bytes / (warp_items * held_bytes(request, types)), 6, 12));
    while (lay_out_ring(request, types, warps, warp_items).most_stages < fewest_stages)
        --warps;

    source.add_policy(BlockPolicy{.warps_per_block = 2 * warps + 3, .blocks_per_sm = 1});
    source.add_policy(OnePassPolicy{
        .uses_ring = true, .warps_per_tile = warps, .total_bytes = static_cast<u32>(types.tile_total_bytes)});
    source.add_policy(lay_out_ring(request, types, warps, warp_items));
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
    if (suits_ring(source.request(), types))
        write_ring(source, types);
    else
        write_tile_per_block(source, types);
}

OnePass::OnePass(Run& run) : run_(run), tiles_(tiles_of(run)) {
    const auto& policy = run.policy<OnePassPolicy>();
    words_ = (policy.uses_ring != 0 ? running_total_words : look_back_words)(tiles_, policy.total_bytes);
    layout_.add(words_ * sizeof(u64));
}

void OnePass::enqueue(std::byte* scratch) const {
    auto* const words = reinterpret_cast<u64*>(scratch);
    OnePassLaunch& launch = run_.set(launch_parameter, {.items = run_.call[role::count], .look_back = {words, tiles_}});
    Launch shape{.blocks = tiles_, .threads_per_block = threads_in(run_.policy<BlockPolicy>())};
    if (run_.policy<OnePassPolicy>().uses_ring != 0) {
        const auto& ring = run_.policy<RingPolicy>();
        // A small call takes little shared memory. One spare stage lets a block learn early that no tiles are left.
        shape.blocks = tiles_ == 1 ? 1 : smaller(tiles_, multiprocessor_count(current_device()));
        launch.stages = smaller(static_cast<u32>(divide_up(tiles_, shape.blocks)) + u32{tiles_ > 1}, ring.most_stages);
        // An operator may declare shared memory of its own.
        if (launch.stages > 2) {
            const u32 room = run_.dynamic_shared_room(0);
            launch.stages =
                std::clamp((room - smaller(room, ring.workspace_bytes)) / ring.stage_bytes, 1U, launch.stages);
        }
        shape.shared_bytes = ring.workspace_bytes + launch.stages * ring.stage_bytes;
    } else {
        const auto& policy = run_.policy<TilePerBlockPolicy>();
        launch.prefetch_items = prefetch_distance(policy.fetched_bytes);
        shape.shared_bytes = policy.launch_shared_bytes;
    }
    enqueue_zeroing(words, words_ * sizeof(u64), run_.stream);
    run_.launch(0, shape);
}

void enqueue_compaction(Run& run, IteratorRole counts) {
    const OnePass pass(run);
    if (!run.prepare(pass.layout()))
        return;
    require_room_for(run, counts, run.call[role::count]);
    pass.enqueue();
}

} // namespace jitprim
