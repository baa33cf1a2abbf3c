// The device memory that one run works in.
#pragma once

#include "core/integers.cuh"

#include <jitprim/plan.h>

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

// As in jitprim_env.
struct ScratchSource {
    void* buffer = nullptr;
    std::size_t buffer_bytes = 0;
    jitprim_allocator allocator{};
    std::size_t* query = nullptr;
};

// The scratch of one run. It must live until the run has enqueued its kernels. Its destructor frees what it allocated,
// in stream order.
class Scratch {
public:
    Scratch(const ScratchSource& source, CUstream stream) : source_(source), stream_(stream) {}
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    // If the caller only asks for the size, this stores it and returns true. The algorithm then does nothing else.
    [[nodiscard]] bool answer_query(const ScratchLayout& layout) const;

    // The address that the layout's offsets count from. Call it once, after every check of the arguments.
    [[nodiscard]] std::byte* acquire(const ScratchLayout& layout);

private:
    void* allocate(std::size_t bytes);

    ScratchSource source_;
    CUstream stream_;
    void* allocation_ = nullptr;
    std::size_t allocation_bytes_ = 0;
};

} // namespace jitprim
