// Stands before every use of the compilers: a build comes from another thread that is making it, else from the disk.
#pragma once

#include "jit/build_report.hpp"

#include <functional>

namespace jitprim {

// Sets the payload and the compiled sources of `image`, by calling `build` unless they can be had otherwise.
void build_once(Image& image, const std::function<void(StageTimes&)>& build);

} // namespace jitprim
