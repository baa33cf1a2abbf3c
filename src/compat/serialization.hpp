// What the `serialize` and `deserialize` entry points of all algorithms share.
#pragma once

#include <cuda.h>

#include <string_view>

namespace jitprim {

// Keeps the outcome of a call for cccl_serialization_last_error(), and passes it on.
CUresult note_serialization(CUresult result) noexcept;

std::string_view blob_bytes(const void* blob, std::size_t size);

// For cccl_serialization_buffer_free().
void* copy_for_caller(std::string_view bytes);

} // namespace jitprim
