// The device memory that one run works in.
#pragma once

#include "core/integers.cuh"

#include <cstddef>

namespace jitprim {

// Places arrays one after another, each aligned for any type.
class ScratchLayout {
public:
    static constexpr std::size_t alignment = 256;

    // Returns the new array's offset.
    std::size_t add(std::size_t bytes) {
        const std::size_t offset = size_;
        size_ += round_up(bytes, alignment);
        return offset;
    }

    [[nodiscard]] std::size_t size() const { return size_; }

private:
    std::size_t size_ = 0;
};

// The caller's buffer, or a request for its size.
class Scratch {
public:
    Scratch(void* buffer, std::size_t* buffer_bytes);

    // If so, an algorithm calls `answer` and does nothing else.
    [[nodiscard]] bool is_query() const { return buffer_ == nullptr; }
    void answer(const ScratchLayout& layout) const;

    // The address that the layout's offsets count from.
    [[nodiscard]] std::byte* acquire(const ScratchLayout& layout) const;

private:
    void* buffer_;
    std::size_t* buffer_bytes_;
};

} // namespace jitprim
