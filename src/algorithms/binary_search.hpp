// The roles that only binary search has.
#pragma once

#include "algorithms/roles.hpp"

namespace jitprim::role {

constexpr IteratorRole sorted{"sorted"};
constexpr Role<uint64_t> value_count{"value_count"};
constexpr Mode upper{"upper"};

} // namespace jitprim::role
