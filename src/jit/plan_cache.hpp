// The plans of one-call runs.
#pragma once

#include "jit/plan.hpp"

namespace jitprim {

// Compiles on a miss, or if one of the caller's own headers has changed. It then drops the least recently used plans
// beyond JITPRIM_PLAN_CACHE_SIZE. A plan stays while a caller holds it, and for good once it has been asked for
// `for_capture`, since a graph may replay it at any time.
std::shared_ptr<const Plan> cached_plan(const Algorithm& algorithm, Request&& request, bool for_capture);

} // namespace jitprim
