// The descriptors of the C API as Python objects. Each keeps alive what it points at, and so never moves.
#pragma once

#include <jitprim/jitprim.h>
#include <nanobind/nanobind.h>

namespace binding {

namespace nb = nanobind;

struct Iterator {
    cccl_iterator_t descriptor;
};

void bind_descriptors(nb::module_& module);

} // namespace binding
