#include "algorithms/segmented_reduce.hpp"

#include "algorithms/tuning.hpp"
#include "jit/spell_operators.hpp"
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
    u32 tiny_items;    // A lane folds segments of up to this length by itself.
    // A warp reduces a batch of up to this many tiles at once. More would leave the last warps running alone.
    u32 light_batch_tiles = 16;
};

// Measured on sm_90. Other architectures use the same rows, with fewer blocks where fewer threads fit.
constexpr std::array tunings{
    Tuning{4, 16, 4, 4, 8, 3},  //
    Tuning{8, 8, 4, 4, 8, 3},   //
    Tuning{16, 4, 2, 4, 6, 3},  //
    Tuning{32, 2, 2, 4, 4, 0},  //
    Tuning{256, 1, 1, 4, 3, 0}, //
    Tuning{limits::value_bytes, 1, 1, 1, 6, 0},
};

constexpr u64 share_scratch_bytes = 3 << 20;

// The shares follow the number of multiprocessors, and so does the bracketing.
void require_honoured_determinism(const Request& request, const Type& accumulator) {
    const bool is_exact = request.iterators.find("out_index") != nullptr ||
                          (has_identity(request.operators["op"], accumulator) && !accumulator.is_float());
    if (request.determinism() == CCCL_GPU_TO_GPU && !is_exact)
        throw_invalid(
            "env.determinism: JITPRIM_GPU_TO_GPU holds here only for associative built-ins on integers, argmin "
            "and argmax");
}

// A larger batch spreads a warp's start and its last, partial tile over more items, and costs compile time where
// offsets are read. That pays for fixed sizes, which read none, and for argmin and argmax, whose tiles cost the most.
Tuning tuning_for(const Request& request, u64 value_bytes) {
    Tuning tuning = row_for(tunings, value_bytes);
    const bool locates = request.iterators.find("out_index") != nullptr;
    if (locates || request.iterators.find("begins") == nullptr) {
        tuning.segments_per_lane *= 2;
        tuning.light_batch_tiles *= 2;
    }
    if (locates)
        --tuning.blocks_per_sm;
    return tuning;
}

Recipe design_segmented_reduce(const Request& request) {
    SourceWriter source;
    OperandWriter operands(source, request);
    Settings policy;
    source.include("kernels/segmented_reduce.cuh");
    spell_reduction(source, operands, request, policy);
    source.alias("Segments", spell_segments(source, request));
    source.alias("Kernels", "SegmentedReduce<Input, Output, Segments, Op, Policy>");
    source.kernel("jitprim_segmented_reduce_items", "Kernels::Items");
    source.kernel("jitprim_segmented_reduce_splits", "Kernels::Splits");
    require_honoured_determinism(request, operands.accumulator());

    const Tuning tuning = tuning_for(request, operands.widest_value());
    const u32 items_per_lane = choose_items_per_thread(request, tuning.items_per_lane, 16);
    choose_block(policy, request, tuning.warps_per_block, tuning.blocks_per_sm);
    choose_streaming_tile(policy, operands, request, 0);
    policy.add("items_per_lane", items_per_lane);
    policy.add("segments_per_lane", tuning.segments_per_lane);
    policy.add("light_batch_items", tuning.light_batch_tiles * items_per_lane * warp_lanes);
    policy.add("tiny_items", tuning.tiny_items);
    require_shared_memory(policy, window_bytes(operands.accumulator(), items_per_lane, tuning.segments_per_lane));
    return std::move(source).finish(std::move(policy));
}

struct Division {
    u32 segments_per_batch;
    u32 shares;          // 0 if no batch can be heavy
    u32 most_leaves = 0; // It never falls as the count rises, so that scratch for a count serves all smaller ones.
};

