// The host side of transform. Running needs a current context.
#pragma once

#include "jit/plan.hpp"
#include "jit/request_builder.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm transform_algorithm;

struct TransformCall {
    const cccl_iterator_t* in;
    const cccl_iterator_t* in2; // null for a unary transform
    const cccl_iterator_t* out;
    const cccl_op_t* op;
    u64 count;
};

void describe(RequestBuilder& builder, const TransformCall& call);
void run(const Plan& plan, const TransformCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
