// Enqueuing kernels.
#pragma once

#include "core/integers.cuh"

#include <cuda.h>

#include <array>
#include <cstddef>
#include <new>

namespace jitprim {

// A kernel gets more shared memory than this only as dynamic memory, and only by asking.
constexpr u32 most_static_shared_bytes = 48 << 10;

// The bytes of a kernel's one parameter, a struct whose members each take whole 8-byte words, at least one.
class KernelParameters {
public:
    // Leaves the buffer uninitialised: most calls use a hundredth of it.
    KernelParameters() {} // NOLINT(modernize-use-equals-default)

    // Appends `size` bytes as a member of `device_size` bytes.
    void append(const void* bytes, std::size_t size, std::size_t device_size);

    // Appends a member that can be changed between launches.
    template <class T>
    T& append(const T& value) {
        static_assert(alignof(T) <= sizeof(u64));
        return *new (claim(sizeof(T))) T(value);
    }

    [[nodiscard]] void* data() { return bytes_.data(); }

private:
    std::byte* claim(std::size_t size);

    alignas(u64) std::array<std::byte, 32764> bytes_; // the driver's limit
    std::size_t size_ = 0;
};

struct Launch {
    CUkernel kernel;
    u32 blocks;
    u32 threads_per_block;
    CUstream stream;
    // The kernel may start while the one before it still runs. It must call wait_for_previous_kernel().
    bool overlaps_previous = false;
    // If not 0, a multiprocessor sets aside only the shared memory that this many blocks need.
    u32 resident_blocks = 0;
    u32 shared_bytes = 0; // for dynamic_shared(), in a kernel that has no other shared memory
};

u32 most_shared_bytes_per_block(CUdevice device);

void enqueue(const Launch& launch, KernelParameters& parameters);

// Whole, aligned words of 32 bits.
void enqueue_zeroing(void* memory, std::size_t bytes, CUstream stream);

} // namespace jitprim
