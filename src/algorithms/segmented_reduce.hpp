// The host side of segmented reduce.
#pragma once

#include "algorithms/reduction.hpp"
#include "algorithms/segments.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm segmented_reduce_algorithm;

struct SegmentedReduceCall {
    Reduction reduction;
    Segments segments;
};

void describe(RequestBuilder& builder, const SegmentedReduceCall& call);

// Needs a current context.
void run(const Plan& plan, const SegmentedReduceCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
