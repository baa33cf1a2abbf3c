#pragma once

#include <jitprim/plan.h>

#include <stdexcept>

namespace binding {

// Becomes jitprim.Error.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline void require_success(CUresult result) {
    if (result != CUDA_SUCCESS)
        throw Error(jitprim_last_error());
}

} // namespace binding
