#include "algorithms/list.hpp"
#include "algorithms/merge_passes.hpp"
#include "algorithms/segments.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace role {

constexpr Role<bool> may_overwrite_input{"may_overwrite_input"};
constexpr Role<bool> ends_in_input{"ends_in_input"};

} // namespace role
namespace {

Reach each_item_if_any_segment(const Run& run) {
    return run.call[role::segments.count] == 0 ? Reach{} : each_item(run);
}

using Args = jitprim_segmented_sort_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(keys).required().reads(each_item_if_any_segment).notes_bound(bounded_items),
                   sort_members<Args, each_item_if_any_segment>(InPlace::never), segment_members<Args>,
                   JITPRIM_MEMBER(may_overwrite_input), JITPRIM_MEMBER(ends_in_input), JITPRIM_MEMBER(restarts_values));

// The kernel for short segments needs more registers than the passes, and so has fewer blocks on a multiprocessor.
JITPRIM_POLICY(ShortSegmentPolicy, short_blocks);

void design(SourceWriter& source, const Request& request) {
    require_sortable_numbers(request);
    const Type& key = request[role::keys].value;
    const bool is_descending = request.is_on(role::descending);
    source.include("kernels/segment_merges.cuh");
    source.include("kernels/segmented_few_keys.cuh");
    write_counted_segments(source, request.is_on(bounded_items),
                           {role::keys, role::values, role::keys_out, role::values_out});
    // The two orders agree on integers, for which the one by bits has a faster network.
    write_first_runs(source,
                     key.is_float() && !request.conventions.sorts_by_bits
                         ? nest("ValueOrder<{}>", is_descending)
                         : nest("BitOrder<{}, {}>", spell(key), is_descending),
                     true);
    source.kernel("jitprim_merge_segments", "MergeSegments");
    source.kernel("jitprim_sort_short_segments", "SortShortSegments");
    source.kernel("jitprim_sort_few_segmented_keys", "SortFewSegmentedKeys");
    source.add_policy(ShortSegmentPolicy{larger(source.policy<BlockPolicy>().blocks_per_sm * 3 / 4, 1U)});
}

// Places the table behind the tiles of `teams` teams, and returns the size of all.
u32 lay_out_shared_memory(const Run& run, MergeSortLaunch& launch, u32 team_threads, u32 teams) {
    launch.table_offset = merge_shared_bytes(run, team_threads, teams);
    return launch.table_offset + teams * team_threads * u32{sizeof(SlotOwner)};
}

void enqueue_short_segments(Run& run, MergeSortLaunch& launch, u32 resident_blocks) {
    const u32 warps = run.policy<BlockPolicy>().warps_per_block;
    // A warp sorts its segments in rounds, so a few segments are better spread over all warps.
    launch.segments_per_warp =
        static_cast<u32>(smaller<u64>(divide_up(launch.segments, u64{resident_blocks} * warps), warp_lanes));
    run.launch(short_segments_kernel, {.blocks = blocks_for(launch.segments, launch.segments_per_warp * warps),
                                       .threads_per_block = warps * warp_lanes,
                                       .shared_bytes = lay_out_shared_memory(run, launch, warp_lanes, warps)});
}

// The first kernels load a tile's keys before they store them, but gather its values while they store. So the keys can
// be sorted in place, and the values must first move to their output, to be read from there.
void move_values_aside(Run& run) {
    const Items& from = run.call[role::values];
    const Items& to = run.call[role::values_out];
    enqueue_copy(to.data, from.data, run.call[role::count] * from.value.size, run.stream);
    run.redirect(role::values, to.data);
}

void enqueue(Run& run) {
    const u64 count = run.call[role::count];
    require_sortable_count(count);
    const Segments segments(run, run.call[role::keys].is_bounded() ? count : unbounded);
    const bool ends_in_input = run.call[role::ends_in_input];
    const bool uses_input = ends_in_input || run.call[role::may_overwrite_input];
    if (uses_input)
        require_inputs_as_side(run.request, ends_in_input ? role::ends_in_input.name : role::may_overwrite_input.name);
    const bool is_direct = outputs_are_side(run.request);

    // Only a fixed size is certain: a wrong `max_size` must not leave a segment unsorted.
    const u64 longest = segments.count == 0 ? 0 : segments.has_offsets ? count : smaller(segments.size, count);
    const u32 longest_short = warp_lanes * run.policy<TilePolicy>().items_per_lane;
    const u64 most_tiles =
        longest <= longest_short ? 0 : smaller(segments.count, count / longest_short) + count / tile_items(run);

    ScratchLayout layout;
    const auto census = layout.add(most_tiles == 0 ? 0 : sizeof(SortCensus));
    const auto tiles = layout.add(most_tiles * sizeof(SortTile));
    const ScratchSide spare(run, layout, uses_input || longest <= tile_items(run) ? 0 : count);
    const ScratchSide second_spare(run, layout, is_direct || longest <= u64{2} * tile_items(run) ? 0 : count);
    if (!run.prepare(layout))
        return;
    segments.require_within(count);
    if (uses_input)
        require_inputs_apart(run);
    // With no items, only a kernel can tell whether the offsets are out of range.
    if (segments.count == 0 || (count == 0 && !run.call[role::keys].is_bounded()))
        return;

    segments.set_parameter(run);
    std::byte* const scratch = run.acquire_scratch();
    MergeSortLaunch& launch =
        run.set(merge_launch, {.sides = {is_direct ? output_side(run) : second_spare.at(scratch),
                                         uses_input ? input_side(run) : spare.at(scratch)},
                               .items = count,
                               // The first runs cannot go to the side from which their values are being gathered.
                               .first_side = uses_input ? 0 : either_side,
                               .moves_values = moves_values(run),
                               .census = reinterpret_cast<SortCensus*>(scratch + census),
                               .tiles = reinterpret_cast<SortTile*>(scratch + tiles),
                               .most_tiles = most_tiles,
                               .segments = segments.count});
    const u64 key_bytes = run.call[role::keys].value.size;
    // Each block of the kernel for few keys reads all keys of its segments, so none may be overwritten.
    if (most_tiles != 0 && !ends_in_input && are_few_keys(run.request, larger(count, segments.count), key_bytes))
        return run.launch(few_segmented_keys_kernel, shape_for_few_keys(count, key_bytes));
    if (ends_in_input)
        std::swap(launch.sides[0], launch.sides[1]);
    if (ends_in_input && moves_values(run))
        move_values_aside(run);
    const u32 resident_blocks = multiprocessor_count(current_device()) * run.policy<BlockPolicy>().blocks_per_sm;
    enqueue_zeroing(launch.census, most_tiles == 0 ? 0 : sizeof(SortCensus), run.stream);
    enqueue_short_segments(run, launch, resident_blocks);
    if (most_tiles == 0)
        return;
    const auto blocks = static_cast<u32>(smaller<u64>(most_tiles, resident_blocks));
    enqueue_first_runs(run, blocks);
    if (longest <= tile_items(run))
        return;
    const u32 threads = threads_in(run.policy<BlockPolicy>());
    run.launch(merge_kernel, {.blocks = blocks,
                              .threads_per_block = threads,
                              .overlaps_previous = true,
                              .shared_bytes = lay_out_shared_memory(run, launch, threads, 1)});
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(segmented_sort);

} // namespace jitprim
