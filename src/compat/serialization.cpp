#include "compat/serialization.hpp"

#include "jit/blob.hpp"
#include "jit/plan.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <cccl/c/serialization.h>
#include <cccl/c/serialization_diagnostics.h>

namespace jitprim {
namespace {

const ThreadMessage& serialization_error() noexcept {
    static const ThreadMessage message;
    return message;
}

} // namespace

CUresult note_serialization(CUresult result) noexcept {
    serialization_error().set(result == CUDA_SUCCESS ? "" : last_error().get());
    return result;
}

} // namespace jitprim

using namespace jitprim;

void cccl_serialization_buffer_free(void* buffer) {
    free_for_caller(buffer);
}

const char* cccl_serialization_last_error() {
    return serialization_error().get();
}

CUresult cccl_serialization_validate_blob(const void* blob, size_t size) {
    return note_serialization(guarded("validate_blob", [&] {
        const BlobHeader header = read_blob_header(blob_bytes(blob, size));
        if (!header.is_cubin)
            return;
        if (const auto device = find_compute_capability())
            require_runnable(header.target, *device);
    }));
}
