// The host side of segmented reduce.
#pragma once

#include "algorithms/reduction.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm segmented_reduce_algorithm;

struct SegmentedReduceCall {
    Reduction reduction;
    const cccl_iterator_t& begins;
    const cccl_iterator_t& ends;
    u64 num_segments;
    u64 max_segment_size; // 0 if unknown
};

void describe(RequestBuilder& builder, const SegmentedReduceCall& call);

// Needs a current context.
void run(const Plan& plan, const SegmentedReduceCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
