// The environment variables of docs/environment.md. They are read at each use, and ignored in a set-user-ID program.
#pragma once

#include "core/integers.cuh"

#include <string>
#include <string_view>

namespace jitprim {

// Empty if unset.
std::string text_variable(const char* name);

// Anything but unset, empty or 0 switches it on.
bool switch_variable(const char* name);

u32 number_variable(const char* name, u32 fallback);

// One line on standard error, if JITPRIM_LOG is on.
void log_line(std::string_view text);

} // namespace jitprim