Division divide(const Plan& plan, const SegmentedReduceCall& call) {
    const Settings& policy = plan.policy();
    const u64 resident_warps =
        u64{multiprocessor_count(current_device())} * policy["blocks_per_sm"] * policy["warps_per_block"];
    // Few segments get smaller batches, to reach every multiprocessor.
    const u64 count = call.segments.count;
    const u64 full_batch = u64{policy["segments_per_lane"]} * warp_lanes;
    const u64 batch = std::clamp<u64>(count / resident_warps, 1, full_batch);

    const u64 light_items = policy["light_batch_items"];
    if (const u64 hint = call.segments.length_hint(); hint != 0 && hint <= light_items)
        return {static_cast<u32>(smaller(batch, light_items / hint)), 0};

    const u64 bytes_per_share = sizeof(SplitSegment) + 2 * plan.policy()["accumulator_bytes"];
    const u64 most_batches = larger(smaller(count, 2 * resident_warps), divide_up(count, full_batch));
    return {static_cast<u32>(batch), static_cast<u32>(smaller(resident_warps, share_scratch_bytes / bytes_per_share)),
            static_cast<u32>(smaller<u64>(most_batches, WorkTree::max_leaves))};
}

void enqueue_passes(const Plan& plan, Arguments& arguments, SegmentedReduceLaunch& launch, CUstream stream) {
    const Library& library = plan.load();
    const u32 warps_per_block = plan.policy()["warps_per_block"];
    const auto enqueue_pass = [&](Kernel kernel, u32 warps, bool follows_pass) {
        enqueue({.kernel = library.kernel(kernel),
                 .blocks = static_cast<u32>(divide_up(warps, warps_per_block)),
                 .threads_per_block = warps_per_block * warp_lanes,
                 .stream = stream,
                 .overlaps_previous = follows_pass && can_overlap_launches(plan.request())},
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
    describe(builder, call.reduction);
    describe(builder, call.segments);
}

void run(const Plan& plan, const SegmentedReduceCall& call, Scratch& scratch, CUstream stream) {
    const Division division = divide(plan, call);
    // More segments than one tree holds go in rounds, which bounds the scratch.
    const u64 segments_per_round =
        smaller(call.segments.count, u64{WorkTree::max_leaves} * division.segments_per_batch);
    const auto batches_for = [&](u64 segments) {
        return static_cast<u32>(divide_up(segments, division.segments_per_batch));
    };

    const WorkTree largest_tree = lay_out_work_tree(division.most_leaves);
    const u64 part_bytes = u64{division.shares} * plan.policy()["accumulator_bytes"];
    ScratchLayout layout;
    const std::size_t nodes = layout.add(largest_tree.level_begins[largest_tree.levels] * sizeof(u64));
    const std::size_t splits = layout.add(division.shares * sizeof(SplitSegment));
    const std::size_t first_parts = layout.add(part_bytes);
    const std::size_t last_parts = layout.add(part_bytes);
    if (scratch.answer_query(layout))
        return;

    const bool has_segments = call.segments.count != 0;
    Arguments arguments(plan.request());
    add_arguments(arguments, call.reduction, call.segments.size, has_segments);
    add_segments(arguments, call.segments);
    if (!has_segments)
        return;

    plan.load();
    std::byte* base = scratch.acquire(layout);
    SegmentedReduceLaunch& launch = arguments.append(SegmentedReduceLaunch{});
    launch.segments_per_batch = division.segments_per_batch;
    launch.shares = division.shares;
    launch.splits = reinterpret_cast<SplitSegment*>(base + splits);
    launch.first_parts = base + first_parts;
    launch.last_parts = base + last_parts;
    for (; launch.first_segment < call.segments.count; launch.first_segment += launch.segments) {
        launch.segments = static_cast<u32>(smaller(segments_per_round, call.segments.count - launch.first_segment));
        launch.batches = batches_for(launch.segments);
        launch.deferred = lay_out_work_tree(launch.batches);
        launch.deferred.nodes = reinterpret_cast<u64*>(base + nodes);
        enqueue_passes(plan, arguments, launch, stream);
    }
}

} // namespace jitprim
