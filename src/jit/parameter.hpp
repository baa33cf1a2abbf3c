// A parameter of the kernels: its C++ type in device code, and where in it the host puts which part of a call.
//
// Every such type takes whole 8-byte words, at least one, so a struct of them has no padding.
#pragma once

#include "jit/role.hpp"

#include <fmt/format.h>

#include <string>
#include <type_traits>
#include <vector>

namespace jitprim {

struct Placement {
    u64 id; // the id of the role
    u64 offset;
    u64 bytes;
};

struct Parameter {
    std::string type;
    u64 bytes = sizeof(u64);
    std::vector<Placement> placements;

    // A run fills all of this parameter from the part that has `role`.
    template <class T>
    [[nodiscard]] Parameter filled_by(Role<T> role) && {
        placements = {{role.id, 0, bytes}};
        return std::move(*this);
    }

    void append(const Parameter& member) {
        for (const Placement& placement : member.placements)
            placements.push_back({placement.id, bytes + placement.offset, placement.bytes});
        bytes += member.bytes;
    }
};

constexpr u64 in_whole_words(u64 bytes) {
    return round_up(larger<u64>(bytes, 1), sizeof(u64));
}

// A value that an algorithm works out for each run, such as the description of its launch. Host and device include one
// definition of T.
template <class T>
struct Computed {
    static_assert(alignof(T) <= sizeof(u64) && std::is_trivially_copyable_v<T>);

    Role<T> role;

    // `type` is T, or a device struct whose only member is a T.
    [[nodiscard]] Parameter as(std::string type) const { return Parameter{std::move(type), sizeof(T)}.filled_by(role); }
};

template <class T>
const auto& text_of(const T& argument) {
    if constexpr (std::is_same_v<T, Parameter>)
        return argument.type;
    else
        return argument;
}

// Spells a template from `pattern`. Each Parameter among `arguments` becomes a member of the result, in order. Other
// arguments only go into the text.
template <class... Arguments>
Parameter nest(fmt::string_view pattern, const Arguments&... arguments) {
    Parameter outer{fmt::vformat(pattern, fmt::make_format_args(text_of(arguments)...)), 0};
    const auto append = [&](const auto& argument) {
        if constexpr (std::is_same_v<decltype(argument), const Parameter&>)
            outer.append(argument);
    };
    (append(arguments), ...);
    outer.bytes = in_whole_words(outer.bytes);
    return outer;
}

} // namespace jitprim
