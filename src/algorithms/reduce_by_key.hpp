// The host side of reduce by key. Running needs a current context.
#pragma once

#include "algorithms/operands.hpp"
#include "jit/plan.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm reduce_by_key_algorithm;

struct ReduceByKeyCall {
    Operands operands;
    const cccl_iterator_t* keys;
    const cccl_iterator_t* keys_out;
    const cccl_iterator_t* count_out;
    const cccl_op_t* equal;
    u64 count;
};

void describe(RequestBuilder& builder, const ReduceByKeyCall& call);
void run(const Plan& plan, const ReduceByKeyCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
