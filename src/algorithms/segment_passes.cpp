#include "algorithms/segment_passes.hpp"

#include "algorithms/reduction.hpp"
#include "jit/spell_operators.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

constexpr Computed<SegmentPassesLaunch> launch_parameter{Role<SegmentPassesLaunch>{"launch"}};

// The fields are those of SegmentTuning, except that they count items and not tiles.
JITPRIM_POLICY(BatchPolicy, segments_per_lane, light_batch_items, always_light_items, segments_per_further_tile,
               usual_batch_items, one_size_batch_items, tiny_items);

constexpr u64 share_scratch_bytes = 3 << 20;
constexpr u64 largest_batch_for_flat_tree = 16;

// A tile costs the same however full it is, and a warp's start costs half of one. This drops segments from a batch, 32
// at a time, where that makes each segment cheaper. Multiples of 32 keep the alignment of the batches.
u32 batch_filling_tiles(u32 most_segments, u64 size, u64 tile_items) {
    const auto half_tiles = [&](u32 segments) { return 2 * divide_up(segments * size, tile_items) + 1; };
    u32 best = most_segments;
    for (u32 segments = most_segments / warp_lanes * warp_lanes; segments != 0; segments -= warp_lanes) {
        if (half_tiles(segments) * best < half_tiles(best) * segments)
            best = segments;
    }
    return best;
}

// The segments in a batch of about `one_size_batch_items`. Whole multiples of 32 keep all lanes busy, so a batch may
// grow for that, but only so far: large batches leave the last warps running alone.
u32 small_batch(const BatchPolicy& batch, u32 segment_size) {
    constexpr u32 most_growth = 3;
    const u32 fitting = batch.one_size_batch_items / segment_size / warp_lanes * warp_lanes;
    return fitting != 0 ? fitting : std::clamp(most_growth * batch.one_size_batch_items / segment_size, 1U, warp_lanes);
}

// The items of all segments together, or `unbounded`. Begins and ends may overlap, so their total is unknown.
u64 total_items(const Run& run, const Segments& segments) {
    return run.request.has(role::segments.ends) ? unbounded : segments.items();
}

// The most items of a light batch in this call. A small call ends when its slowest warp does. So it leaves a batch to
// the shares if that has far more items than the average warp, although a large call would do that batch at once.
u32 light_items_for(const BatchPolicy& batch, u64 items_per_warp, u32 segments_per_batch) {
    constexpr u64 most_averages = 3;
    const u64 fair_items = most_averages * smaller<u64>(items_per_warp, batch.light_batch_items);
    const u64 limit = smaller<u64>(larger<u64>(fair_items, batch.always_light_items), batch.light_batch_items);
    // A reduce has a short cut for a batch with no segment above `tiny_items`. It works only if that batch is light.
    return larger(static_cast<u32>(limit), batch.tiny_items * segments_per_batch);
}

} // namespace

void write_segment_passes(SourceWriter& source, const Folding& folding, const SegmentTuning& tuning,
                          u64 extra_bytes_per_segment) {
    require_honoured_determinism(source.request(), folding.accumulator());
    source.parameter("launch", launch_parameter.as("SegmentPassesLaunch"));
    const u32 items_per_lane =
        choose_items_per_lane(source.request(), tuning.items_per_lane, larger(tuning.items_per_lane, 16U));
    const BlockPolicy block = choose_block(source, {tuning.warps_per_block, tuning.blocks_per_sm});
    choose_streaming_tile(source, folding, false, tuning.streamed_bytes_per_lane);
    source.add_policy(TilePolicy{items_per_lane});
    const u32 tile_items = items_per_lane * warp_lanes;
    source.add_policy(BatchPolicy{.segments_per_lane = tuning.segments_per_lane,
                                  .light_batch_items = tuning.light_batch_tiles * tile_items,
                                  .always_light_items = tuning.always_light_tiles * tile_items,
                                  .segments_per_further_tile = tuning.segments_per_further_tile,
                                  .usual_batch_items = tuning.usual_batch_tiles * tile_items,
                                  .one_size_batch_items = tuning.one_size_batch_tiles * tile_items,
                                  .tiny_items = tuning.tiny_items});

    const u64 flags = tile_items;
    const u64 table = (sizeof(u64) + sizeof(u32) + extra_bytes_per_segment) * warp_lanes * tuning.segments_per_lane;
    const u64 small_members = 256 + folding.accumulator().size;
    require_shared_memory(block, tile_bytes(folding.widest_value(), items_per_lane) + flags + table + small_members);
}

