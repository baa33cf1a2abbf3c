// The roles and the reaches that several algorithms share. A role has the name of its member in the C structs. One that
// a single algorithm has is declared in that algorithm's file.
#pragma once

#include "jit/counts.hpp"
#include "jit/run.hpp"

namespace jitprim {
namespace role {

constexpr IteratorRole in{"in"};
constexpr IteratorRole out{"out"};
constexpr IteratorRole keys{"keys"};
constexpr IteratorRole keys_out{"keys_out"};
constexpr IteratorRole values{"values"};
constexpr IteratorRole values_out{"values_out"};
constexpr IteratorRole count_out{"count_out"};
constexpr OperatorRole op{"op"};
constexpr OperatorRole equal{"equal"};
constexpr Role<uint64_t> count{"count"};
constexpr Role<uint64_t> size{"size"}; // how many groups there are for indices to name

} // namespace role

inline Reach each_item(const Run& run) {
    return exactly(run.call[role::count]);
}

template <u64 count>
Reach always(const Run& /*run*/) {
    return exactly(count);
}

// For an output that gets some of the items, or none.
inline Reach some_items(const Run& run) {
    return {0, run.call[role::count]};
}

// For an output that gets an item for each run of equal keys.
inline Reach each_run(const Run& run) {
    const u64 count = run.call[role::count];
    return {smaller<u64>(count, 1), count};
}

} // namespace jitprim
