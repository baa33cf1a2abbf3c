#include "algorithms/list.hpp"
#include "algorithms/reduction.hpp"
#include "algorithms/row_reduce.hpp"
#include "algorithms/segment_passes.hpp"

namespace jitprim {
namespace {

using Args = jitprim_segmented_reduce_args;
constexpr auto members = table_of<Args>(
    JITPRIM_MEMBER(in).required().reads(in_segments).notes_bound(bounded_items).or_rows(),
    JITPRIM_MEMBER(out).writes(each_segment).or_rows(), JITPRIM_MEMBER(index_out).writes(each_segment).or_rows(),
    JITPRIM_MEMBER(init), JITPRIM_MEMBER(empty), segment_members<Args>, folding_members<Args>);

constexpr u32 items_kernel = 0;

// `batch_blocks_per_sm` must fit in the pass over the batches, and are no fewer than the blocks that take shares.
// `packed_vectors_per_lane` is the size of a tile of narrow items that stay packed, or 0 for other items.
JITPRIM_POLICY(SegmentedReducePolicy, batch_blocks_per_sm, packed_vectors_per_lane);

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

// An index has a tile of its own kind, and overrides describe a tile of single items.
u32 packed_vectors_for(const Request& request, u64 value_bytes) {
    const Iterator& in = request[role::in].fetcher();
    const bool is_narrow_array = in.is_array() && in.value.size <= 2 && in.value.element_alignment() == in.value.size;
    if (!is_narrow_array || value_bytes > 8 || request.has(role::index_out) || has_overrides(request))
        return 0;
    return has_large_shared_memory(request.target) ? 8 : 4;
}

// A batch has about as many bytes as one of wider items. Shared memory limits the blocks.
SegmentTuning packed_tuning_for(const Request& request, u64 value_bytes) {
    constexpr u32 light_batch_bytes = 64 << 10;
    SegmentTuning tuning = row_for(tunings, value_bytes);
    const auto tile_bytes =
        static_cast<u32>(request[role::in].fetcher().value.size) * tuning.items_per_lane * warp_lanes;
    tuning.light_batch_tiles = light_batch_bytes / tile_bytes;
    tuning.segments_per_lane *= 2;
    tuning.blocks_per_sm = value_bytes <= 4 ? 6 : 5;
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
    if (request[role::in].has_rows())
        return design_row_reduce(source);
    Folding folding(source, Folding::Counted::by_kernel);
    source.include("kernels/segmented_reduce.cuh");
    write_reduction(source, folding);
    write_counted_segments(source, request.is_on(bounded_items), {role::in});
    const u64 value_bytes = folding.widest_value();
    const u32 packed_vectors = packed_vectors_for(request, value_bytes);
    const bool packs = packed_vectors != 0;
    write_segment_passes(source, folding, (packs ? packed_tuning_for : tuning_for)(request, value_bytes));
    source.add_policy(SegmentedReducePolicy{
        .batch_blocks_per_sm = blocks_with_extra(source, packs ? 0 : extra_batch_blocks(request, value_bytes)),
        .packed_vectors_per_lane = packed_vectors});
    source.kernel("jitprim_segmented_reduce_items", "SegmentedReduce");
}

void enqueue(Run& run) {
    if (run.request[role::in].has_rows())
        return enqueue_row_reduce(run);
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
