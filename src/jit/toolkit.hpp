// The NVRTC and nvJitLink that the process has loaded, which need not be those that the library was built with.
#pragma once

#include "core/integers.cuh"

#include <string>

namespace jitprim {

// Such as "13.0".
std::string linker_version();

// Differs between any two releases of either library.
std::string toolkit_identity();

// Throws unless NVRTC is new enough, and knows the target.
void require_compiler_for(u32 target);

// Whether JITPRIM_LINE_INFO is on.
bool wants_line_info();

} // namespace jitprim
