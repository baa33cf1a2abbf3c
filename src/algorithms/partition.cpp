#include "algorithms/partition.hpp"

#include "algorithms/grid_scan.hpp"
#include "algorithms/parts.hpp"

#include <cccl/c/serialization.h>

namespace jitprim {
namespace {

Recipe design_partition(const Request& request) {
    SourceWriter source;
    PartWriter parts(source, request);
    source.include("kernels/partition.cuh");
    source.alias("Input", parts.input("in"));
    source.alias("FirstOut", parts.output("first_out", "in"));
    source.alias("SecondOut", parts.output("second_out", "in"));
    source.alias("RestOut", parts.output("rest_out", "in"));
    source.alias("CountsOut", parts.numbers("counts_out"));
    source.alias("FirstTest", parts.predicate("first_op", parts.type("in")));
    source.alias("SecondTest", parts.predicate("second_op", parts.type("in")));
    source.alias(
        "Tiles",
        "Partition<PartitionArguments<Input, FirstOut, SecondOut, RestOut, CountsOut, FirstTest, SecondTest>, Policy>");
    source.kernel("jitprim_partition_tiles", "Tiles");
    Settings policy;
    choose_grid_scan(policy, request, {{parts.type("in")}, 2 * sizeof(u64), parts.fetched_bytes("in")});
    return std::move(source).finish(std::move(policy));
}

} // namespace

const Algorithm partition_algorithm{"three_way_partition", CCCL_SERIALIZATION_ALGO_THREE_WAY_PARTITION,
                                    design_partition};

void describe(RequestBuilder& builder, const PartitionCall& call) {
    builder.add("in", call.in);
    builder.add("first_out", call.first_out);
    builder.add("second_out", call.second_out);
    builder.add("rest_out", call.rest_out);
    builder.add("counts_out", call.counts_out);
    builder.add("first_op", call.first_op);
    builder.add("second_op", call.second_op);
}

void run(const Plan& plan, const PartitionCall& call, Scratch& scratch, CUstream stream) {
    const GridScanPass pass(plan, call.count);
    if (scratch.answer_query(pass.layout()))
        return;
    Arguments arguments(plan.request());
    arguments.add("in", call.in, call.count != 0);
    arguments.add("first_out", call.first_out, false);
    arguments.add("second_out", call.second_out, false);
    arguments.add("rest_out", call.rest_out, false);
    add_numbers(arguments, plan.request(), "counts_out", call.counts_out, call.count);
    arguments.add("first_op", call.first_op);
    arguments.add("second_op", call.second_op);
    pass.enqueue(arguments, scratch, stream);
}

} // namespace jitprim
