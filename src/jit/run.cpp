#include "jit/run.hpp"

#include "jit/arguments.hpp"
#include "jit/counts.hpp"
#include "jit/overlap.hpp"

#include <stdexcept>

namespace jitprim {

Run::Run(const Plan& plan, const Call& given_call, const ScratchSource& scratch, CUstream given_stream)
    : call(given_call), request(plan.request()), stream(given_stream), plan_(plan), scratch_(scratch, given_stream) {
    require_same_members(plan, call);
}

bool Run::prepare(const ScratchLayout& layout) {
    if (scratch_.answer_query(layout))
        return false;
    layout_ = layout;
    const std::span<const Member> members = call.algorithm().members;
    std::array<Reach, most_members> reaches;
    for_each_row(plan_.iterator_rows(), [&](std::size_t row) { reaches[row] = members[row].reach(*this); });
    pack_arguments(plan_, call, reaches, arguments_.data());
    if (plan_.has_counts() || call.has_counts())
        pack_counts(plan_, call, arguments_.data());
    require_no_overlap(call, plan_.iterator_rows(), reaches);
    library_ = &plan_.load();
    return true;
}

void Run::launch(u32 kernel, Launch shape) {
    // Older GPUs have no way for a kernel to wait for the one before it.
    shape.overlaps_previous &= request.target >= 90;
    enqueue(library_->kernel(kernel), shape, stream, arguments_.data());
}

std::byte* Run::place_of(u64 id, u64 bytes) {
    const Placement* const placement = plan_.image().recipe.find_placement(id);
    if (placement == nullptr || placement->bytes != bytes)
        throw std::logic_error("a run sets a value for which the kernels have no parameter");
    return arguments_.data() + placement->offset;
}

} // namespace jitprim
