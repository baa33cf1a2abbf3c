// One run of a plan, as an algorithm sees it. The algorithm lays out its scratch, calls prepare(), sets the values that
// it computes, and launches its kernels.
#pragma once

#include "jit/call.hpp"
#include "jit/plan.hpp"
#include "runtime/launch.hpp"
#include "runtime/scratch.hpp"

#include <new>

namespace jitprim {

class Run {
public:
    // Throws unless the call has the parts that the plan has.
    Run(const Plan& plan, const Call& given_call, const ScratchSource& scratch, CUstream given_stream);

    const Call& call;
    const Request& request;
    CUstream stream;

    template <class Policy>
    [[nodiscard]] const Policy& policy() const {
        return plan_.policy<Policy>();
    }

    // For a size query, this stores the size of the scratch and returns false. Otherwise it checks the call's members,
    // packs them into the arguments, loads the plan and returns true.
    [[nodiscard]] bool prepare(const ScratchLayout& layout = {});

    // The address that the layout's offsets count from. Call it once, after the algorithm's own checks.
    [[nodiscard]] std::byte* acquire_scratch() { return scratch_.acquire(layout_); }

    // Returns the value as it lies in the arguments, where it can be changed between launches.
    template <class T>
    T& set(Computed<T> parameter, const std::type_identity_t<T>& value) {
        return *new (place_of(parameter.role.id, sizeof(T))) T(value);
    }

    // Makes the kernels use another address for a member that is an array.
    void redirect(IteratorRole array, const void* address) {
        new (place_of(array.id, sizeof address)) const void*(address);
    }

    // `kernel` is its number in the order of SourceWriter::kernel().
    void launch(u32 kernel, Launch shape);

    // The most shared memory that a launch of the kernel can ask for.
    [[nodiscard]] u32 dynamic_shared_room(u32 kernel) const {
        return jitprim::dynamic_shared_room(library_->kernel(kernel));
    }

private:
    std::byte* place_of(u64 id, u64 bytes);

    const Plan& plan_;
    const Library* library_ = nullptr;
    Scratch scratch_;
    ScratchLayout layout_;
    alignas(u64) std::array<std::byte, most_argument_bytes> arguments_;
};

} // namespace jitprim
