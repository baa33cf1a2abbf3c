#include "algorithms/scan.hpp"

#include "algorithms/grid_scan.hpp"
#include "jit/adapters.hpp"

#include <cccl/c/serialization.h>

namespace jitprim {
namespace {

Recipe design_scan(const Request& request) {
    SourceWriter source;
    OperandWriter operands(source, request);
    Settings policy;
    source.include("kernels/scan.cuh");
    spell_scanning(source, operands, request, policy);
    source.alias("Tiles", "Scan<Input, Output, Start, Op, Policy>");
    source.kernel("jitprim_scan_tiles", "Tiles");
    const Type& accumulator = operands.accumulator();
    choose_grid_scan(policy, request,
                     {{accumulator}, accumulator.size, fetcher_of(request.iterators["in"]).value.size});
    return std::move(source).finish(std::move(policy));
}

} // namespace

const Algorithm scan_algorithm{"scan", CCCL_SERIALIZATION_ALGO_SCAN, design_scan};

void describe(RequestBuilder& builder, const ScanCall& call) {
    describe(builder, call.scanning);
}

void run(const Plan& plan, const ScanCall& call, Scratch& scratch, CUstream stream) {
    const GridScanPass pass(plan, call.count);
    if (scratch.answer_query(pass.layout()))
        return;
    Arguments arguments(plan.request());
    add_arguments(arguments, plan, call.scanning, call.count != 0);
    if (call.count != 0)
        pass.enqueue(arguments, scratch, stream);
}

} // namespace jitprim
