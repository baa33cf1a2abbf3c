#include "runtime/scratch.hpp"

#include "runtime/error.hpp"
#include "runtime/pool.hpp"

namespace jitprim {
namespace {

// The layout's size, plus room to align the buffer. It is never 0: an empty allocation is null, and a null buffer would
// turn the run into a query.
std::size_t bytes_needed(const ScratchLayout& layout) {
    return layout.size() == 0 ? 1 : layout.size() + ScratchLayout::alignment - 1;
}

} // namespace

Scratch::~Scratch() {
    if (allocation_ != nullptr)
        source_.allocator.deallocate(source_.allocator.state, allocation_, allocation_bytes_, stream_);
}

bool Scratch::answer_query(const ScratchLayout& layout) const {
    if (source_.query != nullptr)
        *source_.query = bytes_needed(layout);
    return source_.query != nullptr;
}

std::byte* Scratch::acquire(const ScratchLayout& layout) {
    const std::size_t bytes = bytes_needed(layout);
    void* memory = source_.buffer;
    if (memory != nullptr && source_.buffer_bytes < bytes)
        throw_invalid("env.scratch_bytes, or *temp_bytes: the scratch buffer has {} bytes, and this call needs {}",
                      source_.buffer_bytes, bytes);
    if (memory == nullptr && layout.size() != 0)
        memory = allocate(bytes);
    const auto address = reinterpret_cast<u64>(memory);
    return static_cast<std::byte*>(memory) + (round_up(address, ScratchLayout::alignment) - address);
}

void* Scratch::allocate(std::size_t bytes) {
    const bool is_default = source_.allocator.allocate == nullptr;
    if (is_default)
        source_.allocator = default_pool();
    void* memory = nullptr;
    CUresult result = source_.allocator.allocate(source_.allocator.state, &memory, bytes, stream_);
    if (result == CUDA_SUCCESS && memory == nullptr)
        result = CUDA_ERROR_OUT_OF_MEMORY;
    if (result != CUDA_SUCCESS) {
        throw Error(result,
                    fmt::format("{} could not give {} bytes of scratch (CUresult {})",
                                is_default ? "the default pool" : "env.allocator", bytes, static_cast<int>(result)));
    }
    allocation_bytes_ = bytes;
    return allocation_ = memory;
}

} // namespace jitprim
