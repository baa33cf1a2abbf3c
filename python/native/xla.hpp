// Runs launches from inside a program that XLA has compiled, through XLA's foreign function interface.
#pragma once

#include <nanobind/nanobind.h>

namespace binding {

void bind_xla(nanobind::module_& module);

} // namespace binding
