#include "algorithms/list.hpp"
#include "algorithms/reduction.hpp"
#include "algorithms/segment_passes.hpp"

namespace jitprim {
namespace {

using Args = jitprim_segmented_reduce_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(in).required().reads(in_segments).notes_bound(bounded_items),
                   reduction_members<Args>(each_segment), segment_members<Args>, folding_members<Args>);

constexpr u32 items_kernel = 0;

// The blocks that must fit in the pass over the batches. They are no fewer than those that take shares.
JITPRIM_POLICY(SegmentedReducePolicy, batch_blocks_per_sm);

// Measured on sm_90. Other architectures use the same rows, with fewer blocks where fewer threads fit.
constexpr auto tunings = std::to_array<SegmentTuning>({
    {.up_to_bytes = 4, .items_per_lane = 16, .segments_per_lane = 4, .blocks_per_sm = 7, .tiny_items = 3},
    {.up_to_bytes = 8, .items_per_lane = 8, .segments_per_lane = 4, .blocks_per_sm = 8, .tiny_items = 3},
    {.up_to_bytes = 16, .items_per_lane = 4, .segments_per_lane = 2, .blocks_per_sm = 6, .tiny_items = 3},
    {.up_to_bytes = 32, .items_per_lane = 2, .segments_per_lane = 2, .blocks_per_sm = 6},
    {.up_to_bytes = 256, .items_per_lane = 1, .segments_per_lane = 1, .blocks_per_sm = 3},
    {.up_to_bytes = 1024, .items_per_lane = 1, .segments_per_lane = 1, .warps_per_block = 1, .blocks_per_sm = 6},
});

// A larger batch spreads a warp's start and its last, partial tile over more items, and costs compile time where
// offsets are read. That pays for fixed sizes, which read none, and for argmin and argmax, whose tiles cost the most.
SegmentTuning tuning_for(const Request& request, u64 value_bytes) {
    SegmentTuning tuning = row_for(tunings, value_bytes);
    const bool locates = request.has(role::index_out);
    if (locates || !request.has(role::segments.begins)) {
        tuning.segments_per_lane *= 2;
        tuning.light_batch_tiles *= 2;
    }
    // The index needs more registers, which the first row has to spare.
    if (locates && value_bytes > tunings.front().up_to_bytes)
        --tuning.blocks_per_sm;
    // A tile costs more through an iterator than from an array.
    if (tuning.tiny_items != 0 && !request[role::in].fetcher().is_array())
        ++tuning.tiny_items;
    return tuning;
}

// Batches gain from more resident blocks than shares do. Only the first row has the registers to spare: an iterator or
// a transform takes some of them, and an index all. An operator as long as a logarithm in double spills a few.
u32 extra_batch_blocks(const Request& request, u64 value_bytes) {
    if (value_bytes > tunings.front().up_to_bytes || request.has(role::index_out))
        return 0;
    const auto is_array = [](const auto& entry) { return entry.value.is_array(); };
    return std::ranges::all_of(request.iterators.entries, is_array) && !request.has(role::transform) ? 3 : 2;
}

void design(SourceWriter& source, const Request& request) {
    Folding folding(source);
    source.include("kernels/segmented_reduce.cuh");
    write_reduction(source, folding);
    write_segments(source, request.is_on(bounded_items));
    const u64 value_bytes = folding.widest_value();
    write_segment_passes(source, folding, tuning_for(request, value_bytes));
    source.add_policy(SegmentedReducePolicy{blocks_with_extra(source, extra_batch_blocks(request, value_bytes))});
    source.kernel("jitprim_segmented_reduce_items", "SegmentedReduce");
}

void enqueue(Run& run) {
    const Segments segments(run, run.call[role::in].length);
    const SegmentPasses passes(run, segments);
    if (!run.prepare(passes.layout()))
        return;
    require_index_fits(run, segments.size);
    passes.enqueue({items_kernel});
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(segmented_reduce);

} // namespace jitprim
