// Every use of the compilers goes through here. A build is taken from another thread that is making it, or else from
// the disk cache, and is compiled only if neither has it.
#pragma once

#include "jit/build_report.hpp"

#include <functional>

namespace jitprim {

// Sets the payload and the compiled sources of `image`. It calls `build` only if no cache has them.
void build_once(Image& image, const std::function<void(StageTimes&)>& build);

} // namespace jitprim
