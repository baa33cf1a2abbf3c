#include "jit/plan.hpp"

#include "jit/counts.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

namespace jitprim {

Plan::Plan(Image image) : image_(std::move(image)) {
    const Request& built = request();
    for (const Member& member : image_.algorithm->members) {
        const u32* const mode = built.modes.find(member.is_mode ? member.role : member.if_bounded.name);
        members_.push_back({.iterator = built.iterators.find(member.role),
                            .op = built.operators.find(member.role),
                            .type = built.types.find(member.role),
                            .is_on = mode != nullptr && *mode != 0,
                            .placement = image_.recipe.find_placement(member.id)});
        BuiltMember& added = members_.back();
        if (const u32* const count_kind = built.modes.find(count_mode(member.role))) {
            added.count = image_.recipe.find_placement(count_id(member.id));
            added.count_kind = *count_kind;
            has_counts_ = true;
        }
        const u32 row = 1U << (members_.size() - 1);
        if (added.iterator != nullptr || added.op != nullptr || added.type != nullptr ||
            (member.is_mode && added.is_on))
            present_rows_ |= row;
        if (added.iterator != nullptr)
            iterator_rows_ |= row;
    }
}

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
