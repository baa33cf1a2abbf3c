#include "algorithms/segment_passes.hpp"

#include "algorithms/reduction.hpp"
#include "algorithms/tuning.hpp"
#include "grid/segment_passes_launch.cuh"
#include "jit/spell_operators.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

constexpr u64 share_scratch_bytes = 3 << 20;
constexpr u64 largest_batch_for_flat_tree = 16;

// The shares follow the number of multiprocessors, and so does the bracketing.
void require_honoured_determinism(const Request& request, const Type& accumulator) {
    const bool is_exact = request.iterators.find("index_out") != nullptr ||
                          (has_identity(request.operators["op"], accumulator) && !accumulator.is_float());
    if (request.determinism() == CCCL_GPU_TO_GPU && !is_exact)
        throw_invalid("env.determinism: JITPRIM_GPU_TO_GPU holds here only for associative built-ins on integers, "
                      "and for a reduction with index_out");
}

// A tile costs the same however full it is, and a warp's start costs half of one. This drops rows of segments from a
// batch where that makes each segment cheaper. Whole rows keep the alignment of the batches.
u32 batch_filling_tiles(u32 most_segments, u64 size, u64 tile_items) {
    const auto half_tiles = [&](u32 segments) { return 2 * divide_up(segments * size, tile_items) + 1; };
    u32 best = most_segments;
    for (u32 segments = most_segments / warp_lanes * warp_lanes; segments != 0; segments -= warp_lanes) {
        if (half_tiles(segments) * best < half_tiles(best) * segments)
            best = segments;
    }
    return best;
}

} // namespace

void choose_segment_passes(Settings& policy, const OperandWriter& operands, const Request& request,
                           const SegmentTuning& tuning, u64 extra_bytes_per_segment) {
    require_honoured_determinism(request, operands.accumulator());
    const u32 items_per_lane = choose_items_per_thread(request, tuning.items_per_lane, 16);
    choose_block(policy, request, tuning.warps_per_block, tuning.blocks_per_sm);
    choose_streaming_tile(policy, operands, request, 0);
    policy.add("items_per_lane", items_per_lane);
    policy.add("segments_per_lane", tuning.segments_per_lane);
    policy.add("light_batch_items", tuning.light_batch_tiles * items_per_lane * warp_lanes);
    policy.add("tiny_items", tuning.tiny_items);

    const u64 flags = u64{warp_lanes} * items_per_lane;
    const u64 table = (sizeof(u64) + sizeof(u32) + extra_bytes_per_segment) * warp_lanes * tuning.segments_per_lane;
    constexpr u64 small_members = 256;
    require_shared_memory(policy, tile_bytes(operands.accumulator(), items_per_lane) + flags + table + small_members);
}

SegmentPasses::SegmentPasses(const Plan& plan, const Segments& segments) : plan_(plan), count_(segments.count) {
    const Settings& policy = plan.policy();
    const u64 resident_warps =
        u64{multiprocessor_count(current_device())} * policy["blocks_per_sm"] * policy["warps_per_block"];
    // Few segments get smaller batches, to reach every multiprocessor.
    const u64 full_batch = u64{policy["segments_per_lane"]} * warp_lanes;
    segments_per_batch_ = static_cast<u32>(std::clamp<u64>(count_ / resident_warps, 1, full_batch));

    const u32 light_items = policy["light_batch_items"];
    if (const u64 hint = segments.length_hint(); hint != 0 && hint <= light_items) {
        segments_per_batch_ = smaller(segments_per_batch_, light_items / static_cast<u32>(hint));
        if (segments.begins == nullptr && hint > policy["tiny_items"])
            segments_per_batch_ = batch_filling_tiles(segments_per_batch_, hint, policy["items_per_lane"] * warp_lanes);
        return;
    }
    // In a small call, larger batches cost less than the zeroing that a flat tree saves.
    if (const u64 flat_batch = divide_up(count_, WorkTree::max_flat_leaves); flat_batch <= largest_batch_for_flat_tree)
        segments_per_batch_ = larger(segments_per_batch_, static_cast<u32>(flat_batch));

    const u64 part_bytes = policy["accumulator_bytes"];
    shares_ = static_cast<u32>(smaller(resident_warps, share_scratch_bytes / (sizeof(SplitSegment) + 2 * part_bytes)));
    // This never falls as the count rises, so that scratch for one count serves all smaller ones.
    const u64 most_batches = larger(smaller(count_, 2 * resident_warps), divide_up(count_, full_batch));
    const WorkTree tree = lay_out_work_tree(static_cast<u32>(smaller<u64>(most_batches, WorkTree::max_leaves)));
    nodes_ = layout_.add(tree.level_begins[tree.levels] * sizeof(u64));
    splits_ = layout_.add(shares_ * sizeof(SplitSegment));
    first_parts_ = layout_.add(shares_ * part_bytes);
    last_parts_ = layout_.add(shares_ * part_bytes);
}

void SegmentPasses::enqueue(std::initializer_list<u32> share_kernels, Arguments& arguments, Scratch& scratch,
                            CUstream stream) const {
    if (count_ == 0)
        return;
    const Library& library = plan_.load();
    std::byte* base = scratch.acquire(layout_);
    SegmentPassesLaunch& launch = arguments.append(SegmentPassesLaunch{
        .segments_per_batch = segments_per_batch_,
        .shares = shares_,
        .share_fraction = ~u64{0} / larger(shares_, 1U),
        .splits = reinterpret_cast<SplitSegment*>(base + splits_),
        .first_parts = base + first_parts_,
        .last_parts = base + last_parts_,
    });
    const u32 warps_per_block = plan_.policy()["warps_per_block"];
    // There is one share for each warp that is meant to be resident. If more blocks fitted, some multiprocessors would
    // take too many, and have too little L1 cache left for their loads.
    const u32 share_blocks = plan_.policy()["blocks_per_sm"];
    const auto enqueue_pass = [&](u32 kernel, bool takes_shares) {
        launch.takes_shares = takes_shares;
        // The first pass has a thread for each share too, to prepare it.
        const u64 warps = takes_shares ? shares_ : larger<u64>(launch.batches, divide_up(shares_, warp_lanes));
        jitprim::enqueue({.kernel = library.kernel(kernel),
                          .blocks = static_cast<u32>(divide_up(warps, warps_per_block)),
                          .threads_per_block = warps_per_block * warp_lanes,
                          .stream = stream,
                          .overlaps_previous = takes_shares && can_overlap_launches(plan_.request()),
                          .resident_blocks = takes_shares ? share_blocks : 0},
                         arguments);
    };

    // More segments than one tree holds go in rounds, which bounds the scratch.
    const u64 segments_per_round = u64{WorkTree::max_leaves} * segments_per_batch_;
    for (; launch.first_segment < count_; launch.first_segment += launch.segments) {
        launch.segments = static_cast<u32>(smaller(segments_per_round, count_ - launch.first_segment));
        launch.batches = static_cast<u32>(divide_up(launch.segments, segments_per_batch_));
        if (shares_ == 0) {
            enqueue_pass(0, false);
            continue;
        }
        WorkTree& tree = launch.deferred = lay_out_work_tree(launch.batches);
        tree.nodes = reinterpret_cast<u64*>(base + nodes_);
        enqueue_zeroing(tree.nodes + launch.batches, (tree.level_begins[tree.levels] - launch.batches) * sizeof(u64),
                        stream);
        enqueue_pass(0, false);
        for (const u32 kernel : share_kernels)
            enqueue_pass(kernel, true);
    }
}

} // namespace jitprim
