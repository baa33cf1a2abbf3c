#include "jit/adapters.hpp"

#include "runtime/error.hpp"

namespace jitprim {
namespace {

// No identifier, so that another library refuses the descriptor.
const char* const marker = "<made by a jitprim helper>";

} // namespace

u64 Adapter::parts() const {
    return kind == IteratorKind::zip ? part_count : parts_of(kind);
}

const cccl_iterator_t* Adapter::part(u64 index) const {
    if (kind == IteratorKind::gather && index == 1)
        return indices;
    return state == nullptr ? nullptr : base() + index;
}

std::string Adapter::part_label(std::string_view label, u64 index) const {
    if (kind == IteratorKind::zip)
        return fmt::format("{}.parts[{}]", label, index);
    return fmt::format("{}.{}", label, index == 0 ? "base" : "indices");
}

cccl_iterator_t pack(const Adapter& adapter, const cccl_type_info& value_type, const cccl_op_t& op) {
    return {.size = adapter.part_count,
            .type = CCCL_ITERATOR,
            .advance = {.name = marker,
                        .code_size = static_cast<std::size_t>(adapter.kind),
                        .size = adapter.first,
                        .alignment = adapter.step,
                        .state = const_cast<cccl_iterator_t*>(adapter.indices)},
            .dereference = op,
            .value_type = value_type,
            .state = const_cast<void*>(adapter.state)};
}

Adapter unpack(const cccl_iterator_t& iterator, std::string_view label) {
    const u32 type = number_in(iterator.type);
    if (type > CCCL_ITERATOR)
        throw_invalid("{}: type {} is neither CCCL_POINTER nor CCCL_ITERATOR", label, type);
    if (type == CCCL_POINTER || iterator.advance.name != marker)
        return {type == CCCL_POINTER ? IteratorKind::pointer : IteratorKind::user};
    return {.kind = static_cast<IteratorKind>(iterator.advance.code_size),
            .state = iterator.state,
            .indices = static_cast<const cccl_iterator_t*>(iterator.advance.state),
            .part_count = iterator.size,
            .first = iterator.advance.size,
            .step = iterator.advance.alignment};
}

const Iterator& fetcher_of(const Iterator& in) {
    return in.kind == IteratorKind::transform_input ? fetcher_of(in.parts.entries[0].value) : in;
}

u64 fetch_address(const cccl_iterator_t& in) {
    const Adapter adapter = unpack(in, "in");
    return adapter.kind == IteratorKind::transform_input ? fetch_address(*adapter.base())
                                                         : reinterpret_cast<u64>(in.state);
}

u64 StructLayout::add(const Type& member) {
    // The helpers lay out types that nothing has checked yet.
    const u64 alignment = larger<u64>(member.element_alignment(), 1);
    const u64 offset = round_up(size_, alignment);
    size_ = offset + member.size;
    alignment_ = larger(alignment_, alignment);
    return offset;
}

} // namespace jitprim
