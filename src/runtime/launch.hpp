// Enqueuing kernels.
#pragma once

#include "core/integers.cuh"

#include <cuda.h>

#include <cstddef>

namespace jitprim {

// A kernel gets more shared memory than this only as dynamic memory, and only by asking.
constexpr u32 most_static_shared_bytes = 48 << 10;

struct Launch {
    u32 blocks;
    u32 threads_per_block;
    // The kernel may start while the one before it still runs. It must call wait_for_previous_kernel().
    bool overlaps_previous = false;
    // If not 0, a multiprocessor sets aside only the shared memory that this many blocks need.
    u32 resident_blocks = 0;
    u32 shared_bytes = 0; // for dynamic_shared(), in a kernel that has no other shared memory
    // From sm_90 on, so many consecutive blocks run together and reach each other's shared memory.
    u32 cluster_blocks = 1;
};

u32 most_shared_bytes_per_block(CUdevice device);

// most_shared_bytes_per_block() of the current device, less the shared memory that the kernel declares.
u32 dynamic_shared_room(CUkernel kernel);

// `arguments` is the kernel's one parameter.
void enqueue(CUkernel kernel, const Launch& launch, CUstream stream, void* arguments);

// Clears whole, aligned words of 32 bits.
void enqueue_zeroing(void* memory, std::size_t bytes, CUstream stream);

void enqueue_copy(const void* to, const void* from, std::size_t bytes, CUstream stream);

} // namespace jitprim
