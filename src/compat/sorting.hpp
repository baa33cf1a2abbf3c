// Reading the arguments that the compatible sorts share.
#pragma once

#include "algorithms/sorting.hpp"
#include "runtime/error.hpp"

namespace jitprim {

// Values that are all zeros have no type to build for.
inline SortCall read_sort(const cccl_iterator_t& keys, const cccl_iterator_t& values, const cccl_iterator_t& keys_out,
                          const cccl_iterator_t& values_out, u64 count = 0, bool may_overwrite_input = false) {
    const bool has_type = values.value_type.size != 0 || values.state != nullptr;
    return {&keys, has_type ? &values : nullptr, &keys_out, has_type ? &values_out : nullptr, count,
            false, may_overwrite_input};
}

inline bool read_is_descending(const cccl_sort_order_t& order) {
    if (number_in(order) > CCCL_DESCENDING)
        throw_invalid("order is {}, which is no cccl_sort_order_t", number_in(order));
    return number_in(order) == CCCL_DESCENDING;
}

} // namespace jitprim
