// The memory that an array of a call covers, for checks of overlap.
#pragma once

#include "jit/request.hpp"

namespace jitprim {

bool is_array(const Request& request, std::string_view role);

// Where an array lies. Empty for anything else.
struct Extent {
    u64 begin = 0;
    u64 bytes = 0;

    [[nodiscard]] bool overlaps(const Extent& other) const {
        return bytes != 0 && other.bytes != 0 && begin < other.begin + other.bytes && other.begin < begin + bytes;
    }
    bool operator==(const Extent&) const = default;
};

Extent extent_of(const Request& request, std::string_view role, const cccl_iterator_t* array, u64 count);

} // namespace jitprim
