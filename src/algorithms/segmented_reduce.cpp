#include "algorithms/segmented_reduce.hpp"

#include "algorithms/segment_passes.hpp"
#include "algorithms/tuning.hpp"
#include "jit/adapters.hpp"

#include <cccl/c/serialization.h>

#include <algorithm>
#include <array>

namespace jitprim {
namespace {

constexpr u32 items_kernel = 0;

// Measured on sm_90. Other architectures use the same rows, with fewer blocks where fewer threads fit.
constexpr std::array tunings{
    SegmentTuning{4, 16, 4, 4, 7, 16, 3}, //
    SegmentTuning{8, 8, 4, 4, 8, 16, 3},  //
    SegmentTuning{16, 4, 2, 4, 6, 16, 3}, //
    SegmentTuning{32, 2, 2, 4, 6},        //
    SegmentTuning{256, 1, 1, 4, 3},       //
    SegmentTuning{limits::value_bytes, 1, 1, 1, 6},
};

// A larger batch spreads a warp's start and its last, partial tile over more items, and costs compile time where
// offsets are read. That pays for fixed sizes, which read none, and for argmin and argmax, whose tiles cost the most.
SegmentTuning tuning_for(const Request& request, u64 value_bytes) {
    SegmentTuning tuning = row_for(tunings, value_bytes);
    const bool locates = request.iterators.find("index_out") != nullptr;
    if (locates || request.iterators.find("begins") == nullptr) {
        tuning.segments_per_lane *= 2;
        tuning.light_batch_tiles *= 2;
    }
    // The index needs more registers, which the first row has to spare.
    if (locates && value_bytes > tunings.front().up_to_bytes)
        --tuning.blocks_per_sm;
    // A tile costs more through an iterator than from an array.
    if (tuning.tiny_items != 0 && fetcher_of(request.iterators["in"]).kind != IteratorKind::pointer)
        ++tuning.tiny_items;
    return tuning;
}

// Batches gain from more resident blocks than shares do. Only the first row has the registers to spare: an iterator or
// a transform takes some of them, and an index all. An operator as long as a logarithm in double spills a few.
u32 extra_batch_blocks(const Request& request, u64 value_bytes) {
    if (value_bytes > tunings.front().up_to_bytes || request.iterators.find("index_out") != nullptr)
        return 0;
    const auto is_array = [&](std::string_view role) {
        const Iterator* iterator = request.iterators.find(role);
        return iterator == nullptr || iterator->kind == IteratorKind::pointer;
    };
    const bool is_plain = std::ranges::all_of(std::array{"in", "out", "begins", "ends"}, is_array) &&
                          request.operators.find("transform") == nullptr;
    return is_plain ? 3 : 2;
}

Recipe design_segmented_reduce(const Request& request) {
    SourceWriter source;
    OperandWriter operands(source, request);
    Settings policy;
    source.include("kernels/segmented_reduce.cuh");
    spell_reduction(source, operands, request, policy);
    source.alias("Segments", spell_segments(source, request));
    source.alias("Items", "SegmentedReduce<Input, Output, Segments, Op, Policy>");
    source.kernel("jitprim_segmented_reduce_items", "Items");
    const u64 value_bytes = operands.widest_value();
    choose_segment_passes(policy, operands, request, tuning_for(request, value_bytes));
    policy.add("batch_blocks_per_sm", blocks_with_extra(policy, request, extra_batch_blocks(request, value_bytes)));
    return std::move(source).finish(std::move(policy));
}

} // namespace

const Algorithm segmented_reduce_algorithm{"segmented_reduce", CCCL_SERIALIZATION_ALGO_SEGMENTED_REDUCE,
                                           design_segmented_reduce};

void describe(RequestBuilder& builder, const SegmentedReduceCall& call) {
    describe(builder, call.reduction);
    describe(builder, call.segments);
}

void run(const Plan& plan, const SegmentedReduceCall& call, Scratch& scratch, CUstream stream) {
    const SegmentPasses passes(plan, call.segments);
    if (scratch.answer_query(passes.layout()))
        return;
    Arguments arguments(plan.request());
    add_arguments(arguments, call.reduction, call.segments.size, call.segments.count != 0);
    add_segments(arguments, call.segments);
    passes.enqueue({items_kernel}, arguments, scratch, stream);
}

} // namespace jitprim
