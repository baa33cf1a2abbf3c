// The emulated GPU, as its driver sees it.
#pragma once

#include "device_api.hpp"

#include <cstddef>
#include <string>

namespace emulator {

// A number from the environment.
unsigned setting(const char* name, unsigned fallback);

unsigned multiprocessor_count();

// Dirty, and surrounded by addresses that belong to nothing. Null if there is no room.
void* allocate(std::size_t bytes);
bool release(void* address);

// Lets device code reach memory of the host, for good.
void admit_host_memory(void* memory, std::size_t bytes);

// Whether the bytes lie inside one allocation.
bool is_allocated(const void* address, std::size_t bytes);

struct Grid {
    unsigned blocks;
    unsigned shared_bytes;
    unsigned cluster_blocks = 1;
};

// Runs a kernel to its end. Returns what went wrong, or nothing.
std::string run_grid(const KernelEntry& kernel, const Grid& grid, const void* parameters);

// Whether the bytes lie in the running thread's stack, its cluster's shared memory or its kernel's parameters.
bool is_thread_memory(const void* address, std::size_t bytes);

// Whether the address is a constant or a variable of some loaded device code.
bool is_module_memory(const void* address);

} // namespace emulator
