#include "algorithms/merge_passes.hpp"

#include "runtime/error.hpp"

namespace jitprim {
namespace {

// The kernel that sorts the first runs has a block of its own shape.
JITPRIM_POLICY(MergePolicy, first_run_warps, first_run_blocks, may_have_values, is_segmented, checks_order,
               writes_iterators, restarts_values, merges_four, expects_bare_keys);

constexpr auto tunings = std::to_array<TileTuning>({
    {.up_to_bytes = 4, .items_per_lane = 19, .block = {.warps_per_block = 8, .blocks_per_sm = 4}},
    {.up_to_bytes = 8, .items_per_lane = 13, .block = {.warps_per_block = 8, .blocks_per_sm = 4}},
    {.up_to_bytes = 16, .items_per_lane = 7, .block = {.warps_per_block = 8, .blocks_per_sm = 3}},
    {.up_to_bytes = 32, .items_per_lane = 3, .block = {.warps_per_block = 8, .blocks_per_sm = 3}},
    {.up_to_bytes = 64, .items_per_lane = 1, .block = {.warps_per_block = 8, .blocks_per_sm = 2}},
    {.up_to_bytes = limits::key_bytes, .items_per_lane = 1, .block = {.warps_per_block = 4, .blocks_per_sm = 1}},
});

// A merge of four runs has more barriers, at which a smaller block waits less.
constexpr auto four_run_tunings = std::to_array<TileTuning>({
    {.up_to_bytes = 4, .items_per_lane = 19, .block = {.warps_per_block = 4, .blocks_per_sm = 8}},
    {.up_to_bytes = 8, .items_per_lane = 13, .block = {.warps_per_block = 4, .blocks_per_sm = 8}},
});

// For a merge of four runs with no values. The free registers let a thread take more keys. Each thread searches once
// for its start in a merge, so more keys make that search cheaper per key.
constexpr auto bare_tunings = std::to_array<TileTuning>({
    {.up_to_bytes = 4, .items_per_lane = 27, .block = {.warps_per_block = 4, .blocks_per_sm = 6}},
    {.up_to_bytes = 8, .items_per_lane = 13, .block = {.warps_per_block = 4, .blocks_per_sm = 8}},
});

// Segments are often too short to fill a large block.
constexpr auto segment_tunings = std::to_array<TileTuning>({
    {.up_to_bytes = 4, .items_per_lane = 17, .block = {.warps_per_block = 4, .blocks_per_sm = 8}},
    {.up_to_bytes = 8, .items_per_lane = 11, .block = {.warps_per_block = 4, .blocks_per_sm = 8}},
});

constexpr u32 most_items_per_lane = 31;
constexpr u32 most_first_run_warps = 16;

u64 tile_shared_bytes(u32 threads, u32 items_per_lane, u64 key_size, bool has_values) {
    return merge_key_bytes(threads, items_per_lane, key_size) +
           (has_values ? u64{threads} * items_per_lane * sizeof(u16) : 0);
}

// An OrderCheck, and the padding between that and the tile.
u64 order_check_bytes(u32 threads) {
    return threads * sizeof(u32) + 128;
}

// A comparison such as `a < b` is no valid order once a key or its state is NaN. The check for that costs 5% of the
// speed. Comparisons of integers with no state cannot meet a NaN, so they skip it.
bool may_meet_nan(const Request& request, const Parts& parts) {
    const Type& key = parts.type(role::keys);
    return !parts.is_built_in_order(role::op, key) && (!key.is_integer() || request[role::op].kind == CCCL_STATEFUL);
}

// A compatible build must be able to move values even if its caller has none. cuda.compute then describes them as
// bytes.
bool expects_values(const Request& request) {
    return request.has(role::values) &&
           !(request.conventions.null_values_mean_none && request[role::values].value.size == 1);
}

const TileTuning& tuning_for(const Request& request, u64 key_size, bool is_segmented, bool may_merge_four) {
    if (is_segmented)
        return row_for(segment_tunings, key_size);
    if (!may_merge_four)
        return row_for(tunings, key_size);
    return row_for(expects_values(request) ? four_run_tunings : bare_tunings, key_size);
}

// Returns whether the passes merge four runs.
bool choose_tiles(SourceWriter& source, u64 key_size, bool is_segmented, bool checks_order) {
    const Request& request = source.request();
    // Keys whose order needs no check are primitive. From 4 bytes on, one instruction copies them to shared memory.
    const bool may_merge_four = !is_segmented && !checks_order && key_size >= sizeof(u32);
    const TileTuning& tuning = tuning_for(request, key_size, is_segmented, may_merge_four);
    const BlockPolicy block = choose_block(source, {tuning.block.warps_per_block, tuning.block.blocks_per_sm});
    const auto bytes_for = [&](u32 warps, u32 items_per_lane) {
        return tile_shared_bytes(warps * warp_lanes, items_per_lane, key_size, request.has(role::values)) +
               u64{warps} * warp_lanes * (is_segmented ? sizeof(SlotOwner) : 0) +
               (checks_order ? order_check_bytes(warps * warp_lanes) : 0);
    };
    u32 items_per_lane = tuning.items_per_lane;
    while (items_per_lane > 1 && bytes_for(block.warps_per_block, items_per_lane) > most_dynamic_shared_bytes(request))
        items_per_lane -= 2;
    items_per_lane = request.value_or(overrides::items, items_per_lane);
    if (items_per_lane % 2 == 0 || items_per_lane > most_items_per_lane)
        throw_invalid("env.tuning.{} is {}, and must be odd, up to {}", overrides::items.name, items_per_lane,
                      most_items_per_lane);
    require_dynamic_shared_memory(request, bytes_for(block.warps_per_block, items_per_lane));

    // Doubling a run costs less in shared memory than in a pass, so the first runs are longer than a tile.
    const u32 resident_warps = block.warps_per_block * block.blocks_per_sm;
    u32 first_run_warps = block.warps_per_block;
    while (!is_segmented && 2 * first_run_warps <= most_first_run_warps &&
           resident_warps % (2 * first_run_warps) == 0 &&
           bytes_for(2 * first_run_warps, items_per_lane) <= most_dynamic_shared_bytes(request))
        first_run_warps *= 2;
    const bool merges_four = may_merge_four && items_per_lane > 1;
    source.add_policy(TilePolicy{items_per_lane});
    source.add_policy(MergePolicy{.first_run_warps = first_run_warps,
                                  .first_run_blocks = resident_warps / first_run_warps,
                                  .may_have_values = request.has(role::values),
                                  .is_segmented = is_segmented,
                                  .checks_order = checks_order,
                                  .writes_iterators = is_segmented && !outputs_are_side(request),
                                  .restarts_values = request.is_on(role::restarts_values),
                                  .merges_four = merges_four,
                                  .expects_bare_keys = merges_four && !expects_values(request)});
    return merges_four;
}

} // namespace

bool write_first_runs(SourceWriter& source, const Parameter& less, bool is_segmented) {
    const Request& request = source.request();
    Parts parts(source);
    require_values_paired(request);
    source.parameter("keys", parts.input(role::keys));
    source.parameter("values", parts.input(role::values));
    source.parameter("keys_out", parts.output(role::keys_out, role::keys));
    source.parameter("values_out", parts.output(role::values_out, role::values));
    source.parameter("less", less);
    if (!is_segmented)
        source.parameter("count", spell_sort_count(source));
    source.parameter("launch", merge_launch.as("MergeSortLaunch"));
    // The arrays that the passes work in may be less aligned than what an operator expects.
    source.type("Key", as_variable(parts.type(role::keys)));
    source.type("StoredKey", stored_key(request));
    source.type("StoredValue", stored_value(request));
    source.kernel("jitprim_sort_first_runs", "SortFirstRuns");
    return choose_tiles(source, parts.key_type(role::keys).size, is_segmented,
                        !is_segmented && may_meet_nan(source.request(), parts));
}

u32 runs_merged(const Run& run) {
    return run.policy<MergePolicy>().merges_four != 0 ? 4 : 2;
}

u32 tile_items(const Run& run) {
    const u32 warps = run.policy<BlockPolicy>().warps_per_block;
    return merge_tile_items(warps, warps, run.policy<TilePolicy>().items_per_lane, runs_merged(run) == 4);
}

bool checks_order(const Run& run) {
    return run.policy<MergePolicy>().checks_order != 0;
}

u32 first_run_items(const Run& run) {
    return tile_items(run) * (run.policy<MergePolicy>().first_run_warps / run.policy<BlockPolicy>().warps_per_block);
}

u32 merge_shared_bytes(const Run& run, u32 threads, u32 teams) {
    return teams * static_cast<u32>(tile_shared_bytes(threads, run.policy<TilePolicy>().items_per_lane,
                                                      run.call[role::keys].value.size, moves_values(run)));
}

void enqueue_first_runs(Run& run, u32 blocks) {
    const auto& policy = run.policy<MergePolicy>();
    const u32 threads = policy.first_run_warps * warp_lanes;
    run.launch(first_runs_kernel, {.blocks = blocks,
                                   .threads_per_block = threads,
                                   .overlaps_previous = policy.is_segmented != 0,
                                   .shared_bytes = merge_shared_bytes(run, threads)});
}

} // namespace jitprim
