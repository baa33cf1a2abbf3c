// CUDA source to LTO-IR, by NVRTC.
#pragma once

#include "jit/own_namespace.hpp"
#include "jit/request.hpp"

namespace jitprim {

Module compile_kernels(const std::string& source, u32 target);

// The request's source modules, each on its own, so that their helpers cannot clash.
std::vector<Module> compile_sources_apart(const Request& request, OwnHeaders own_headers);

// The same modules as one translation unit, for pieces that rely on the pieces before them.
Module compile_sources_joined(const Request& request);

} // namespace jitprim
