#include "algorithms/reduce_by_key.hpp"

#include "algorithms/grid_scan.hpp"
#include "algorithms/parts.hpp"
#include "algorithms/tags.hpp"

#include <fmt/format.h>

namespace jitprim {
namespace {

Recipe design_reduce_by_key(const Request& request) {
    SourceWriter source;
    PartWriter parts(source, request);
    OperandWriter operands(source, request);
    const Type value = as_variable(operands.accumulator());
    source.include("kernels/reduce_by_key.cuh");
    source.alias("Keys", parts.input("keys"));
    source.alias("Input", fmt::format("Source<{}, {}>", operands.items(), spell(value)));
    source.alias("KeysOut", parts.output("keys_out", "keys"));
    source.alias("Output", operands.results());
    source.alias("CountOut", parts.numbers("count_out"));
    source.alias("Equal", parts.comparison("equal", parts.key_type("keys")));
    source.alias("Op", operands.op());
    source.alias("Tiles",
                 "ReduceByKey<ReduceByKeyArguments<Keys, Input, KeysOut, Output, CountOut, Equal, Op>, Policy>");
    source.kernel("jitprim_reduce_by_key_tiles", "Tiles");

    Settings policy;
    const u64 count_bytes = larger<u64>(value.element_alignment(), sizeof(u64));
    choose_grid_scan(policy, request,
                     {{parts.type("keys"), value},
                      count_bytes + round_up(value.size, count_bytes),
                      parts.fetched_bytes("keys") + parts.fetched_bytes("in")});
    return std::move(source).finish(std::move(policy));
}

} // namespace

const Algorithm reduce_by_key_algorithm{"reduce_by_key", reduce_by_key_tag, design_reduce_by_key};

void describe(RequestBuilder& builder, const ReduceByKeyCall& call) {
    describe(builder, call.operands);
    builder.add("keys", call.keys);
    builder.add("keys_out", call.keys_out);
    builder.add("count_out", call.count_out);
    builder.add("equal", call.equal);
}

void run(const Plan& plan, const ReduceByKeyCall& call, Scratch& scratch, CUstream stream) {
    const GridScanPass pass(plan, call.count);
    if (scratch.answer_query(pass.layout()))
        return;
    const bool has_items = call.count != 0;
    Arguments arguments(plan.request());
    arguments.add("keys", call.keys, has_items);
    add_items(arguments, call.operands, has_items);
    arguments.add("keys_out", call.keys_out, has_items);
    add_results(arguments, call.operands, has_items);
    add_numbers(arguments, plan.request(), "count_out", call.count_out, call.count);
    arguments.add("equal", call.equal);
    arguments.add("op", call.operands.op);
    pass.enqueue(arguments, scratch, stream);
}

} // namespace jitprim
