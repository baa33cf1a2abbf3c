// The host side of segmented scan.
#pragma once

#include "algorithms/scanning.hpp"
#include "algorithms/segments.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

extern const Algorithm segmented_scan_algorithm;

struct SegmentedScanCall {
    Scanning scanning;
    Segments segments;
    const cccl_iterator_t* out_begins; // null if results go where their items are
};

void describe(RequestBuilder& builder, const SegmentedScanCall& call);

// Needs a current context.
void run(const Plan& plan, const SegmentedScanCall& call, Scratch& scratch, CUstream stream);

} // namespace jitprim
