// The host side of warp reduce over arrays.
#pragma once

#include "algorithms/operands.hpp"
#include "jit/plan.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm warp_reduce_algorithm;

struct WarpReduceCall {
    Operands operands;
    const cccl_iterator_t* head_flags;
    const cccl_iterator_t* tail_flags;
    u64 count;
    u32 width;
    u32 valid_lanes; // 0 for all
};

void describe(RequestBuilder& builder, const WarpReduceCall& call);

// Needs a current context.
void run(const Plan& plan, const WarpReduceCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
