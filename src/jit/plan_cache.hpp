// The plans of calls that pass a null plan.
#pragma once

#include "jit/plan.hpp"

namespace jitprim {

// Compiles on a miss, or if one of the caller's own headers has changed. It then drops the least recently used plans
// beyond JITPRIM_PLAN_CACHE_SIZE. A plan stays while a caller holds it. A plan that was ever fetched with `for_capture`
// stays for good, since a graph may replay it at any time.
std::shared_ptr<const Plan> cached_plan(const Algorithm& algorithm, Request&& request, bool for_capture);

} // namespace jitprim
