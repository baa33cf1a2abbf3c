#include "algorithms/merge_sort.hpp"

#include "algorithms/merge_passes.hpp"
#include "algorithms/tuning.hpp"
#include "runtime/error.hpp"

#include <cccl/c/serialization.h>

namespace jitprim {
namespace {

// Whether the passes can use an output as their side 0.
bool is_side(const Request& request, std::string_view input_role, std::string_view output_role) {
    const Iterator* output = request.iterators.find(output_role);
    return output == nullptr ||
           (output->kind == IteratorKind::pointer && output->value.is_same_as(request.iterators[input_role].value));
}

bool outputs_are_side(const Request& request) {
    return is_side(request, "keys", "keys_out") && is_side(request, "values", "values_out");
}

Recipe design_merge_sort(const Request& request) {
    SourceWriter source;
    source.include("kernels/merge_sort.cuh");
    PartWriter parts(source, request);
    const Type& key = parts.key_type("keys");
    std::string less = parts.comparison("op", key);
    if (const u32 kind = request.operators["op"].kind; key.is_float() && (kind == CCCL_LESS || kind == CCCL_GREATER))
        less = fmt::format("NansLast<{}>", less);
    if (is_descending(request))
        less = fmt::format("Reversed<{}>", less);
    Settings policy = write_merge_kernels(source, request, less, {});
    if (!outputs_are_side(request)) {
        source.alias("Deliver", "DeliverSorted<Arguments, Policy>");
        source.kernel("jitprim_deliver_sorted", "Deliver");
    }
    return std::move(source).finish(std::move(policy));
}

// The first kernel must not write what it still has to read. An iterator may read any memory. A block loads its keys
// before it stores them, but gathers its values while it stores.
bool may_begin_in_outputs(const Request& request, const SortCall& call) {
    const SortExtents extents(request, call);
    if (has_values(request, call))
        return extents.keys.bytes != 0 && extents.values.bytes != 0 && !extents.outputs_overlap_inputs();
    return extents.keys.bytes != 0 && (extents.keys == extents.keys_out || !extents.outputs_overlap_inputs());
}

} // namespace

const Algorithm merge_sort_algorithm{"merge_sort", CCCL_SERIALIZATION_ALGO_MERGE_SORT, design_merge_sort};

void describe(RequestBuilder& builder, const MergeSortCall& call) {
    describe(builder, call.sort);
    builder.add("op", call.op);
}

void run(const Plan& plan, const MergeSortCall& call, Scratch& scratch, CUstream stream) {
    const Request& request = plan.request();
    const Settings& policy = plan.policy();
    const SortCall& sort = call.sort;
    require_sortable_count(sort.count);
    const u32 tiles = blocks_for(sort.count, merge_tile_items(policy));
    const bool moves_values = has_values(request, sort);
    const bool is_direct = outputs_are_side(request);

    ScratchLayout layout;
    const auto splits = layout.add(tiles * sizeof(u64));
    const auto add_side = [&](u64 items) {
        return std::pair{layout.add(items * stored_type(request, "keys").size),
                         layout.add(moves_values ? items * stored_type(request, "values").size : 0)};
    };
    const auto final_side = add_side(is_direct ? 0 : sort.count);
    const auto spare_side = add_side(sort.count);
    if (scratch.answer_query(layout))
        return;
    Arguments arguments(request);
    add_sorted(arguments, request, sort, sort.count != 0);
    arguments.add("op", call.op);
    arguments.add_discard(); // in the place of segments
    SortExtents(request, sort).require_separate_outputs();
    if (sort.count == 0)
        return;

    std::byte* const base = scratch.acquire(layout);
    const auto in_scratch = [&](const auto& offsets) {
        return SortSide{base + offsets.first, moves_values ? base + offsets.second : nullptr};
    };
    const SortSide outputs{sort.keys_out->state, moves_values ? sort.values_out->state : nullptr};
    MergeSortLaunch& launch = arguments.append(
        MergeSortLaunch{.sides = {is_direct ? outputs : in_scratch(final_side), in_scratch(spare_side)},
                        .items = sort.count,
                        .splits = reinterpret_cast<u64*>(base + splits),
                        .first_side = !is_direct || may_begin_in_outputs(request, sort) ? either_side : 1});
    launch.passes = merge_passes(sort.count, first_run_items(policy), launch.first_side);
    enqueue_merge_passes(
        plan, arguments, launch,
        {.first_run_blocks = blocks_for(sort.count, first_run_items(policy)), .merge_blocks = tiles, .tiles = tiles},
        stream);
    if (!is_direct) {
        enqueue({.kernel = plan.load().kernel(further_kernel),
                 .blocks = tiles,
                 .threads_per_block = threads_per_block(policy),
                 .stream = stream},
                arguments);
    }
}

} // namespace jitprim
