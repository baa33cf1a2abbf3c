// Runs or compiles any algorithm, from its name and a dict of the members of its struct of arguments.
#pragma once

#include <jitprim/plan.h>
#include <nanobind/nanobind.h>

#include <string_view>

namespace binding {

// Both release the GIL while the library works. A member that is None stays zero.
void run(std::string_view algorithm, const nanobind::dict& members, const jitprim_plan* plan, const jitprim_env& env);
jitprim_plan* compile(std::string_view algorithm, const nanobind::dict& members, const jitprim_env& env);

} // namespace binding
