// The host side of reduce.
#pragma once

#include "algorithms/reduction.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm reduce_algorithm;

struct ReduceCall {
    Reduction reduction;
    u64 count;
};

void describe(RequestBuilder& builder, const ReduceCall& call);

// Needs a current context.
void run(const Plan& plan, const ReduceCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
