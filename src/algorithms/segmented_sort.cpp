#include "algorithms/segmented_sort.hpp"

#include "algorithms/merge_passes.hpp"
#include "algorithms/tuning.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <cccl/c/serialization.h>

namespace jitprim {
namespace {

Recipe design_segmented_sort(const Request& request) {
    SourceWriter source;
    source.include("kernels/segmented_sort.cuh");
    const std::string order = spell_bit_order(request);
    Settings policy = write_merge_kernels(source, request, order, spell_segments(source, request));
    source.alias("ShortSegments", "SortShortSegments<Arguments, Policy>");
    source.kernel("jitprim_sort_short_segments", "ShortSegments");
    return std::move(source).finish(std::move(policy));
}

void enqueue_short_segments(const Plan& plan, Arguments& arguments, MergeSortLaunch& launch, u32 resident_blocks,
                            CUstream stream) {
    const u32 warps = plan.policy()["warps_per_block"];
    // A warp sorts its segments in rounds, so a few segments are better spread over all warps.
    launch.segments_per_warp =
        static_cast<u32>(smaller<u64>(divide_up(launch.segments, u64{resident_blocks} * warps), warp_lanes));
    launch.owners_offset = merge_shared_bytes(plan, launch, warp_lanes, warps);
    enqueue({.kernel = plan.load().kernel(further_kernel),
             .blocks = blocks_for(launch.segments, launch.segments_per_warp * warps),
             .threads_per_block = warps * warp_lanes,
             .stream = stream,
             .shared_bytes = launch.owners_offset + warps * warp_lanes * u32{sizeof(SlotOwner)}},
            arguments);
}

} // namespace

const Algorithm segmented_sort_algorithm{"segmented_sort", CCCL_SERIALIZATION_ALGO_SEGMENTED_SORT,
                                         design_segmented_sort};

void describe(RequestBuilder& builder, const SegmentedSortCall& call) {
    describe(builder, call.sort);
    describe(builder, call.segments);
}

void run(const Plan& plan, const SegmentedSortCall& call, Scratch& scratch, CUstream stream) {
    const Request& request = plan.request();
    const Settings& policy = plan.policy();
    const SortCall& sort = call.sort;
    const Segments& segments = call.segments;
    require_sortable_count(sort.count);
    const bool moves_values = has_values(request, sort);
    const bool has_work = sort.count != 0 && segments.count != 0;

    // Only a fixed size is certain: a wrong `max_size` must not leave a segment unsorted.
    const u64 longest = !has_work ? 0 : segments.begins == nullptr ? smaller(segments.size, sort.count) : sort.count;
    const u32 longest_short = warp_lanes * policy["items_per_lane"];
    const u32 tile_items = merge_tile_items(policy);
    const u64 most_tiles =
        longest <= longest_short ? 0 : smaller(segments.count, sort.count / longest_short) + sort.count / tile_items;
    const u64 spare_items = sort.may_overwrite_input || longest <= tile_items ? 0 : sort.count;

    ScratchLayout layout;
    const auto census = layout.add(most_tiles == 0 ? 0 : sizeof(SortCensus));
    const auto tiles = layout.add(most_tiles * sizeof(SortTile));
    const auto splits = layout.add(most_tiles * sizeof(u64));
    const auto spare_keys = layout.add(spare_items * stored_type(request, "keys").size);
    const auto spare_values = layout.add(moves_values ? spare_items * stored_type(request, "values").size : 0);
    if (scratch.answer_query(layout))
        return;
    Arguments arguments(request);
    add_sorted(arguments, request, sort, has_work);
    arguments.add_discard(); // The order has no state.
    add_segments(arguments, segments);
    if (segments.size * segments.count > sort.count)
        throw_invalid("{} segments of {} items pass the count of {}", segments.count, segments.size, sort.count);
    SortExtents(request, sort).require_all_separate(sort.may_overwrite_input);
    if (!has_work)
        return;

    std::byte* const base = scratch.acquire(layout);
    const auto side = [&](void* keys, const cccl_iterator_t* values) {
        return SortSide{keys, moves_values ? values->state : nullptr};
    };
    const SortSide spare{base + spare_keys, moves_values ? base + spare_values : nullptr};
    MergeSortLaunch& launch = arguments.append(
        MergeSortLaunch{.sides = {side(sort.keys_out->state, sort.values_out),
                                  sort.may_overwrite_input ? side(sort.keys->state, sort.values) : spare},
                        .items = sort.count,
                        .splits = reinterpret_cast<u64*>(base + splits),
                        // The first runs cannot go to the inputs, from which their values are still being gathered.
                        .first_side = sort.may_overwrite_input ? 0 : either_side,
                        .census = reinterpret_cast<SortCensus*>(base + census),
                        .tiles = reinterpret_cast<SortTile*>(base + tiles),
                        .most_tiles = most_tiles,
                        .segments = segments.count});
    const u32 resident_blocks = multiprocessor_count(current_device()) * policy["blocks_per_sm"];
    enqueue_zeroing(launch.census, most_tiles == 0 ? 0 : sizeof(SortCensus), stream);
    enqueue_short_segments(plan, arguments, launch, resident_blocks, stream);
    if (most_tiles == 0)
        return;
    // The host never learns the lengths, so it enqueues the passes for the longest possible. Needless ones end at once.
    const auto blocks = static_cast<u32>(smaller<u64>(most_tiles, resident_blocks));
    launch.passes = merge_passes(longest, tile_items, launch.first_side);
    enqueue_merge_passes(plan, arguments, launch,
                         {.first_run_blocks = blocks, .merge_blocks = blocks, .tiles = most_tiles}, stream);
}

} // namespace jitprim
