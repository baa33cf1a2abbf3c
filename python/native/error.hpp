#pragma once

#include <jitprim/plan.h>

#include <stdexcept>

namespace binding {

// Becomes jitprim.Error, or an IndexError for an offset or index out of range.
struct Error : std::runtime_error {
    Error(CUresult result, const std::string& message) : std::runtime_error(message), code(result) {}

    CUresult code;
};

inline void require_success(CUresult result) {
    if (result != CUDA_SUCCESS)
        throw Error(result, jitprim_last_error());
}

} // namespace binding
