// The host side of binary search. Running needs a current context.
#pragma once

#include "jit/plan.hpp"
#include "jit/request_builder.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm binary_search_algorithm;

struct SearchCall {
    const cccl_iterator_t* sorted;
    const cccl_iterator_t* values;
    const cccl_iterator_t* out;
    const cccl_op_t* op;
    bool is_upper;
    u64 count;
    u64 value_count;
};

void describe(RequestBuilder& builder, const SearchCall& call);
void run(const Plan& plan, const SearchCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
