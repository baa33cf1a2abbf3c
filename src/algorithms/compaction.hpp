// The kernel that select and unique by key share. It tests keys, and moves the keys that pass and their values.
#pragma once

#include "algorithms/roles.hpp"

namespace jitprim {

// Which members the kernel takes for what. All but `keys` may be left out.
struct Compaction {
    IteratorRole keys;
    IteratorRole values;
    IteratorRole keys_out;
    IteratorRole values_out;
    Parameter test;
    bool tests_neighbours = false; // A key passes unless `test` finds it equal to the one before it.
};

void write_compaction(SourceWriter& source, std::string_view kernel_name, const Compaction& compaction);

} // namespace jitprim
