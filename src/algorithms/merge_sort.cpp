#include "algorithms/list.hpp"
#include "algorithms/merge_passes.hpp"
#include "jit/overlap.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

using Args = jitprim_merge_sort_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(keys).required().reads(each_item, InPlace::any_overlap),
                   sort_members<Args, each_item>(InPlace::any_overlap), JITPRIM_MEMBER(op).defaults_to<CCCL_LESS>());

void design(SourceWriter& source, const Request& request) {
    if (!request.has(role::keys_out))
        throw_invalid("keys_out is not set");
    Parts parts(source);
    source.include("kernels/merge_sort.cuh");
    const Parameter less = parts.order(role::op, parts.key_type(role::keys), Parts::OrEqual::dropped);
    const bool merges_four =
        write_first_runs(source, request.is_on(role::descending) ? nest("Reversed<{}>", less) : less, false);
    if (merges_four)
        source.include("kernels/merge_four.cuh");
    source.kernel("jitprim_merge_runs", merges_four ? "MergeFourRuns" : "MergeRuns");
    source.kernel("jitprim_split_runs", merges_four ? "SplitFourRuns" : "SplitRuns");
    if (!outputs_are_side(request))
        source.kernel("jitprim_deliver_sorted", "DeliverSorted");
}

// Whether the first kernel may write to the outputs. It must not overwrite what it still has to read, and an iterator
// may read any memory. A block loads all its keys before it stores any, but gathers its values while it stores.
bool may_begin_in_outputs(const Run& run) {
    const Call& call = run.call;
    const auto is_apart = [&](IteratorRole input, IteratorRole output) {
        return call[input].kind == IteratorKind::pointer &&
               !arrays_overlap(call[input], call[output], call[role::count]);
    };
    if (!moves_values(run))
        return is_apart(role::keys, role::keys_out) ||
               (call[role::keys].kind == IteratorKind::pointer && call[role::keys].data == call[role::keys_out].data);
    return is_apart(role::keys, role::keys_out) && is_apart(role::keys, role::values_out) &&
           is_apart(role::values, role::keys_out) && is_apart(role::values, role::values_out);
}

// `launch` lies in the run's arguments.
void enqueue_passes(Run& run, MergeSortLaunch& launch, u32 tiles) {
    const u32 threads = threads_in(run.policy<BlockPolicy>());
    const u32 split_warps = blocks_for(tiles, splits_per_warp(checks_order(run), runs_merged(run) == 4));
    const u32 split_blocks = larger(blocks_for(split_warps, threads / warp_lanes),
                                    smaller(split_warps, multiprocessor_count(current_device())));
    const u32 shared_bytes = merge_shared_bytes(run, threads);
    launch.tiles_ahead = prefetch_distance(items_per_block(run) * run.call[role::keys].value.size);
    for (; launch.pass < launch.passes; ++launch.pass) {
        run.launch(split_kernel, {.blocks = split_blocks, .threads_per_block = threads, .overlaps_previous = true});
        run.launch(
            merge_kernel,
            {.blocks = tiles, .threads_per_block = threads, .overlaps_previous = true, .shared_bytes = shared_bytes});
    }
}

void enqueue(Run& run) {
    const u64 count = run.call[role::count];
    require_sortable_count(count);
    const u32 tiles = blocks_for(count, tile_items(run));
    const bool is_direct = outputs_are_side(run.request);

    ScratchLayout layout;
    const auto splits = layout.add(tiles * sizeof(u64) * (runs_merged(run) == 4 ? 4 : 1));
    const auto unmerged_pass = layout.add(count != 0 && checks_order(run) ? sizeof(u32) : 0);
    const ScratchSide final_side(run, layout, is_direct ? 0 : count);
    const ScratchSide spare_side(run, layout, count);
    if (!run.prepare(layout) || count == 0)
        return;

    std::byte* const scratch = run.acquire_scratch();
    MergeSortLaunch& launch =
        run.set(merge_launch, {.sides = {is_direct ? output_side(run) : final_side.at(scratch), spare_side.at(scratch)},
                               .items = count,
                               .splits = reinterpret_cast<u64*>(scratch + splits),
                               .unmerged_pass = reinterpret_cast<u32*>(scratch + unmerged_pass),
                               .first_side = !is_direct || may_begin_in_outputs(run) ? either_side : 1,
                               .moves_values = moves_values(run)});
    launch.passes = merge_passes(count, first_run_items(run), launch.first_side, runs_merged(run));
    enqueue_first_runs(run, blocks_for(count, first_run_items(run)));
    enqueue_passes(run, launch, tiles);
    if (!is_direct)
        run.launch(delivery_kernel, {.blocks = tiles, .threads_per_block = threads_in(run.policy<BlockPolicy>())});
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(merge_sort);

} // namespace jitprim
