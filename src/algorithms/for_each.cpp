#include "algorithms/for_each.hpp"

#include "algorithms/tuning.hpp"
#include "jit/arguments.hpp"
#include "jit/spell_iterators.hpp"
#include "jit/spell_operators.hpp"

#include <cccl/c/serialization.h>
#include <fmt/format.h>

namespace jitprim {
namespace {

Recipe design_for(const Request& request) {
    SourceWriter source;
    const Spelled items = spell_input(source, "items", request.iterators["items"]);
    source.include("kernels/for_each.cuh");
    source.alias("Procedure", spell_procedure(source, "op", request.operators["op"]));
    source.alias("Tiles",
                 fmt::format("ForEach<{}, {}, Procedure, Policy>", items.iterator, spell(as_variable(items.value))));
    source.kernel("jitprim_for_tiles", "Tiles");
    Settings policy;
    choose_block(policy, request, 8, 1);
    policy.add("items_per_lane", choose_items_per_thread(request, items.value.size <= 16 ? 4 : 1, 32));
    return std::move(source).finish(std::move(policy));
}

} // namespace

const Algorithm for_algorithm{"for", CCCL_SERIALIZATION_ALGO_FOR, design_for};

void describe(RequestBuilder& builder, const ForCall& call) {
    builder.add("items", call.items);
    builder.add("op", call.op);
}

void run(const Plan& plan, const ForCall& call, Scratch& scratch, CUstream stream) {
    if (scratch.answer_query({}))
        return;
    Arguments arguments(plan.request());
    arguments.add("items", call.items, call.count != 0);
    arguments.add("op", call.op);
    arguments.append(call.count);
    const u32 threads = threads_per_block(plan.policy());
    if (const u32 blocks = blocks_for(call.count, threads * plan.policy()["items_per_lane"]); blocks != 0)
        enqueue({.kernel = plan.load().kernel(0), .blocks = blocks, .threads_per_block = threads, .stream = stream},
                arguments);
}

} // namespace jitprim
