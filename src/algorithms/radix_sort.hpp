// The host side of radix sort. Running needs a current context.
#pragma once

#include "algorithms/sorting.hpp"
#include "jit/plan.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm radix_sort_algorithm;

struct RadixSortCall {
    SortCall sort;
    int begin_bit = 0;
    int end_bit = 0;
    int* selector = nullptr; // If not null, it gets the side of the result: 0 for the inputs, 1 for the outputs.
};

void describe(RequestBuilder& builder, const RadixSortCall& call);
void run(const Plan& plan, const RadixSortCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
