// Finds the files that the caller's source may include, since NVRTC does not say which it read.
#pragma once

#include "jit/request.hpp"

namespace jitprim {

// Bytes that change whenever one of those files changes, appears or disappears. Conditions are ignored, and every
// folder is searched, so it covers more files than a compile reads. Nothing if a macro or an option hides a file's
// name.
std::optional<std::string> digest_included_files(const Request& request);

} // namespace jitprim
