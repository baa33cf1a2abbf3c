// Images as bytes that every later release can read. docs/blobs.md gives the format.
#pragma once

#include "jit/image.hpp"

namespace jitprim {

// The 20 bytes that the compatible ABI defines.
struct BlobHeader {
    u32 algorithm_tag;
    bool is_cubin;
    u32 target;
};

// Throws CUDA_ERROR_INVALID_VALUE for bytes that do not begin with such a header.
BlobHeader read_blob_header(std::string_view blob);

std::string write_blob(const Image& image);

// Compiles the stored request again if another release's kernels are in the blob.
Image read_blob(const Algorithm& algorithm, std::string_view blob);

// Checks the pointer and size of a blob that the caller passed in.
std::string_view blob_bytes(const void* blob, std::size_t size);

// Allocate and free a blob that is handed to the caller.
void* copy_for_caller(std::string_view bytes);
void free_for_caller(void* blob);

} // namespace jitprim
