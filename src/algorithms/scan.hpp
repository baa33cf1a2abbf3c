// The host side of scan.
#pragma once

#include "algorithms/scanning.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm scan_algorithm;

struct ScanCall {
    Scanning scanning;
    u64 count;
};

void describe(RequestBuilder& builder, const ScanCall& call);

// Needs a current context.
void run(const Plan& plan, const ScanCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
