// Checks the members of a call against what its plan was compiled for, and writes them into the kernels' arguments.
#pragma once

#include "core/view_axis.cuh"
#include "jit/call.hpp"
#include "jit/plan.hpp"

namespace jitprim {

ViewAxis device_axis(const jitprim_axis& axis);

// `reaches` has an entry for each row of the algorithm's table. `arguments` has room for the plan's.
void pack_arguments(const Plan& plan, const Call& call, std::span<const Reach> reaches, std::byte* arguments);

// Throws unless the call has the parts and the switches that the plan has.
void require_same_members(const Plan& plan, const Call& call);

} // namespace jitprim
