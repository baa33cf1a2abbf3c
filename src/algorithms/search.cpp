#include "algorithms/search.hpp"

#include "algorithms/parts.hpp"
#include "algorithms/tuning.hpp"
#include "kernels/search_launch.cuh"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <cccl/c/serialization.h>

#include <array>
#include <bit>

namespace jitprim {
namespace {

constexpr std::array tunings{
    TileTuning{4, 4, 16, 3},  //
    TileTuning{8, 4, 16, 2},  //
    TileTuning{32, 2, 16, 2}, //
    TileTuning{limits::key_bytes, 1, 8, 1},
};

constexpr u64 tree_bytes = 32 << 10;

u32 floor_log2(u64 number) {
    return static_cast<u32>(std::bit_width(number | 1)) - 1;
}

Recipe design_search(const Request& request) {
    if (request.is_compatible && request.links_later)
        throw_invalid("op has a name and no code, and a binary search cannot be linked later");
    SourceWriter source;
    PartWriter parts(source, request);
    const Type& key = parts.key_type("sorted");
    source.include("kernels/search.cuh");
    source.alias("Items", parts.input("sorted"));
    source.alias("Values", parts.input("values", "sorted"));
    source.alias("Output", parts.numbers("out"));
    source.alias("Less", parts.comparison("op", key));
    source.alias("Searches", "Search<Items, Values, Output, Less, Policy>");
    source.kernel("jitprim_binary_search", "Searches");

    Settings policy;
    const TileTuning& tuning = row_for(tunings, key.size);
    choose_block(policy, request, tuning.warps_per_block, tuning.blocks_per_sm);
    policy.add("items_per_lane", choose_items_per_thread(request, tuning.items_per_thread, 8));
    policy.add("most_shared_steps", floor_log2(tree_bytes / key.size));
    policy.add("is_upper", request.modes.value_or("upper", 0) != 0);
    return std::move(source).finish(std::move(policy));
}

} // namespace

const Algorithm binary_search_algorithm{"binary_search", CCCL_SERIALIZATION_ALGO_BINARY_SEARCH, design_search};

void describe(RequestBuilder& builder, const SearchCall& call) {
    builder.add("sorted", call.sorted);
    builder.add("values", call.values);
    builder.add("out", call.out);
    builder.add("op", call.op);
    if (call.is_upper)
        builder.set_mode("upper", 1);
}

void run(const Plan& plan, const SearchCall& call, Scratch& scratch, CUstream stream) {
    if (scratch.answer_query({}))
        return;
    const Settings& policy = plan.policy();
    if (!plan.request().is_compatible && call.is_upper != (policy["is_upper"] != 0))
        throw_invalid("upper is {}, and the plan was compiled for the other bound", call.is_upper);
    const bool has_values = call.value_count != 0;
    Arguments arguments(plan.request());
    arguments.add("sorted", call.sorted, has_values && call.count != 0);
    arguments.add("values", call.values, has_values);
    add_numbers(arguments, plan.request(), "out", call.out, call.count, has_values);
    arguments.add("op", call.op);
    if (!has_values)
        return;

    const u32 threads = threads_per_block(policy);
    const u64 blocks = smaller<u64>(divide_up(call.value_count, u64{threads} * policy["items_per_lane"]),
                                    u64{multiprocessor_count(current_device())} * policy["blocks_per_sm"]);
    // A block's tree is worth no more nodes than the block has values.
    const u32 shared_steps =
        smaller(policy["most_shared_steps"], floor_log2(smaller(call.count, call.value_count / blocks)));
    arguments.append(SearchLaunch{call.count, call.value_count, shared_steps});
    enqueue({.kernel = plan.load().kernel(0),
             .blocks = static_cast<u32>(blocks),
             .threads_per_block = threads,
             .stream = stream},
            arguments);
}

} // namespace jitprim
