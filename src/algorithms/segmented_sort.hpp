// The host side of segmented sort. Running needs a current context.
#pragma once

#include "algorithms/segments.hpp"
#include "algorithms/sorting.hpp"
#include "jit/plan.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm segmented_sort_algorithm;

struct SegmentedSortCall {
    SortCall sort;
    Segments segments;
};

void describe(RequestBuilder& builder, const SegmentedSortCall& call);
void run(const Plan& plan, const SegmentedSortCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
