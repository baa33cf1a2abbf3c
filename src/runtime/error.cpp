#include "runtime/error.hpp"

#include <cstdlib>
#include <cstring>

namespace jitprim {

ThreadMessage::ThreadMessage() noexcept {
    pthread_key_create(&key_, std::free);
}

const char* ThreadMessage::get() const noexcept {
    const void* text = pthread_getspecific(key_);
    return text == nullptr ? "" : static_cast<const char*>(text);
}

void ThreadMessage::set(const char* text) const noexcept {
    void* old = pthread_getspecific(key_);
    pthread_setspecific(key_, strdup(text));
    std::free(old);
}

const ThreadMessage& last_error() noexcept {
    static const ThreadMessage message;
    return message;
}

CUresult record_failure(std::string_view call) noexcept {
    try {
        try {
            throw;
        } catch (const Error& error) {
            last_error().set(fmt::format("{}: {}", call, error.what()).c_str());
            return error.code();
        }
    } catch (const std::bad_alloc&) {
        last_error().set("out of host memory");
        return CUDA_ERROR_OUT_OF_MEMORY;
    } catch (const std::exception& error) {
        last_error().set(error.what());
    } catch (...) {
        last_error().set("a callback threw an exception");
    }
    return CUDA_ERROR_UNKNOWN;
}

} // namespace jitprim
