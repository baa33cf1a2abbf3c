// The host side of for. Running needs a current context.
#pragma once

#include "jit/plan.hpp"
#include "jit/request_builder.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm for_algorithm;

struct ForCall {
    const cccl_iterator_t* items;
    const cccl_op_t* op;
    u64 count;
};

void describe(RequestBuilder& builder, const ForCall& call);
void run(const Plan& plan, const ForCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
