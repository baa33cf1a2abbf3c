#include "algorithms/list.hpp"
#include "algorithms/long_segments.hpp"
#include "algorithms/row_scan.hpp"
#include "algorithms/scanning.hpp"
#include "algorithms/segment_passes.hpp"
#include "runtime/range_faults.hpp"

namespace jitprim {
namespace {

constexpr Mode bounded_results{"bounded_results"};

// Offsets may say that there is nothing to do, and the arrays may then be null.
Reach each_start(const Run& run) {
    const Reach items = in_segments(run);
    const u64 segments = run.call[role::segments.count];
    return {items.least == 0 ? 0 : segments, items.most == 0 ? 0 : segments};
}

Reach each_result(const Run& run) {
    const Reach items = in_segments(run);
    return run.call.find(role::out_begins) != nullptr && items.most != 0 ? Reach{0, unbounded} : items;
}

using Args = jitprim_segmented_scan_args;
constexpr auto members = table_of<Args>(
    JITPRIM_MEMBER(in).required().reads(in_segments, InPlace::items).notes_bound(bounded_items).or_rows(),
    JITPRIM_MEMBER(out).required().writes(each_result, InPlace::items).notes_bound(bounded_results).or_rows(),
    JITPRIM_MEMBER(exclusive), JITPRIM_MEMBER(init), JITPRIM_MEMBER(device_init).reads(each_start).or_rows(),
    JITPRIM_MEMBER(out_begins).reads(each_segment), segment_members<Args>, folding_members<Args>);

constexpr Computed<Bound> results_bound{Role<Bound>{"bound of the results"}};

enum Kernel : u32 { items_kernel, last_parts_kernel, long_segments_kernel };

JITPRIM_POLICY(SegmentedScanPolicy, has_out_begins, has_own_starts);

// Measured on sm_90. Other architectures use the same rows, with fewer blocks where fewer threads fit.
constexpr auto tunings = std::to_array<SegmentTuning>({
    {.up_to_bytes = 4,
     .items_per_lane = 16,
     .segments_per_lane = 8,
     .blocks_per_sm = 6,
     .light_batch_tiles = 32,
     .usual_batch_tiles = 8},
    {.up_to_bytes = 8,
     .items_per_lane = 8,
     .segments_per_lane = 4,
     .blocks_per_sm = 7,
     .light_batch_tiles = 32,
     .usual_batch_tiles = 8},
    {.up_to_bytes = 16, .items_per_lane = 4, .segments_per_lane = 4, .blocks_per_sm = 6},
    {.up_to_bytes = 32, .items_per_lane = 2, .segments_per_lane = 2, .blocks_per_sm = 4},
    {.up_to_bytes = 64, .items_per_lane = 2, .segments_per_lane = 1, .blocks_per_sm = 4},
    {.up_to_bytes = 256, .items_per_lane = 1, .segments_per_lane = 1, .blocks_per_sm = 2},
    {.up_to_bytes = 1024, .items_per_lane = 1, .segments_per_lane = 1, .warps_per_block = 1, .blocks_per_sm = 6},
});

// A tile costs the same instructions whatever the size of its items, so small ones get longer runs.
SegmentTuning tuning_for(const Request& request, const Folding& folding) {
    const u64 item_bytes = request[role::in].fetcher().value.size;
    const u64 value_bytes = larger(folding.widest_value(), folding.result_type().size);
    SegmentTuning tuning = row_for(tunings, value_bytes);
    tuning.segments_per_further_tile = 192 << 10;
    if (has_overrides(request) || request.has(role::out_begins) || value_bytes > 8 || item_bytes > 4)
        return tuning;
    if (value_bytes == 3)
        tuning.segments_per_lane = 4;
    if (value_bytes == 8 || (item_bytes <= 2 && request[role::in].fetcher().is_array())) {
        tuning.items_per_lane *= 2;
        tuning.segments_per_lane = 8;
        tuning.blocks_per_sm = 5;
    }
    return tuning;
}

// Without `out_begins`, clamping the segments keeps the results in range too. With it, each result is checked.
void design(SourceWriter& source, const Request& request) {
    Folding folding(source);
    const bool has_out_begins = request.has(role::out_begins);
    const bool has_bounded_results = request.is_on(bounded_results);
    write_scanning(source, folding);
    if (has_out_begins && has_bounded_results) {
        source.include("core/bounded.cuh");
        source.parameter("results", nest("Guarded<{}>", folding.results(), results_bound.as("Bound")));
    } else {
        source.parameter("results", folding.results());
    }
    write_counted_segments(source, request.is_on(bounded_items) || (has_bounded_results && !has_out_begins),
                           {role::in, has_out_begins ? role::in : role::out});
    if (has_out_begins)
        source.parameter("out_begins", spell_integers(source, role::out_begins));
    source.add_policy(
        SegmentedScanPolicy{.has_out_begins = has_out_begins, .has_own_starts = request.has(role::device_init)});
    if (request[role::in].has_rows())
        return write_row_scan(source, folding.accumulator());
    source.include("kernels/segmented_scan.cuh");
    write_segment_passes(source, folding, tuning_for(request, folding), has_out_begins ? sizeof(u64) : 0);
    source.kernel("jitprim_segmented_scan_items", "SegmentedScanItems");
    source.kernel("jitprim_segmented_scan_last_parts", "SegmentedScanLastParts");
    write_long_segments(source, folding, !has_out_begins);
}

void set_results_bound(Run& run) {
    if (const Items& out = run.call[role::out]; run.call.find(role::out_begins) != nullptr && out.is_bounded())
        run.set(results_bound, bound_of(out.length, RangeFault::out_begin));
}

void enqueue(Run& run) {
    require_start(run.policy<ScanPolicy>());
    const bool has_out_begins = run.call.find(role::out_begins) != nullptr;
    const u64 length = smaller(run.call[role::in].length, has_out_begins ? unbounded : run.call[role::out].length);
    const Segments segments(run, length);
    if (run.request[role::in].has_rows())
        return enqueue_row_scan(run, segments, length, set_results_bound);
    SegmentPasses passes(run, segments);
    LongSegments long_segments(run, passes, segments);
    if (!run.prepare(passes.layout()))
        return;
    set_results_bound(run);
    while (passes.start_round()) {
        long_segments.enqueue_start(passes);
        passes.enqueue_round({last_parts_kernel, items_kernel});
        long_segments.enqueue_ring(long_segments_kernel);
    }
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(segmented_scan);

} // namespace jitprim
