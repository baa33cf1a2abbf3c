// Device memory, and the check of every access that device code makes. The host compiler's address sanitizer inserts
// the calls; the functions that it calls are ours.
#include "machine.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <cstring>
#include <map>

namespace emulator {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t largest_allocation = std::size_t{1} << 30;

// Sizes by address. Never destroyed, since programs free device memory at exit.
std::map<const char*, std::size_t>& allocations() {
    static auto* const sizes = new std::map<const char*, std::size_t>;
    return *sizes;
}

void check_access(const void* address, std::size_t bytes, const char* kind) {
    if (!is_thread_memory(address, bytes) && !is_allocated(address, bytes) && !is_module_memory(address))
        fail(fmt::format("{} of {} bytes at {}, outside any allocation", kind, bytes, address).c_str());
}

} // namespace

void* allocate(std::size_t bytes) {
    if (bytes > largest_allocation)
        return nullptr;
    auto* padded = static_cast<char*>(std::aligned_alloc(alignment, (bytes / alignment + 3) * alignment));
    char* memory = padded + alignment;
    std::memset(memory, 0xA7, bytes);
    allocations()[memory] = bytes;
    return memory;
}

bool release(void* address) {
    if (allocations().erase(static_cast<char*>(address)) == 0)
        return false;
    std::free(static_cast<char*>(address) - alignment);
    return true;
}

void admit_host_memory(void* memory, std::size_t bytes) {
    allocations()[static_cast<char*>(memory)] = bytes;
}

bool is_allocated(const void* address, std::size_t bytes) {
    const auto* first = static_cast<const char*>(address);
    const auto after = allocations().upper_bound(first);
    if (after != allocations().begin() && first + bytes <= std::prev(after)->first + std::prev(after)->second)
        return true;
    // This lets the CPU builds of PyTorch and JAX stand in for those with a GPU.
    return std::getenv("JITPRIM_EMULATOR_HOST_MEMORY") != nullptr;
}

bool is_module_memory(const void* address) {
    Dl_info module;
    return dladdr(address, &module) != 0 && std::strstr(module.dli_fname, "/proc/self/fd/") != nullptr;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
#define EMULATOR_ACCESS_HOOKS(size)                                                                                    \
    extern "C" void __asan_load##size##_noabort(const void* address) {                                                 \
        check_access(address, size, "read");                                                                           \
    }                                                                                                                  \
    extern "C" void __asan_store##size##_noabort(const void* address) {                                                \
        check_access(address, size, "write");                                                                          \
    }
EMULATOR_ACCESS_HOOKS(1)
EMULATOR_ACCESS_HOOKS(2)
EMULATOR_ACCESS_HOOKS(4)
EMULATOR_ACCESS_HOOKS(8)
EMULATOR_ACCESS_HOOKS(16)

extern "C" void __asan_loadN_noabort(const void* address, std::size_t bytes) {
    check_access(address, bytes, "read");
}

extern "C" void __asan_storeN_noabort(const void* address, std::size_t bytes) {
    check_access(address, bytes, "write");
}

extern "C" void __asan_handle_no_return() {}

extern "C" void __ubsan_handle_type_mismatch_v1(void* /*place*/, void* address) {
    fail(fmt::format("misaligned access at {}", address).c_str());
}
// NOLINTEND(bugprone-reserved-identifier)

} // namespace emulator
