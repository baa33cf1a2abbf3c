#include "algorithms/segmented_reduce.hpp"

#include "algorithms/tuning.hpp"
#include "kernels/segmented_reduce_launch.cuh"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <cccl/c/serialization.h>

#include <array>

namespace jitprim {
namespace {

enum Kernel { items_kernel, splits_kernel };

struct Tuning {
    u64 up_to_bytes;
    u32 items_per_lane;
    u32 segments_per_lane;
    u32 warps_per_block;
    u32 blocks_per_sm; // that must fit, which caps the registers
    u32 light_batch_tiles;
};

// Measured on sm_90. Other architectures use the same rows, with fewer blocks where fewer threads fit.
constexpr std::array tunings{
    Tuning{.up_to_bytes = 4,
           .items_per_lane = 16,
           .segments_per_lane = 4,
           .warps_per_block = 4,
           .blocks_per_sm = 8,
           .light_batch_tiles = 16},
    Tuning{.up_to_bytes = 8,
           .items_per_lane = 8,
           .segments_per_lane = 4,
           .warps_per_block = 4,
           .blocks_per_sm = 8,
           .light_batch_tiles = 16},
    Tuning{.up_to_bytes = 16,
           .items_per_lane = 4,
           .segments_per_lane = 2,
           .warps_per_block = 4,
           .blocks_per_sm = 6,
           .light_batch_tiles = 16},
    Tuning{.up_to_bytes = 32,
           .items_per_lane = 2,
           .segments_per_lane = 2,
           .warps_per_block = 4,
           .blocks_per_sm = 4,
           .light_batch_tiles = 16},
    Tuning{.up_to_bytes = 256,
           .items_per_lane = 1,
           .segments_per_lane = 1,
           .warps_per_block = 4,
           .blocks_per_sm = 3,
           .light_batch_tiles = 16},
    Tuning{.up_to_bytes = limits::value_bytes,
           .items_per_lane = 1,
           .segments_per_lane = 1,
           .warps_per_block = 1,
           .blocks_per_sm = 6,
           .light_batch_tiles = 16},
};

constexpr u64 share_scratch_bytes = 3 << 20;

Recipe design_segmented_reduce(const Request& request) {
    SourceWriter source;
    spell_reduction(source, request);
    const auto offsets = [&](const char* role) {
        const Iterator& iterator = request.iterators[role];
        if (!iterator.value.is_integer())
            throw_unbuildable("{} has {}, and offsets must be integers", role, describe(iterator.value));
        return source.iterator(iterator);
    };
    source.alias("Begins", offsets("begins"));
    source.alias("Ends", offsets("ends"));
    source.alias("Kernels", "SegmentedReduce<Input, Output, SegmentPairs<Begins, Ends>, Op, Policy>");
    source.kernel("jitprim_segmented_reduce_items", "Kernels::Items");
    source.kernel("jitprim_segmented_reduce_splits", "Kernels::Splits");

    const Tuning& tuning = row_for(tunings, widest_value(request));
    Settings policy;
    choose_streaming_tile(policy, request);
    policy.add("items_per_lane", tuning.items_per_lane);
    policy.add("segments_per_lane", tuning.segments_per_lane);
    policy.add("warps_per_block", tuning.warps_per_block);
    policy.add("blocks_per_sm", resident_blocks(request.target, policy["warps_per_block"], tuning.blocks_per_sm));
    policy.add("light_batch_items", tuning.light_batch_tiles * tuning.items_per_lane * warp_lanes);
    policy.add("tiny_items", widest_value(request) <= 16 ? 4 : 0);
    return std::move(source).finish("segmented_reduce.cuh", std::move(policy));
}

struct Division {
    u32 segments_per_batch;
    u32 shares; // 0 if no batch can be heavy
};

Division divide(const Plan& plan, const SegmentedReduceCall& call) {
    const Settings& policy = plan.policy();
    const u64 resident_warps =
        u64{multiprocessor_count(current_device())} * policy["blocks_per_sm"] * policy["warps_per_block"];
    // Few segments get smaller batches, to reach every multiprocessor.
    u64 batch = std::clamp<u64>(call.num_segments / resident_warps, 1, u64{policy["segments_per_lane"]} * warp_lanes);

    const u64 light_items = policy["light_batch_items"];
    if (call.max_segment_size != 0 && call.max_segment_size <= light_items)
        return {static_cast<u32>(smaller(batch, light_items / call.max_segment_size)), 0};

    const u64 bytes_per_share = sizeof(SplitSegment) + 2 * plan.request().types["init"].size;
    return {static_cast<u32>(batch), static_cast<u32>(smaller(resident_warps, share_scratch_bytes / bytes_per_share))};
}

void enqueue_passes(const Plan& plan, Arguments& arguments, SegmentedReduceLaunch& launch, CUstream stream) {
    const Library& library = plan.load();
    const u32 warps_per_block = plan.policy()["warps_per_block"];
    const auto enqueue_pass = [&](Kernel kernel, u32 warps, bool follows_pass) {
        enqueue({.kernel = library.kernel(kernel),
                 .blocks = static_cast<u32>(divide_up(warps, warps_per_block)),
                 .threads_per_block = warps_per_block * warp_lanes,
                 .stream = stream,
                 .overlaps_previous = follows_pass && can_overlap_launches(plan)},
                arguments);
    };

    const WorkTree& tree = launch.deferred;
    if (launch.shares != 0)
        enqueue_zeroing(tree.nodes + launch.batches, tree.level_begins[tree.levels] - launch.batches, stream);
    launch.takes_shares = 0;
    enqueue_pass(items_kernel, launch.batches, false);
    if (launch.shares == 0)
        return;
    launch.takes_shares = 1;
    enqueue_pass(items_kernel, launch.shares, true);
    enqueue_pass(splits_kernel, launch.shares, true);
}

} // namespace

const Algorithm segmented_reduce_algorithm{"segmented_reduce", CCCL_SERIALIZATION_ALGO_SEGMENTED_REDUCE,
                                           design_segmented_reduce};

void describe(RequestBuilder& builder, const SegmentedReduceCall& call) {
    builder.add("in", call.reduction.in);
    builder.add("out", call.reduction.out);
    builder.add("begins", call.begins);
    builder.add("ends", call.ends);
    builder.add("op", call.reduction.op);
    builder.add("init", call.reduction.init.type);
}

void run(const Plan& plan, const SegmentedReduceCall& call, Scratch& scratch, CUstream stream) {
    const Division division = divide(plan, call);
    // More segments than one tree holds go in rounds, which bounds the scratch.
    const u64 segments_per_round = smaller(call.num_segments, u64{WorkTree::max_leaves} * division.segments_per_batch);
    const auto batches_for = [&](u64 segments) {
        return static_cast<u32>(divide_up(segments, division.segments_per_batch));
    };

    const WorkTree largest_tree = lay_out_work_tree(division.shares == 0 ? 0 : batches_for(segments_per_round));
    const u64 part_bytes = division.shares * plan.request().types["init"].size;
    ScratchLayout layout;
    const std::size_t nodes = layout.add(largest_tree.level_begins[largest_tree.levels] * sizeof(u64));
    const std::size_t splits = layout.add(division.shares * sizeof(SplitSegment));
    const std::size_t first_parts = layout.add(part_bytes);
    const std::size_t last_parts = layout.add(part_bytes);
    if (scratch.is_query()) {
        scratch.answer(layout);
        return;
    }

    const bool has_segments = call.num_segments != 0;
    Arguments arguments(plan.request());
    add_arguments(arguments, call.reduction, false, has_segments);
    arguments.add("begins", call.begins, has_segments);
    arguments.add("ends", call.ends, has_segments);
    if (!has_segments)
        return;

    std::byte* base = scratch.acquire(layout);
    SegmentedReduceLaunch& launch = arguments.append(SegmentedReduceLaunch{});
    launch.segments_per_batch = division.segments_per_batch;
    launch.shares = division.shares;
    launch.splits = reinterpret_cast<SplitSegment*>(base + splits);
    launch.first_parts = base + first_parts;
    launch.last_parts = base + last_parts;
    for (; launch.first_segment < call.num_segments; launch.first_segment += launch.segments) {
        launch.segments = static_cast<u32>(smaller(segments_per_round, call.num_segments - launch.first_segment));
        launch.batches = batches_for(launch.segments);
        launch.deferred = lay_out_work_tree(launch.batches);
        launch.deferred.nodes = reinterpret_cast<u64*>(base + nodes);
        enqueue_passes(plan, arguments, launch, stream);
    }
}

} // namespace jitprim
