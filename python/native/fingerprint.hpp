// Tells quickly whether a call differs from an earlier one only in the addresses of its arrays.
#pragma once

#include <nanobind/nanobind.h>

namespace binding {

void bind_fingerprint(nanobind::module_& module);

} // namespace binding
