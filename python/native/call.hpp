// Running and compiling, in the context of the arrays' device.
#pragma once

#include "descriptors.hpp"

#include <memory>

namespace binding {

struct Plan {
    explicit Plan(jitprim_plan* owned) : handle(owned, jitprim_plan_destroy) {}

    std::shared_ptr<jitprim_plan> handle;
};

void bind_calls(nb::module_& module);

} // namespace binding
