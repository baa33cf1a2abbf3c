// The handle of a plan in our own API.
#pragma once

#include "jit/plan.hpp"

// Linking replaces the plan behind the caller's handle.
struct jitprim_plan {
    std::unique_ptr<const jitprim::Plan> plan;
};

namespace jitprim {

jitprim_plan* new_handle(Image image);

} // namespace jitprim
