// What the build embeds in the library. cmake/embed.cmake writes the definitions.
#pragma once

#include <span>
#include <string_view>

namespace jitprim {

// The files of jit_templates, under the names by which they include each other.
std::span<const char* const> template_names();
std::span<const char* const> template_texts();

// A hash of all code that decides what a kernel expects from the host.
std::string_view kernel_interface_fingerprint();

} // namespace jitprim
