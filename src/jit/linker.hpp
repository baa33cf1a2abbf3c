// LTO-IR to a cubin, by nvJitLink. This is where the caller's functions are inlined into the kernels.
#pragma once

#include "jit/request.hpp"

#include <span>

namespace jitprim {

std::string link_cubin(std::span<const Module* const> modules, const Request& request, std::size_t kernels);

} // namespace jitprim
