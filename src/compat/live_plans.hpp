// Owns the plans behind the compatible build results.
//
// Clients copy those structs freely, so a struct cannot own anything. Looking its plan up also turns a copy that
// outlived `cleanup` into an error instead of a crash.
#pragma once

#include "jit/plan.hpp"

namespace jitprim {

// Identifies the plan of a build result. The address of a freed payload is soon used again, so the stamp tells the old
// plan from the new one.
struct PlanId {
    const void* payload;
    void* stamp; // one readable byte, or null
};

PlanId keep_alive(std::shared_ptr<const Plan> plan, bool with_stamp);

// Null if there is none.
std::shared_ptr<const Plan> find_live_plan(const PlanId& id);

// Returns whether there was one.
bool release_live_plan(const PlanId& id);

} // namespace jitprim
