#include "algorithms/merge_passes.hpp"

#include "algorithms/tuning.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <array>

namespace jitprim {
namespace {

constexpr std::array tunings{
    TileTuning{4, 19, 8, 5}, //
    TileTuning{8, 13, 8, 4}, //
    TileTuning{16, 7, 8, 3}, //
    TileTuning{32, 3, 8, 3}, //
    TileTuning{64, 1, 8, 2}, //
    TileTuning{limits::key_bytes, 1, 4, 1},
};

// Segments are often too short to fill a large block.
constexpr std::array segment_tunings{
    TileTuning{4, 17, 4, 8},
    TileTuning{8, 11, 4, 8},
};

constexpr u32 most_items_per_thread = 31;
constexpr u32 most_first_run_warps = 16;

u64 tile_shared_bytes(u32 threads, u32 items, u64 key_size, bool has_values) {
    return merge_key_bytes(threads, items, key_size) + (has_values ? u64{threads} * items * sizeof(u16) : 0);
}

} // namespace

Settings write_merge_kernels(SourceWriter& source, const Request& request, const std::string& less,
                             const std::string& segments) {
    PartWriter parts(source, request);
    require_values_paired(request);
    source.alias("Keys", parts.input("keys"));
    source.alias("Values", parts.input("values"));
    source.alias("KeysOut", parts.output("keys_out", "keys"));
    source.alias("ValuesOut", parts.output("values_out", "values"));
    source.alias("Less", less);
    source.alias("Arguments", fmt::format("MergeSortArguments<Keys, Values, KeysOut, ValuesOut, Less, {}, {}, {}>",
                                          segments.empty() ? "u64" : segments, spell(stored_type(request, "keys")),
                                          spell(stored_type(request, "values"))));
    source.alias("FirstRuns", "SortFirstRuns<Arguments, Policy>");
    source.alias("Split", "SplitRuns<Arguments, Policy>");
    source.alias("Merge", "MergeRuns<Arguments, Policy>");
    source.kernel("jitprim_sort_first_runs", "FirstRuns");
    source.kernel("jitprim_split_runs", "Split");
    source.kernel("jitprim_merge_runs", "Merge");

    const u64 key_size = parts.key_type("keys").size;
    const TileTuning& tuning = segments.empty() ? row_for(tunings, key_size) : row_for(segment_tunings, key_size);
    Settings policy;
    choose_block(policy, request, tuning.warps_per_block, tuning.blocks_per_sm);
    const auto bytes_for = [&](u32 warps, u32 items) {
        return tile_shared_bytes(warps * warp_lanes, items, key_size, parts.has("values")) +
               u64{warps} * warp_lanes * (segments.empty() ? 0 : sizeof(SlotOwner));
    };
    const u32 warps = policy["warps_per_block"];
    u32 items = tuning.items_per_thread;
    while (items > 1 && bytes_for(warps, items) > most_dynamic_shared_bytes(request))
        items -= 2;
    items = request.modes.value_or(overrides::items, items);
    if (items % 2 == 0 || items > most_items_per_thread)
        throw_invalid("env.tuning.{} is {}, and must be odd, up to {}", overrides::items, items, most_items_per_thread);
    require_dynamic_shared_memory(request, bytes_for(warps, items));

    // Doubling a run costs less in shared memory than in a pass, so the first runs are longer than a tile.
    const u32 resident_warps = warps * policy["blocks_per_sm"];
    u32 first_run_warps = warps;
    while (segments.empty() && 2 * first_run_warps <= smaller(resident_warps, most_first_run_warps) &&
           bytes_for(2 * first_run_warps, items) <= most_dynamic_shared_bytes(request))
        first_run_warps *= 2;
    policy.add("items_per_lane", items);
    policy.add("first_run_warps", first_run_warps);
    policy.add("first_run_blocks", resident_warps / first_run_warps);
    policy.add("may_have_values", parts.has("values"));
    policy.add("is_segmented", !segments.empty());
    return policy;
}

u32 merge_tile_items(const Settings& policy) {
    return threads_per_block(policy) * policy["items_per_lane"];
}

u32 first_run_items(const Settings& policy) {
    return policy["first_run_warps"] * warp_lanes * policy["items_per_lane"];
}

u32 merge_shared_bytes(const Plan& plan, const MergeSortLaunch& launch, u32 threads, u32 teams) {
    return teams * static_cast<u32>(tile_shared_bytes(threads, plan.policy()["items_per_lane"],
                                                      plan.request().iterators["keys"].value.size,
                                                      launch.sides[0].values != nullptr));
}

void enqueue_merge_passes(const Plan& plan, Arguments& arguments, MergeSortLaunch& launch, const MergeGrids& grids,
                          CUstream stream) {
    const Settings& policy = plan.policy();
    const auto& library = plan.load();
    const bool can_overlap = can_overlap_launches(plan.request());
    const u32 first_run_threads = policy["first_run_warps"] * warp_lanes;
    enqueue({.kernel = library.kernel(first_runs_kernel),
             .blocks = grids.first_run_blocks,
             .threads_per_block = first_run_threads,
             .stream = stream,
             .overlaps_previous = can_overlap && policy["is_segmented"] != 0,
             .shared_bytes = merge_shared_bytes(plan, launch, first_run_threads)},
            arguments);

    const u32 threads = threads_per_block(policy);
    const u32 split_blocks = larger(blocks_for(grids.tiles, threads), smaller(blocks_for(grids.tiles, warp_lanes),
                                                                              multiprocessor_count(current_device())));
    const u32 shared_bytes = merge_shared_bytes(plan, launch, threads);
    launch.tiles_ahead = prefetch_distance(merge_tile_items(policy) * plan.request().iterators["keys"].value.size);
    for (; launch.pass < launch.passes; ++launch.pass) {
        enqueue({.kernel = library.kernel(split_kernel),
                 .blocks = split_blocks,
                 .threads_per_block = threads,
                 .stream = stream,
                 .overlaps_previous = can_overlap},
                arguments);
        enqueue({.kernel = library.kernel(merge_kernel),
                 .blocks = grids.merge_blocks,
                 .threads_per_block = threads,
                 .stream = stream,
                 .overlaps_previous = can_overlap,
                 .shared_bytes = shared_bytes},
                arguments);
    }
}

} // namespace jitprim
