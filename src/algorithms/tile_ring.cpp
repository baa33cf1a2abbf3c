#include "algorithms/tile_ring.hpp"

#include "algorithms/tuning.hpp"
#include "runtime/context.hpp"

namespace jitprim {
namespace {

// Up to this many tiles, one block takes them all. Several blocks would need an earlier launch to clear the look-back.
constexpr u32 most_tiles_for_one_block = 6;

// The room that an item of this input takes in a stage.
u64 held_bytes(const Request& request, const OnePassTypes& types, const OnePassInput& input) {
    return larger(fetched_bytes(request, input), types.result_bytes != 0 ? 0 : input.value.size);
}

u64 held_bytes(const Request& request, const OnePassTypes& types) {
    return sum_over_inputs(types, [&](const OnePassInput& input) { return held_bytes(request, types, input); });
}

// The run length: an odd number of steps of the widest items, so that their runs need no padding. The limits are
// measured on sm_90.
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

    // A part may end with a cache line for an input that is left out. A stage ends with one for its barriers and its
    // tile's number.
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
    return {.ring_items_per_lane = static_cast<u32>(warp_items / warp_lanes),
            .ring_warps = static_cast<u32>(2 * warps + 3),
            .workspace_bytes = static_cast<u32>(workspace_bytes),
            .stage_bytes = static_cast<u32>(stage_bytes),
            .most_stages = static_cast<u32>(stages),
            .loads_in_flight = static_cast<u32>(smaller(loads, larger<u64>(stages / 2, 2)))};
}

} // namespace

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

RingPolicy write_ring(SourceWriter& source, const OnePassTypes& types) {
    // Taking a tile's number costs about a microsecond, so smaller tiles cannot keep memory busy. Larger ones leave too
    // few stages.
    constexpr u64 stage_bytes = 22 << 10;
    constexpr u32 fewest_stages = 3;
    const Request& request = source.request();
    const u64 warp_items = u64{warp_lanes} * ring_run_length(request, types);
    auto warps = static_cast<u32>(std::clamp<u64>(stage_bytes / (warp_items * held_bytes(request, types)), 6, 12));
    while (lay_out_ring(request, types, warps, warp_items).most_stages < fewest_stages)
        --warps;

    source.add_policy(OnePassPolicy{
        .uses_ring = true, .warps_per_tile = warps, .total_bytes = static_cast<u32>(types.tile_total_bytes)});
    return source.add_policy(lay_out_ring(request, types, warps, warp_items));
}

u32 ring_tile_items(const Run& run) {
    return run.policy<OnePassPolicy>().warps_per_tile * warp_lanes * run.policy<RingPolicy>().ring_items_per_lane;
}

u32 ring_blocks(u32 tiles) {
    return tiles <= most_tiles_for_one_block ? 1 : smaller(tiles, multiprocessor_count(current_device()));
}

Launch shape_ring(const Run& run, u32 kernel, OnePassLaunch& launch) {
    const auto& ring = run.policy<RingPolicy>();
    const u32 tiles = launch.look_back.tiles;
    const u32 blocks = ring_blocks(tiles);
    // A small call takes little shared memory. One spare stage lets a block learn early that no tiles are left.
    launch.stages = smaller(static_cast<u32>(divide_up(tiles, blocks)) + u32{blocks > 1}, ring.most_stages);
    // An operator may declare shared memory of its own.
    if (launch.stages > 2) {
        const u32 room = run.dynamic_shared_room(kernel);
        launch.stages = std::clamp((room - smaller(room, ring.workspace_bytes)) / ring.stage_bytes, 1U, launch.stages);
    }
    return {.blocks = blocks,
            .threads_per_block = ring.ring_warps * warp_lanes,
            .shared_bytes = ring.workspace_bytes + launch.stages * ring.stage_bytes};
}

void enqueue_ring(Run& run, OnePassLaunch& launch, u64 words) {
    constexpr u32 cleared_words_per_thread = 4;
    Launch shape = shape_ring(run, 0, launch);
    launch.words_to_clear = words;
    if (shape.blocks > 1) {
        launch.only_clears = true;
        run.launch(0, {.blocks = blocks_for(words, cleared_words_per_thread * shape.threads_per_block),
                       .threads_per_block = shape.threads_per_block});
        launch.only_clears = false;
        launch.words_to_clear = 0;
        shape.overlaps_previous = true;
    }
    run.launch(0, shape);
}

} // namespace jitprim
