// The kernel that select and unique by key share. It tests keys, and moves the keys that pass and their values.
#pragma once

#include "algorithms/roles.hpp"

namespace jitprim {
namespace role {

constexpr OperatorRole predicate{"predicate"};
constexpr IteratorRole flags{"flags"};

} // namespace role

template <class Args>
constexpr std::array select_members{JITPRIM_MEMBER(in).required().reads(each_item, InPlace::items),
                                    JITPRIM_MEMBER(out).required().writes(some_items, InPlace::items),
                                    JITPRIM_MEMBER(count), JITPRIM_MEMBER(predicate),
                                    JITPRIM_MEMBER(flags).reads(each_item, InPlace::items)};

// Which members the kernel takes for what. All but `keys` may be left out.
struct Compaction {
    IteratorRole keys;
    IteratorRole values;
    IteratorRole keys_out;
    IteratorRole values_out;
    Parameter test;
    bool tests_neighbours = false; // A key passes unless `test` finds it equal to the one before it.
};

// For a request with the rows of `select_members`.
Compaction selection_for(SourceWriter& source);

void write_compaction(SourceWriter& source, std::string_view kernel_name, const Compaction& compaction,
                      std::string_view kernel = "Compact");

} // namespace jitprim
