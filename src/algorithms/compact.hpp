// The host side of select and unique by key, which share a kernel. Running needs a current context.
#pragma once

#include "jit/plan.hpp"
#include "jit/request_builder.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm select_algorithm;

struct SelectCall {
    const cccl_iterator_t* in;
    const cccl_iterator_t* out;
    const cccl_iterator_t* count_out;
    const cccl_op_t* predicate; // Either this or `flags` is null.
    const cccl_iterator_t* flags;
    u64 count;
};

void describe(RequestBuilder& builder, const SelectCall& call);
void run(const Plan& plan, const SelectCall& call, Scratch& scratch, CUstream stream);

extern const Algorithm unique_by_key_algorithm;

struct UniqueCall {
    const cccl_iterator_t* keys;
    const cccl_iterator_t* values; // null, as is `values_out`, for keys alone
    const cccl_iterator_t* keys_out;
    const cccl_iterator_t* values_out;
    const cccl_iterator_t* count_out;
    const cccl_op_t* equal;
    u64 count;
};

void describe(RequestBuilder& builder, const UniqueCall& call);
void run(const Plan& plan, const UniqueCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
