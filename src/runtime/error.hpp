// Failures are exceptions inside the library, and a CUresult with a message outside it.
#pragma once

#include "runtime/profiler_range.hpp"

#include <cuda.h>
#include <fmt/format.h>
#include <pthread.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace jitprim {

class Error : public std::runtime_error {
public:
    Error(CUresult code, const std::string& message) : std::runtime_error(message), code_(code) {}
    [[nodiscard]] CUresult code() const { return code_; }

private:
    CUresult code_;
};

// The caller passed something malformed.
template <class... Args>
[[noreturn]] void throw_invalid(fmt::format_string<Args...> format, Args&&... args) {
    throw Error(CUDA_ERROR_INVALID_VALUE, fmt::format(format, std::forward<Args>(args)...));
}

// The request is well formed but cannot be built. The compatible ABI fixes the code.
template <class... Args>
[[noreturn]] void throw_unbuildable(fmt::format_string<Args...> format, Args&&... args) {
    throw Error(CUDA_ERROR_UNKNOWN, fmt::format(format, std::forward<Args>(args)...));
}

template <class T>
T& require(T* pointer, std::string_view name) {
    if (pointer == nullptr)
        throw_invalid("{} is null", name);
    return *pointer;
}

// Text that belongs to one thread. Unlike a thread_local string, it still works in destructors that run at exit.
class ThreadMessage {
public:
    ThreadMessage() noexcept;
    [[nodiscard]] const char* get() const noexcept;
    void set(const char* text) const noexcept;

private:
    pthread_key_t key_{};
};

const ThreadMessage& last_error() noexcept;

// Call from a catch block. Keeps the exception's message as the last error, and returns its code.
CUresult record_failure(std::string_view call) noexcept;

// The boundary of every C entry point.
template <class Body>
CUresult guarded(const char* call, Body&& body) noexcept {
    const ProfilerRange range(call);
    try {
        body();
        return CUDA_SUCCESS;
    } catch (...) {
        return record_failure(call);
    }
}

} // namespace jitprim
