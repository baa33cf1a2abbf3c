// What the caller's options mean to NVRTC, as far as jitprim must know.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace jitprim {

struct CompileOptions {
    std::vector<std::string> include_folders;
    std::vector<std::string> forced_headers; // included before the source
    std::string macros;                      // as #define lines
    std::map<std::string, bool> float_modes; // by nvJitLink's names, such as "fma"
    bool names_dialect = false;
    bool uses_precompiled_header = false;
};

// A malformed option is passed over, since NVRTC will report it.
CompileOptions read_compile_options(const std::vector<std::string>& words);

} // namespace jitprim
