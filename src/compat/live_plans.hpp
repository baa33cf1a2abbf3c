// Owns the plans behind the compatible build results.
//
// Clients copy those structs freely, so a struct cannot own anything. Looking its plan up by the payload's address
// also turns a copy that outlived `cleanup` into an error instead of a crash.
#pragma once

#include "jit/plan.hpp"

namespace jitprim {

void keep_alive(std::shared_ptr<const Plan> plan);

// Null if there is none.
std::shared_ptr<const Plan> find_live_plan(const void* payload);

// Returns whether there was one.
bool release_live_plan(const void* payload);

} // namespace jitprim
