// What a jitprim_env means for a plan and for a run.
#pragma once

#include "jit/plan.hpp"
#include "jit/request_builder.hpp"
#include "runtime/scratch.hpp"

#include <jitprim/plan.h>

namespace jitprim {

// Checks `env` and returns it. For null, returns the defaults.
const jitprim_env& read_env(const jitprim_env* env);

Request request_for(const Call& call, const jitprim_env& env);

// Throws unless the plan is this algorithm's, and gives what `env` asks for.
void require_agreement(const Plan& plan, const Algorithm& algorithm, const jitprim_env& env);

ScratchSource scratch_source(const jitprim_env& env);

} // namespace jitprim
