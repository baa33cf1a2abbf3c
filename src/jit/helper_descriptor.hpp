// How the iterators of <jitprim/helpers.h> lie in a cccl_iterator_t, whose layout has no place for them.
//
// Such an iterator needs no code, so its few parameters are stored in the fields of the `advance` function. That
// function's name is set to the address of `helper_marker`, which marks the descriptor. Only the helpers write this
// form, and only items.cpp reads it.
#pragma once

#include "jit/request.hpp"

namespace jitprim {

// The text is not an identifier, so any other library that gets the descriptor refuses it.
inline constexpr char helper_marker[] = "<made by a jitprim helper>";

// jitprim_bounded() only adds a length to its base, so requests have no such kind of iterator.
constexpr auto bounded_helper = static_cast<IteratorKind>(1000);

// Likewise, jitprim_first() only adds a count. Its `first` is the count's type, and its `step` is the items in a row.
constexpr auto first_helper = static_cast<IteratorKind>(1001);

// The operator of a transform is the descriptor's `dereference`.
struct Helper {
    IteratorKind kind;
    const void* base = nullptr;   // the base, the parts of a zip, or the value of a constant
    const void* second = nullptr; // the indices of a gather, the axes of a view, or a count on the device
    u64 count = 0;                // the number of parts, axes, items or rows
    u64 first = 0;                // the first index, or the width of rows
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