SegmentPasses::SegmentPasses(Run& run, const Segments& segments)
    : run_(run), segments_(segments), block_(run.policy<BlockPolicy>()) {
    const auto& batch = run.policy<BatchPolicy>();
    const u64 resident_warps =
        u64{multiprocessor_count(current_device())} * block_.blocks_per_sm * block_.warps_per_block;
    // Few segments get smaller batches, to reach every multiprocessor.
    const u64 full_batch = u64{batch.segments_per_lane} * warp_lanes;
    segments_per_batch_ = static_cast<u32>(std::clamp<u64>(segments_.count / resident_warps, 1, full_batch));

    // No batch can be heavy if the items are few, or if the segments are known to be short.
    if (segments.has_offsets && total_items(run, segments) <= batch.light_batch_items)
        return;
    if (const u64 hint = segments.length_hint(); hint != 0 && hint <= batch.light_batch_items) {
        segments_per_batch_ = smaller(segments_per_batch_, batch.light_batch_items / static_cast<u32>(hint));
        if (segments.has_offsets || hint <= batch.tiny_items)
            return;
        if (batch.one_size_batch_items != 0)
            segments_per_batch_ = smaller(segments_per_batch_, small_batch(batch, static_cast<u32>(hint)));
        segments_per_batch_ =
            batch_filling_tiles(segments_per_batch_, hint, run.policy<TilePolicy>().items_per_lane * warp_lanes);
        return;
    }
    // Where the segments are short on average, batches of the right size keep most items out of the later passes.
    const u64 filled_batches = segments.items() == unbounded ? 0 : divide_up(segments.items(), batch.usual_batch_items);
    if (filled_batches != 0 && filled_batches <= segments_.count) {
        const u64 fitting = segments_.count / filled_batches;
        segments_per_batch_ = static_cast<u32>(
            smaller<u64>(segments_per_batch_, fitting < warp_lanes ? fitting : fitting / warp_lanes * warp_lanes));
    }
    // A flat tree needs no memset, but has room for only so many batches. In a small call, enlarge the batches until
    // they fit, since that costs less than the memset.
    if (const u64 flat_batch = divide_up(segments_.count, WorkTree::max_flat_leaves);
        flat_batch <= largest_batch_for_flat_tree)
        segments_per_batch_ = larger(segments_per_batch_, static_cast<u32>(flat_batch));

    const u64 busy_warps = std::clamp<u64>(divide_up(segments_.count, segments_per_batch_), 1, resident_warps);
    light_items_ = light_items_for(batch, total_items(run, segments) / busy_warps, segments_per_batch_);

    const u64 part_bytes = run.policy<AccumulatorPolicy>().accumulator_bytes;
    shares_ = static_cast<u32>(smaller(resident_warps, share_scratch_bytes / (sizeof(SplitSegment) + 2 * part_bytes)));
    // This never decreases as the count grows, so that scratch for one count serves all smaller ones.
    const u64 most_batches = larger(smaller(segments_.count, 2 * larger(resident_warps, filled_batches) + 1),
                                    divide_up(segments_.count, full_batch));
    const WorkTree tree = lay_out_work_tree(static_cast<u32>(smaller<u64>(most_batches, WorkTree::max_leaves)));
    most_tree_nodes_ = tree.level_begins[tree.levels];
    nodes_ = layout_.add(most_tree_nodes_ * sizeof(u64));
    splits_ = layout_.add(shares_ * sizeof(SplitSegment));
    first_parts_ = layout_.add(shares_ * part_bytes);
    last_parts_ = layout_.add(shares_ * part_bytes);
}

bool SegmentPasses::start_round() {
    const u64 first = launch_ == nullptr ? 0 : launch_->first_segment + launch_->segments;
    if (first == segments_.count)
        return false;
    if (first == 0) {
        segments_.set_parameter(run_);
        scratch_ = run_.acquire_scratch();
    }
    const auto segments =
        static_cast<u32>(smaller(u64{WorkTree::max_leaves} * segments_per_batch_, segments_.count - first));
    const auto batches = static_cast<u32>(divide_up(segments, segments_per_batch_));
    launch_ =
        &run_.set(launch_parameter,
                  {.all_segments = segments_.count,
                   .first_segment = first,
                   .segments = segments,
                   .segments_per_batch = segments_per_batch_,
                   .batches = batches,
                   .light_items = light_items_,
                   .shares = shares_,
                   // Blocks that start while many others still run are spread unevenly, which costs more than it saves.
                   .admits_early = batches <= shares_ / 4,
                   .share_fraction = ~u64{0} / larger(shares_, 1U),
                   .deferred = lay_out_work_tree(batches),
                   .splits = reinterpret_cast<SplitSegment*>(scratch_ + splits_),
                   .first_parts = scratch_ + first_parts_,
                   .last_parts = scratch_ + last_parts_});
    launch_->deferred.nodes = reinterpret_cast<u64*>(scratch_ + nodes_);
    return true;
}

void SegmentPasses::enqueue_round(std::initializer_list<u32> share_kernels) {
    constexpr u32 most_counted_warps = 1 << 16; // see for_each_turn
    const bool is_counted = segments_.has_offsets
                                ? has_count(run_.request, {role::segments.begins, role::segments.ends})
                                : run_.call.has_counts();
    const u64 turns = is_counted ? divide_up(launch_->batches, most_counted_warps) : 1;
    const auto enqueue_pass = [&](u32 kernel, bool takes_shares) {
        launch_->takes_shares = takes_shares;
        // The first pass has a thread for each share too, to prepare it.
        const u64 warps =
            takes_shares ? shares_ : larger<u64>(divide_up(launch_->batches, turns), divide_up(shares_, warp_lanes));
        // There is one share for each warp that is meant to be resident. If more blocks fitted, some multiprocessors
        // would take too many, and have too little L1 cache left for their loads.
        run_.launch(kernel, {.blocks = static_cast<u32>(divide_up(warps, block_.warps_per_block)),
                             .threads_per_block = threads_in(block_),
                             .overlaps_previous = takes_shares,
                             .resident_blocks = takes_shares ? block_.blocks_per_sm : 0});
    };
    if (shares_ == 0)
        return enqueue_pass(0, false);
    const WorkTree& tree = launch_->deferred;
    const u32 written_leaves = is_counted ? 0 : launch_->batches;
    enqueue_zeroing(tree.nodes + written_leaves, (tree.level_begins[tree.levels] - written_leaves) * sizeof(u64),
                    run_.stream);
    enqueue_pass(0, false);
    for (const u32 kernel : share_kernels)
        enqueue_pass(kernel, true);
}

} // namespace jitprim
