#include "algorithms/few_segments.hpp"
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

enum Kernel : u32 { items_kernel, few_segments_kernel };

// `batch_blocks_per_sm` blocks must fit on a multiprocessor in the pass over the batches. That is at least as many as
// in the pass over the shares. `packed_vectors_per_lane` is the size of a tile of narrow items that stay packed, or 0
// for other items.
// `sums_bytes` gives such a tile to ByteSums. `streams_structs` gives the inside of a long segment to a StagedReduce.
JITPRIM_POLICY(SegmentedReducePolicy, batch_blocks_per_sm, packed_vectors_per_lane, sums_bytes, streams_structs);

// Measured on sm_90. Other architectures use the same rows, with fewer blocks where fewer threads fit.
constexpr auto tunings = std::to_array<SegmentTuning>({
    {.up_to_bytes = 4, .items_per_lane = 16, .segments_per_lane = 4, .blocks_per_sm = 7, .tiny_items = 3},
    {.up_to_bytes = 8, .items_per_lane = 8, .segments_per_lane = 4, .blocks_per_sm = 8, .tiny_items = 3},
    {.up_to_bytes = 16, .items_per_lane = 4, .segments_per_lane = 2, .blocks_per_sm = 6, .tiny_items = 3},
    {.up_to_bytes = 32, .items_per_lane = 2, .segments_per_lane = 2, .blocks_per_sm = 6},
    {.up_to_bytes = 64, .items_per_lane = 2, .segments_per_lane = 1, .blocks_per_sm = 4},
    {.up_to_bytes = 256, .items_per_lane = 1, .segments_per_lane = 1, .blocks_per_sm = 2},
    {.up_to_bytes = 1024, .items_per_lane = 1, .segments_per_lane = 1, .warps_per_block = 1, .blocks_per_sm = 6},
});

// Whether the host knows the number of items. It then sizes the batches by the average length, so batches of short
// segments can be large.
bool knows_length(const Request& request) {
    return request.is_on(bounded_items) && request.has(role::segments.begins) && !request.has(role::segments.ends);
}

// Items are not packed for an argmin, which has its own kind of tile, nor under overrides, which describe a tile of
// single items.
u32 packed_vectors_for(const Request& request, u64 value_bytes) {
    const Iterator& in = request[role::in].fetcher();
    const bool is_narrow_array = in.is_array() && in.value.size <= 2 && in.value.element_alignment() == in.value.size;
    if (!is_narrow_array || value_bytes > 8 || request.has(role::index_out) || has_overrides(request))
        return 0;
    return has_large_shared_memory(request.target) ? 8 : 4;
}

bool sums_bytes(const Request& request, const Folding& folding) {
    const Iterator& in = request[role::in];
    const bool is_mapped = !in.is_array() || request.has(role::transform) || request.has(role::convert.from_item);
    return !is_mapped && in.value.size == 1 && !in.value.is_storage() && request[role::op].kind == CCCL_PLUS &&
           folding.accumulator().is_integer();
}

// A StagedReduce doubles a warp's shared memory. Structs of 32 bytes or more would then leave room for too few blocks,
// and the kernel for those under 8 bytes has no registers to spare.
bool streams_structs(const Request& request, const Folding& folding) {
    return stages_structs(request, folding) && has_large_shared_memory(request.target) &&
           request[role::in].fetcher().value.size > 8 && folding.widest_value() < 32;
}

// Narrow items leave few instructions to spare. Their tiles and batches have about as many bytes as those of wider
// items, and their blocks are small, so that few warps wait for a slow one. Shared memory limits the warps.
SegmentTuning packed_tuning_for(const Request& request, const Folding& folding) {
    const auto item_bytes = static_cast<u32>(request[role::in].fetcher().value.size);
    const bool has_small_totals = folding.widest_value() <= 4;
    const u32 items_per_lane = has_small_totals ? 32 : 16;
    SegmentTuning tuning{.items_per_lane = items_per_lane,
                         .segments_per_lane = 8,
                         .warps_per_block = 2,
                         .blocks_per_sm = (has_small_totals ? 14U : 12U) - (request.has(role::segments.ends) ? 3 : 0),
                         .light_batch_tiles = (32 << 10) / (items_per_lane * warp_lanes * item_bytes),
                         .streamed_bytes_per_lane = 128,
                         .tiny_items = 3};
    // A small call does not lower the size of a light batch here. One warp reads that many narrow items as quickly as a
    // pass over the shares would.
    tuning.always_light_tiles = tuning.light_batch_tiles;
    if (knows_length(request) && has_small_totals && !sums_bytes(request, folding)) {
        tuning.segments_per_lane = item_bytes == 1 ? 16 : 12;
        tuning.blocks_per_sm = item_bytes == 1 ? 12 : 13;
        if (has_large_shared_memory(request.target)) {
            tuning.warps_per_block = 1;
            tuning.blocks_per_sm = 2 * tuning.blocks_per_sm - 1;
        }
    }
    return tuning;
}

