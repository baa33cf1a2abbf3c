// The host side of histogram. Running needs a current context.
#pragma once

#include "jit/plan.hpp"
#include "jit/request_builder.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm histogram_algorithm;

struct HistogramCall {
    const cccl_iterator_t* in;
    const cccl_iterator_t* out;
    const cccl_value_t* lower; // Either these two or `edges` are null.
    const cccl_value_t* upper;
    const cccl_iterator_t* edges = nullptr;
    const cccl_iterator_t* weights = nullptr;
    u64 bins = 0;
    u64 row_items = 0;
    u64 rows = 0;
    u64 row_stride = 0;
};

void describe(RequestBuilder& builder, const HistogramCall& call);
void run(const Plan& plan, const HistogramCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
