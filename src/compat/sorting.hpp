// Reading the arguments that the compatible sorts share.
#pragma once

#include "algorithms/sorting.hpp"
#include "compat/life_cycle.hpp"

namespace jitprim {

// If the descriptor of the values is all zeros, it names no type, and the build is for keys alone.
template <class Args>
Args sort_to_build(const cccl_iterator_t& keys, const cccl_iterator_t& values, const cccl_iterator_t& keys_out,
                   const cccl_iterator_t& values_out) {
    const bool has_type = values.value_type.size != 0 || values.state != nullptr;
    Args args{.keys = keys, .keys_out = keys_out};
    args.values = has_type ? values : cccl_iterator_t{};
    args.values_out = has_type ? values_out : cccl_iterator_t{};
    return args;
}

// A run asks for keys alone by passing a null address for the values, whose type may then be anything. The direction of
// the sort comes from the build.
template <class Args>
Args sort_to_run(const Request& request, const cccl_iterator_t& keys, const cccl_iterator_t& values,
                 const cccl_iterator_t& keys_out, const cccl_iterator_t& values_out, u64 count) {
    Args args{.keys = keys, .count = count, .keys_out = keys_out, .values = values, .values_out = values_out};
    args.descending = request.is_on(role::descending);
    if (count != 0 && (number_in(values.type) != CCCL_POINTER || values.state != nullptr))
        return args;
    for (const auto& [role, member] : {std::pair{role::values, &args.values}, {role::values_out, &args.values_out}}) {
        if (!request.has(role))
            *member = {};
        else if (request[role].is_array())
            *member = {.type = CCCL_POINTER, .value_type = type_info_of(request[role].value)};
    }
    return args;
}

inline bool read_is_descending(const cccl_sort_order_t& order) {
    if (number_in(order) > CCCL_DESCENDING)
        throw_invalid("order is {}, which is no cccl_sort_order_t", number_in(order));
    return number_in(order) == CCCL_DESCENDING;
}

} // namespace jitprim
