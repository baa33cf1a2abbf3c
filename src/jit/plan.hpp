// An image, and the driver's copy of it once it is loaded. Any number of threads may share one.
#pragma once

#include "jit/image.hpp"
#include "runtime/library.hpp"

#include <atomic>
#include <mutex>

namespace jitprim {

// What a plan was compiled for in one row of its algorithm's table. At most one of the three pointers is set.
struct BuiltMember {
    const Iterator* iterator = nullptr;
    const Operator* op = nullptr;
    const Type* type = nullptr;
    bool is_on = false;                   // the switch, or for an iterator its mode `if_bounded`
    const Placement* placement = nullptr; // null if the kernels do not get the member
    const Placement* count = nullptr;     // null unless the iterator has a count on the device
    u32 count_kind = 0;                   // its cccl_type_enum
};

class Plan {
public:
    explicit Plan(Image image);

    [[nodiscard]] const Image& image() const { return image_; }
    [[nodiscard]] const Request& request() const { return image_.inputs.request; }
    [[nodiscard]] const BuiltMember& member(std::size_t row) const { return members_[row]; }

    // present_rows() is the value that Call::present_rows() must have. iterator_rows() has the bits of the iterators
    // among those rows. A run looks at no other rows.
    [[nodiscard]] u32 present_rows() const { return present_rows_; }
    [[nodiscard]] u32 iterator_rows() const { return iterator_rows_; }

    [[nodiscard]] bool has_counts() const { return has_counts_; }

    template <class Policy>
    [[nodiscard]] const Policy& policy() const {
        return image_.recipe.policy<Policy>();
    }

    // Loads on the first call.
    const Library& load() const;

    // Null until loaded.
    [[nodiscard]] const Library* library() const {
        return is_loaded_.load(std::memory_order_acquire) ? library_.get() : nullptr;
    }

private:
    Image image_;
    std::vector<BuiltMember> members_; // by row, since a look-up by name would slow a small run
    u32 present_rows_ = 0;
    u32 iterator_rows_ = 0;
    bool has_counts_ = false;
    mutable std::mutex loading_;
    mutable std::unique_ptr<const Library> library_;
    mutable std::atomic<bool> is_loaded_{false};
};

// Throws CUDA_ERROR_NO_BINARY_FOR_GPU unless a cubin for `target` runs on a device of capability `device`.
void require_runnable(u32 target, u32 device);

} // namespace jitprim
