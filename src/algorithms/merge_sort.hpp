// The host side of merge sort. Running needs a current context.
#pragma once

#include "algorithms/sorting.hpp"
#include "jit/plan.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm merge_sort_algorithm;

struct MergeSortCall {
    SortCall sort;
    const cccl_op_t* op;
};

void describe(RequestBuilder& builder, const MergeSortCall& call);
void run(const Plan& plan, const MergeSortCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
