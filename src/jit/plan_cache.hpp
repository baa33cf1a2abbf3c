// The plans behind calls that bring none.
#pragma once

#include "jit/plan.hpp"

namespace jitprim {

// Compiles at a request's first call, while other threads with that request wait. The plan stays for the life of the
// process, so a graph may hold its kernels. A failure is not kept.
const Plan& cached_plan(const Algorithm& algorithm, Request&& request);

} // namespace jitprim
