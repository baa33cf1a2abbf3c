#include "algorithms/segmented_scan.hpp"

#include "algorithms/segment_passes.hpp"
#include "algorithms/tags.hpp"
#include "algorithms/tuning.hpp"

#include <array>

namespace jitprim {
namespace {

enum Kernel : u32 { items_kernel, last_parts_kernel };

// Measured on sm_90. Other architectures use the same rows, with fewer blocks where fewer threads fit.
constexpr std::array tunings{
    SegmentTuning{4, 16, 8, 4, 4, 32}, //
    SegmentTuning{8, 8, 4, 4, 7, 32},  //
    SegmentTuning{16, 4, 4, 4, 6},     //
    SegmentTuning{32, 2, 2, 4, 4},     //
    SegmentTuning{256, 1, 1, 4, 3},    //
    SegmentTuning{limits::value_bytes, 1, 1, 1, 6},
};

Recipe design_segmented_scan(const Request& request) {
    SourceWriter source;
    OperandWriter operands(source, request);
    Settings policy;
    const Iterator* out_begins = request.iterators.find("out_begins");
    source.include("kernels/segmented_scan.cuh");
    spell_scanning(source, operands, request, policy);
    source.alias("Segments", spell_segments(source, request));
    source.alias("OutBegins",
                 out_begins == nullptr ? "Discard<u64>" : spell_integers(source, "out_begins", *out_begins));
    source.alias("Kernels", "SegmentedScan<Input, Output, Start, Op, Segments, OutBegins, Policy>");
    source.kernel("jitprim_segmented_scan_items", "Kernels::Items");
    source.kernel("jitprim_segmented_scan_last_parts", "Kernels::LastParts");

    policy.add("has_out_begins", out_begins != nullptr);
    choose_segment_passes(policy, operands, request, row_for(tunings, operands.widest_value()),
                          out_begins == nullptr ? 0 : sizeof(u64));
    return std::move(source).finish(std::move(policy));
}

} // namespace

const Algorithm segmented_scan_algorithm{"segmented_scan", segmented_scan_tag, design_segmented_scan};

void describe(RequestBuilder& builder, const SegmentedScanCall& call) {
    describe(builder, call.scanning);
    describe(builder, call.segments);
    builder.add("out_begins", call.out_begins);
}

void run(const Plan& plan, const SegmentedScanCall& call, Scratch& scratch, CUstream stream) {
    const SegmentPasses passes(plan, call.segments);
    if (scratch.answer_query(passes.layout()))
        return;
    const bool has_segments = call.segments.count != 0;
    Arguments arguments(plan.request());
    add_arguments(arguments, plan, call.scanning, has_segments && call.segments.size != 0);
    add_segments(arguments, call.segments);
    arguments.add_or_discard("out_begins", call.out_begins, has_segments);
    passes.enqueue({last_parts_kernel, items_kernel}, arguments, scratch, stream);
}

} // namespace jitprim
