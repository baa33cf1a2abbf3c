// Reading the members of our own API's structs, in which zeros leave a part out.
#pragma once

#include "algorithms/operands.hpp"
#include "algorithms/segments.hpp"
#include "runtime/error.hpp"

#include <jitprim/helpers.h>

#include <algorithm>

namespace jitprim {

// Each gives null for a member that was left out.
const cccl_type_info* if_given(const cccl_type_info& type);
const cccl_value_t* if_given(const cccl_value_t& value);
const cccl_op_t* if_given(const cccl_op_t& op);
const cccl_iterator_t* if_given(const cccl_iterator_t& iterator);

template <class Member>
const Member* required(const Member& member, std::string_view name) {
    if (if_given(member) == nullptr)
        throw_invalid("{} is not set", name);
    return &member;
}

template <cccl_op_kind_t kind>
const cccl_op_t* or_builtin(const cccl_op_t& op) {
    static constexpr cccl_op_t builtin{.type = kind};
    return if_given(op) != nullptr ? &op : &builtin;
}

template <class Struct>
void require_unreserved(const Struct& given, std::string_view name) {
    if (std::ranges::any_of(given.reserved, [](auto word) { return word != decltype(word){}; }))
        throw_invalid(
            "{}.reserved is not zero: start the struct from zeros, or upgrade jitprim if the program needs a newer one",
            name);
}

Segments read_segments(const jitprim_segments& segments);

// For the structs that have the members of Operands, with or without `init`.
template <class Args>
Operands read_operands(const Args& args) {
    require_unreserved(args, "args");
    require_unreserved(args.convert, "convert");
    const cccl_value_t* init = nullptr;
    if constexpr (requires { args.init; })
        init = if_given(args.init);
    return {.in = required(args.in, "in"),
            .out = if_given(args.out),
            .op = required(args.op, "op"),
            .init = init,
            .transform = if_given(args.transform),
            .transformed = if_given(args.transformed),
            .accumulator = if_given(args.accumulator),
            .from_item = if_given(args.convert.from_item),
            .from_init = if_given(args.convert.from_init),
            .to_output = if_given(args.convert.to_output)};
}

} // namespace jitprim