bool has_only_arrays(const Request& request) {
    const auto is_array = [](const auto& entry) { return entry.value.is_array(); };
    return std::ranges::all_of(request.iterators.entries, is_array) && !request.has(role::transform);
}

// Only values that fit the first row of `tunings` leave registers to spare. An argmin's index, or a struct item, uses
// those up.
bool has_spare_registers(const Request& request, u64 value_bytes) {
    return value_bytes <= tunings.front().up_to_bytes && !request.has(role::index_out) &&
           !request[role::in].value.is_storage();
}

// Batches gain from more resident blocks than shares do. Offsets take some of the spare registers, and an
// iterator or a transform takes more.
u32 extra_batch_blocks(const Request& request, u64 value_bytes) {
    if (!has_spare_registers(request, value_bytes))
        return 0;
    if (!has_only_arrays(request))
        return 1;
    return request.has(role::segments.begins) ? 2 : 3;
}

SegmentTuning tuning_for(const Request& request, u64 value_bytes) {
    const Iterator& in = request[role::in].fetcher();
    const bool locates = request.has(role::index_out);
    SegmentTuning tuning = row_for(tunings, value_bytes);
    // A tile costs the same instructions whatever the size of its items, so small ones get longer runs.
    if (!has_overrides(request) && !locates) {
        if (in.value.size <= 4 && value_bytes == 8) {
            tuning.items_per_lane = 16;
            tuning.warps_per_block = 2;
            tuning.blocks_per_sm = 14;
        }
        if (in.is_array() && value_bytes == 3) {
            tuning.items_per_lane = 32;
            tuning.blocks_per_sm = 4;
        }
    }
    // A larger batch spreads a warp's start and its last, partial tile over more items, and costs compile time where
    // offsets are read. That pays for fixed sizes, which read none, and for argmin and argmax, whose tiles cost the
    // most. It also pays where the host knows the length, and can keep the batches of longer segments smaller.
    if (locates || knows_length(request) || !request.has(role::segments.begins)) {
        tuning.segments_per_lane *= 2;
        tuning.light_batch_tiles *= knows_length(request) ? 1 : 2;
    }
    // For an array in segments of one size, only memory limits the speed. Small batches make that case up to 5%
    // quicker. A batch also gets room for 32 segments fewer, so that ten blocks fit in 164 KiB of shared memory. That
    // is one of the sizes that sm_90 can take from its L1 cache.
    if (has_spare_registers(request, value_bytes) && has_only_arrays(request) && !request.has(role::segments.begins)) {
        --tuning.segments_per_lane;
        tuning.one_size_batch_tiles = 2;
    }
    if (locates)
        tuning.segments_per_further_tile = 192 << 10;
    // The index needs more registers, and only the table's first row has them to spare.
    if (locates && value_bytes > tunings.front().up_to_bytes)
        --tuning.blocks_per_sm;
    // A tile costs more through an iterator than from an array.
    if (tuning.tiny_items != 0 && !in.is_array())
        ++tuning.tiny_items;
    return tuning;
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
    write_segment_passes(source, folding,
                         packs ? packed_tuning_for(request, folding) : tuning_for(request, value_bytes));
    source.add_policy(SegmentedReducePolicy{
        .batch_blocks_per_sm = blocks_with_extra(source, packs ? 0 : extra_batch_blocks(request, value_bytes)),
        .packed_vectors_per_lane = packed_vectors,
        .sums_bytes = packs && sums_bytes(request, folding),
        .streams_structs = streams_structs(request, folding)});
    source.kernel("jitprim_segmented_reduce_items", "SegmentedReduce");
    write_few_segments(source, folding);
}

void enqueue(Run& run) {
    if (run.request[role::in].has_rows())
        return enqueue_row_reduce(run);
    const Segments segments(run, run.call[role::in].length);
    SegmentPasses passes(run, segments);
    FewSegments few(run, segments, passes.layout());
    if (!run.prepare(passes.layout()))
        return;
    require_index_fits(run, segments.size);
    if (few.serves())
        return few.enqueue(few_segments_kernel);
    while (passes.start_round())
        passes.enqueue_round({items_kernel});
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(segmented_reduce);

} // namespace jitprim
