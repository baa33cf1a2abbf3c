#include "runtime/scratch.hpp"

#include "runtime/error.hpp"

namespace jitprim {
namespace {

// With room to align the buffer. Never 0, since an empty allocation is null and would turn the run into a query.
std::size_t bytes_needed(const ScratchLayout& layout) {
    return layout.size() == 0 ? 1 : layout.size() + ScratchLayout::alignment - 1;
}

} // namespace

Scratch::Scratch(void* buffer, std::size_t* buffer_bytes)
    : buffer_(buffer), buffer_bytes_(&require(buffer_bytes, "temp_bytes")) {}

void Scratch::answer(const ScratchLayout& layout) const {
    *buffer_bytes_ = bytes_needed(layout);
}

std::byte* Scratch::acquire(const ScratchLayout& layout) const {
    if (*buffer_bytes_ < bytes_needed(layout))
        throw_invalid("the scratch buffer has {} bytes, and this call needs {}", *buffer_bytes_, bytes_needed(layout));
    const auto address = reinterpret_cast<u64>(buffer_);
    return static_cast<std::byte*>(buffer_) + (round_up(address, ScratchLayout::alignment) - address);
}

} // namespace jitprim
