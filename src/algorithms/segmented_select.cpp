#include "algorithms/compaction.hpp"
#include "algorithms/list.hpp"
#include "algorithms/one_pass.hpp"
#include "algorithms/parts.hpp"
#include "algorithms/segments.hpp"
#include "algorithms/tuning.hpp"
#include "kernels/segmented_select_launch.cuh"
#include "runtime/error.hpp"
#include "runtime/range_faults.hpp"

namespace jitprim {
namespace role {

constexpr IteratorRole offsets_out{"offsets_out"};

} // namespace role
namespace {

Reach each_offset(const Run& run) {
    return exactly(run.call[role::segments.count] + 1);
}

using Args = jitprim_segmented_select_args;
constexpr auto members =
    table_of<Args>(select_members<Args>, JITPRIM_MEMBER(count_out).writes(always<1>),
                   JITPRIM_MEMBER(offsets_out).required().writes(each_offset), segment_members<Args>);

constexpr Computed<SegmentedSelectLaunch> launch_parameter{Role<SegmentedSelectLaunch>{"choices"}};

constexpr u32 offsets_kernel = 1;

// A select that has one block also writes up to this many offsets, which saves a launch.
constexpr u64 most_offsets_for_one_block = 4096;

void design(SourceWriter& source, const Request& request) {
    if (request.has(role::segments.ends))
        throw_invalid("segments.ends is given, and the segments must adjoin here: give CSR offsets, or one size");
    source.include("kernels/segmented_select.cuh");
    write_compaction(source, "jitprim_segmented_select_tiles", selection_for(source), "SegmentedSelect");
    write_segments(source, false);
    write_segment_count(source, {role::in, role::flags});
    source.parameter("offsets_out", Parts(source).numbers(role::offsets_out));
    source.parameter("choices", launch_parameter.as("SegmentedSelectLaunch"));
    source.kernel("jitprim_segmented_select_offsets", "FindKeptOffsets");
}

void enqueue(Run& run) {
    const u64 count = run.call[role::count];
    const Segments segments(run, unbounded);
    segments.require_within(count);
    const OnePass pass(run);
    const u32 run_length = run.policy<TilePolicy>().items_per_lane;
    const u64 warps = divide_up(count, u64{run_length} * warp_lanes);
    ScratchLayout layout = pass.layout();
    const auto warp_counts = layout.add(warps * sizeof(u64));
    const auto runs = layout.add(warps * warp_lanes * run_choice_bytes(run_length));
    if (!run.prepare(layout))
        return;
    require_room_for(run, role::offsets_out, count);
    if (run.call.find(role::count_out) != nullptr)
        require_room_for(run, role::count_out, count);
    const u32 blocks = blocks_for(segments.count + 1, KeptOffsetsBlock::offsets);
    const bool is_only_launch = pass.has_one_block() && segments.count < most_offsets_for_one_block;

    std::byte* const scratch = run.acquire_scratch();
    segments.set_parameter(run);
    run.set(launch_parameter, {.items = bound_of(count, RangeFault::offset),
                               .order_fault = bound_of(0, RangeFault::order).fault,
                               .segments = segments.count,
                               .kept_before_warps = reinterpret_cast<u64*>(scratch + warp_counts),
                               .runs = scratch + runs,
                               .offsets_ahead = prefetch_distance(sizeof(u64)),
                               .is_only_launch = is_only_launch});
    pass.enqueue(scratch);
    if (!is_only_launch)
        run.launch(offsets_kernel,
                   {.blocks = blocks, .threads_per_block = KeptOffsetsBlock::warps_per_block * warp_lanes});
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(segmented_select);

} // namespace jitprim
