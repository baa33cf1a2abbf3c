// The host side of three-way partition. Running needs a current context.
#pragma once

#include "jit/plan.hpp"
#include "jit/request_builder.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm partition_algorithm;

struct PartitionCall {
    const cccl_iterator_t* in;
    const cccl_iterator_t* first_out;
    const cccl_iterator_t* second_out;
    const cccl_iterator_t* rest_out;
    const cccl_iterator_t* counts_out;
    const cccl_op_t* first_op;
    const cccl_op_t* second_op;
    u64 count;
};

void describe(RequestBuilder& builder, const PartitionCall& call);
void run(const Plan& plan, const PartitionCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
