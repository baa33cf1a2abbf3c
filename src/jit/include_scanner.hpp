// Reads the names of headers out of C++ text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jitprim {

struct IncludedNames {
    // All that the text includes, or asks about with __has_include, under any condition.
    std::vector<std::string> named;
    // Whether it also uses a header whose name comes out of a macro.
    bool hides_some = false;

    // These help to guess such a name.
    std::vector<std::string> in_macros;       // the literals in its macros
    std::vector<std::string> included_macros; // NAME, for #include NAME
    std::vector<std::string> literal_macros;  // NAME, for #define NAME <k.h>
};

IncludedNames names_included_by(std::string_view text);

// Whether a header's name has the form of those in the CUDA Toolkit, such as "cuda_fp16.h" or "cub/cub.cuh".
bool is_toolkit_name(std::string_view name);

} // namespace jitprim
