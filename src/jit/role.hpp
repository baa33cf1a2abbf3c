// The name of a part of a call, with the type of that part. Code refers to a part through a constant of this type, so a
// misspelt name or a wrong type does not compile.
#pragma once

#include "core/integers.cuh"

#include <string_view>

namespace jitprim {

template <class T>
struct Role {
    constexpr Role() = default;

    // Blobs store the name, so it may never change.
    consteval explicit Role(std::string_view stored_name) : name(stored_name) {
        for (const char letter : name)
            id = (id ^ static_cast<u8>(letter)) * 0x100000001b3;
    }

    std::string_view name;
    u64 id = 0; // A hash of the name, which a run compares in its place.
};

struct Iterator;
struct Operator;
struct Type;
struct Setting;

using IteratorRole = Role<Iterator>;
using OperatorRole = Role<Operator>;
using TypeRole = Role<Type>; // of a type, or of a host value
using Mode = Role<Setting>;  // a number or a switch that is part of a plan

} // namespace jitprim
