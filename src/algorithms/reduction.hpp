// What reduce and segmented reduce share: their two ends, and how they stream long ranges.
#pragma once

#include "algorithms/operands.hpp"
#include "jit/plan.hpp"

namespace jitprim {

struct Reduction {
    Operands operands;
    const cccl_iterator_t* index_out = nullptr; // It makes a minimum an argmin.
};

void describe(RequestBuilder& builder, const Reduction& reduction);

// Defines the aliases Input, Output and Op, and adds `accumulator_bytes`, the size of a partial result.
void spell_reduction(SourceWriter& source, OperandWriter& operands, const Request& request, Settings& policy);

// Adds `rows` and `vector_items`, the shape of a WarpTileReduce. `items_per_thread` is an override, or 0.
void choose_streaming_tile(Settings& policy, const OperandWriter& operands, const Request& request,
                           u32 items_per_thread);

u64 streaming_tile_items(const Settings& policy);

// Adds the kernel parameters `source`, `sink` and `op`. `longest` is the most items that go into one result, or 0 if
// only the device knows.
void add_arguments(Arguments& arguments, const Reduction& reduction, u64 longest, bool writes);

} // namespace jitprim
