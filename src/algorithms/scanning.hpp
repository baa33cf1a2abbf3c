// What scan and segmented scan share.
#pragma once

#include "algorithms/folding.hpp"
#include "algorithms/one_pass.hpp"

namespace jitprim {
namespace role {

constexpr Mode exclusive{"exclusive"};
constexpr IteratorRole out_begins{"out_begins"};

} // namespace role

// `has_start` says whether there is an init or an identity.
JITPRIM_POLICY(ScanPolicy, is_exclusive, has_start);

// Adds the parameters `source`, `start` and `op`, the ScanPolicy and the AccumulatorPolicy.
void write_scanning(SourceWriter& source, Folding& folding);

// Throws for an exclusive scan that has nothing to begin with.
void require_start(const ScanPolicy& policy);

// Describes the types that ScanSteps in kernels/scan.cuh uses.
OnePassTypes scan_step_types(const Folding& folding);

} // namespace jitprim
