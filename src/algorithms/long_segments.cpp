#include "algorithms/long_segments.hpp"

#include "algorithms/scanning.hpp"
#include "algorithms/tile_ring.hpp"
#include "runtime/context.hpp"

namespace jitprim {
namespace {

constexpr Computed<LongSegmentsLaunch> launch_parameter{Role<LongSegmentsLaunch>{"long segments"}};

JITPRIM_POLICY(LongSegmentsPolicy, has_ring, fetched_bytes);

// A segment of up to this many tiles stays out of the ring. The last tile of a segment is half empty on average, and
// each new segment costs the ring's loader a trip to memory.
constexpr u64 most_short_tiles = 6;

// Below this, the ring gains nothing: the items are still in the L2 cache when they are read again.
constexpr u64 fewest_bytes_per_multiprocessor = 128 << 10;

// If the number of items is unknown, the list has room for 22 MiB of items per multiprocessor, in 22 KiB of scratch.
constexpr u64 guessed_tiles_per_multiprocessor = 1024;
constexpr u64 most_listed_tiles = 1 << 23;

} // namespace

void write_long_segments(SourceWriter& source, const Folding& folding, bool may_use_ring) {
    const OnePassTypes types = scan_step_types(folding);
    const bool has_ring = may_use_ring && suits_ring(source.request(), types);
    source.add_policy(LongSegmentsPolicy{.has_ring = has_ring,
                                         .fetched_bytes = static_cast<u32>(fetched_bytes(source.request(), types))});
    if (!has_ring)
        return source.parameter("others", {"NoOtherKernel"});
    const u32 items_per_lane = write_ring(source, types).ring_items_per_lane;
    const u32 tile_items = source.policy<OnePassPolicy>().warps_per_tile * items_per_lane * warp_lanes;
    source.include("kernels/long_segment_scan.cuh");
    source.parameter("others", launch_parameter.as(fmt::format("LongSegments<{}>", tile_items)));
    source.kernel("jitprim_segmented_scan_long_segments", "LongSegmentScan");
}

LongSegments::LongSegments(Run& run, SegmentPasses& passes, const Segments& segments) : run_(run) {
    const auto& policy = run.policy<LongSegmentsPolicy>();
    if (policy.has_ring == 0 || passes.most_tree_nodes() == 0)
        return;
    const u64 tile_items = ring_tile_items(run);
    const u64 short_items = most_short_tiles * tile_items;
    const u64 multiprocessors = multiprocessor_count(current_device());
    const u64 length = segments.items();
    if (length < multiprocessors * fewest_bytes_per_multiprocessor / policy.fetched_bytes ||
        (segments.length_hint() != 0 && segments.length_hint() <= short_items))
        return;

    const u64 tiles = length == unbounded ? multiprocessors * guessed_tiles_per_multiprocessor
                                          : length / tile_items + length / short_items + 1;
    if (tiles > most_listed_tiles)
        return;
    most_short_items_ = short_items;
    most_tiles_ = static_cast<u32>(tiles);
    most_segments_ = static_cast<u32>(smaller(most_tiles_ / (short_items / tile_items + 1), segments.count));
    // Each segment has a spare column of nodes, and the last one's reader looks a whole group ahead.
    const u32 total_bytes = run.policy<OnePassPolicy>().total_bytes;
    const u64 nodes = most_tiles_ + (u64{most_segments_} + warp_lanes) * group_tiles_per_lane(total_bytes);
    ScratchLayout& layout = passes.layout();
    list_ = layout.add(most_segments_ * sizeof(ListedSegment));
    claims_ = layout.add(sizeof(LongSegmentClaims));
    ring_words_ = layout.add(running_total_words(nodes, total_bytes) * sizeof(u64));
    tree_ = layout.add(passes.most_tree_nodes() * sizeof(u64));
}

void LongSegments::enqueue_start(const SegmentPasses& passes) {
    if (run_.policy<LongSegmentsPolicy>().has_ring == 0)
        return;
    launch_ = &run_.set(launch_parameter, {.most_short_items = most_short_items_});
    if (most_tiles_ == 0)
        return;
    std::byte* const scratch = passes.scratch();
    const WorkTree& deferred = passes.deferred();
    launch_->ring.look_back = {reinterpret_cast<u64*>(scratch + ring_words_), most_tiles_};
    launch_->most_segments = most_segments_;
    launch_->claims = reinterpret_cast<LongSegmentClaims*>(scratch + claims_);
    launch_->list = reinterpret_cast<ListedSegment*>(scratch + list_);
    launch_->whole_batches = deferred;
    launch_->whole_batches.nodes = reinterpret_cast<u64*>(scratch + tree_);
    enqueue_zeroing(scratch + claims_, tree_ - claims_ + deferred.level_begins[deferred.levels] * sizeof(u64),
                    run_.stream);
}

void LongSegments::enqueue_ring(u32 kernel) const {
    if (most_tiles_ != 0)
        run_.launch(kernel, shape_ring(run_, kernel, launch_->ring));
}

} // namespace jitprim
