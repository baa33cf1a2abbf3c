#include "algorithms/warp_reduce.hpp"

#include "algorithms/tags.hpp"
#include "algorithms/tuning.hpp"
#include "kernels/warp_reduce_launch.cuh"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

constexpr u32 widest_group = 2 * warp_lanes;

// Past this, warps loop.
constexpr u64 most_blocks = 1 << 16;

std::string spell_flags(SourceWriter& source, const Request& request, Settings& policy) {
    const Iterator* heads = request.iterators.find("head_flags");
    const Iterator* tails = request.iterators.find("tail_flags");
    if (heads != nullptr && tails != nullptr)
        throw_invalid("head_flags and tail_flags are both given");
    const Iterator* flags = heads != nullptr ? heads : tails;
    const char* role = heads != nullptr ? "head_flags" : "tail_flags";
    policy.add("has_flags", flags != nullptr);
    policy.add("flags_tails", tails != nullptr);
    if (flags == nullptr)
        return "Discard<bool>";
    if (flags->value.kind != CCCL_BOOLEAN)
        require_integers(role, flags->value);
    return spell_input(source, role, *flags).iterator;
}

Recipe design_warp_reduce(const Request& request) {
    SourceWriter source;
    OperandWriter operands(source, request);
    Settings policy;
    if (request.types.find("accumulator") != nullptr && operands.accumulator().is_storage())
        throw_invalid(
            "accumulator must be primitive here: for a struct, leave it out, and transform `in` and `out` if need be");
    source.include("kernels/warp_reduce.cuh");
    source.alias("Input", fmt::format("Source<{}, {}>", operands.items(), spell(as_variable(operands.accumulator()))));
    source.alias("Output", operands.results());
    source.alias("Op", operands.op());
    source.alias("Flags", spell_flags(source, request, policy));
    source.alias("Groups", "WarpReduceKernel<Input, Output, Flags, Op, Policy>");
    source.kernel("jitprim_warp_reduce_groups", "Groups");

    choose_block(policy, request, 8, operands.widest_value() <= 8 ? 8 : 1);
    choose_items_per_thread(request, 1, 1);
    return std::move(source).finish(std::move(policy));
}

} // namespace

const Algorithm warp_reduce_algorithm{"warp_reduce", warp_reduce_tag, design_warp_reduce};

void describe(RequestBuilder& builder, const WarpReduceCall& call) {
    describe(builder, call.operands);
    builder.add("head_flags", call.head_flags);
    builder.add("tail_flags", call.tail_flags);
}

void run(const Plan& plan, const WarpReduceCall& call, Scratch& scratch, CUstream stream) {
    if (call.width == 0 || call.width > widest_group)
        throw_invalid("width is {}, and must be 1 to {}", call.width, widest_group);
    if (call.valid_lanes > call.width)
        throw_invalid("valid_lanes is {}, more than the width of {}", call.valid_lanes, call.width);
    if (scratch.answer_query({}))
        return;

    const bool has_items = call.count != 0;
    Arguments arguments(plan.request());
    add_items(arguments, call.operands, has_items);
    add_results(arguments, call.operands, has_items);
    arguments.add("op", call.operands.op);
    arguments.add("head_flags", call.head_flags, has_items);
    arguments.add("tail_flags", call.tail_flags, has_items);
    if (call.head_flags == nullptr && call.tail_flags == nullptr)
        arguments.add_discard();
    const WarpReduceLaunch& launch =
        arguments.append(WarpReduceLaunch{.count = call.count,
                                          .groups = divide_up(call.count, call.width),
                                          .width = call.width,
                                          .valid_lanes = call.valid_lanes == 0 ? call.width : call.valid_lanes,
                                          .groups_per_warp = larger(warp_lanes / call.width, 1U)});
    if (!has_items)
        return;

    const u32 warps = plan.policy()["warps_per_block"];
    const u64 blocks = smaller(divide_up(launch.groups, u64{warps} * launch.groups_per_warp), most_blocks);
    enqueue({.kernel = plan.load().kernel(0),
             .blocks = static_cast<u32>(blocks),
             .threads_per_block = warps * warp_lanes,
             .stream = stream},
            arguments);
}

} // namespace jitprim
