// How the iterators of <jitprim/helpers.h> lie in a cccl_iterator_t, whose layout has no place for them.
//
// They need no code, so their few parameters take the place of the `advance` function. The address of that function's
// name marks them. Only the helpers write this form, and only items.cpp reads it.
#pragma once

#include "jit/request.hpp"

namespace jitprim {

// Not an identifier, so that another library refuses the descriptor.
inline constexpr char helper_marker[] = "<made by a jitprim helper>";

// jitprim_bounded() adds a length to its base, and is no kind of iterator in a request.
constexpr auto bounded_helper = static_cast<IteratorKind>(1000);

// Likewise, jitprim_first() adds a count. Its `first` is the count's type, and its `step` the items of a row.
constexpr auto first_helper = static_cast<IteratorKind>(1001);

// The operator of a transform is the descriptor's `dereference`.
struct Helper {
    IteratorKind kind;
    const void* base = nullptr;   // or the parts of a zip, or the value of a constant
    const void* second = nullptr; // the indices of a gather, the axes of a view, or a count on the device
    u64 count = 0;                // of parts, axes, items or rows
    u64 first = 0;                // or the width of rows
    u64 step = 0;
};

inline cccl_iterator_t descriptor_of(const Helper& helper, const cccl_type_info& value_type, const cccl_op_t& op = {}) {
    return {.size = helper.count,
            .type = CCCL_ITERATOR,
            .advance = {.name = helper_marker,
                        .code_size = static_cast<std::size_t>(helper.kind),
                        .size = helper.first,
                        .alignment = helper.step,
                        .state = const_cast<void*>(helper.second)},
            .dereference = op,
            .value_type = value_type,
            .state = const_cast<void*>(helper.base)};
}

inline std::optional<Helper> helper_in(const cccl_iterator_t& iterator) {
    if (iterator.advance.name != helper_marker)
        return std::nullopt;
    return Helper{.kind = static_cast<IteratorKind>(iterator.advance.code_size),
                  .base = iterator.state,
                  .second = iterator.advance.state,
                  .count = iterator.size,
                  .first = iterator.advance.size,
                  .step = iterator.advance.alignment};
}

} // namespace jitprim
