// An image, and the driver's copy of it once it is loaded. Any number of threads may share one.
#pragma once

#include "jit/image.hpp"
#include "runtime/library.hpp"

#include <atomic>
#include <mutex>

namespace jitprim {

class Plan {
public:
    explicit Plan(Image image) : image_(std::move(image)) {}

    [[nodiscard]] const Image& image() const { return image_; }
    [[nodiscard]] const Request& request() const { return image_.inputs.request; }
    [[nodiscard]] const Settings& policy() const { return image_.recipe.policy; }

    // Loads on the first call.
    const Library& load() const;

    // Null until loaded.
    [[nodiscard]] const Library* library() const {
        return is_loaded_.load(std::memory_order_acquire) ? library_.get() : nullptr;
    }

private:
    Image image_;
    mutable std::mutex loading_;
    mutable std::unique_ptr<const Library> library_;
    mutable std::atomic<bool> is_loaded_{false};
};

// Throws CUDA_ERROR_NO_BINARY_FOR_GPU unless a cubin for `target` runs on a device of capability `device`.
void require_runnable(u32 target, u32 device);

} // namespace jitprim
