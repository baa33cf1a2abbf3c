// What the `serialize` and `deserialize` entry points of all algorithms share.
#pragma once

#include <cuda.h>

namespace jitprim {

// Keeps the outcome of a call for cccl_serialization_last_error(), and passes it on.
CUresult note_serialization(CUresult result) noexcept;

} // namespace jitprim
