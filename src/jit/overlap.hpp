// Finds the arrays of a call that share memory, as far as the addresses, counts and lengths show it.
#pragma once

#include "jit/call.hpp"

namespace jitprim {

// Throws if an output overlaps another array in a way that the algorithm's table does not allow. `reaches` has an entry
// for each row of that table.
void require_no_overlap(const Call& call, u32 rows, std::span<const Reach> reaches);

// Whether the first `count` items of two arrays share a byte.
bool arrays_overlap(const Items& one, const Items& other, u64 count);

} // namespace jitprim
