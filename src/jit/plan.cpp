#include "jit/plan.hpp"

#include "runtime/context.hpp"
#include "runtime/error.hpp"

namespace jitprim {

const Library& Plan::load() const {
    if (const Library* loaded = library())
        return *loaded;
    if (!image_.is_cubin())
        throw_invalid("the payload is LTO-IR, because an operator has a name and no code: link its code first");
    const std::lock_guard lock(loading_);
    if (library_ == nullptr) {
        if (current_context() != nullptr)
            require_runnable(request().target, compute_capability(current_device()));
        library_ = std::make_unique<const Library>(image_.payload, image_.recipe.kernel_names);
        is_loaded_.store(true, std::memory_order_release);
    }
    return *library_;
}

void require_runnable(u32 target, u32 device) {
    if (target / 10 == device / 10 && target <= device)
        return;
    const char* cause =
        target / 10 != device / 10 ? "the compute-capability major differs" : "the device minor is lower";
    throw Error(CUDA_ERROR_NO_BINARY_FOR_GPU,
                fmt::format("the cubin is for sm_{0} and the device is sm_{1}, so {2}: compile for sm_{1}", target,
                            device, cause));
}

} // namespace jitprim
