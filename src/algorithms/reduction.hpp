// What reduce and segmented reduce share: their operands, and how they stream long ranges.
#pragma once

#include "jit/arguments.hpp"
#include "jit/plan.hpp"
#include "jit/request_builder.hpp"

namespace jitprim {

struct Reduction {
    const cccl_iterator_t& in;
    const cccl_iterator_t& out;
    const cccl_op_t& op;
    const cccl_value_t& init;
};

// The larger of an item and an accumulator, which is what fills registers and shared memory.
u64 widest_value(const Request& request);

// Checks that the types convert, and defines the aliases Input, Output and Op.
void spell_reduction(SourceWriter& source, const Request& request);

// Adds `rows` and `vector_items`, the shape of a WarpTileReduce.
void choose_streaming_tile(Settings& policy, const Request& request);

u64 streaming_tile_items(const Settings& policy);

// Adds the kernel parameters `source`, `sink` and `op`.
void add_arguments(Arguments& arguments, const Reduction& reduction, bool reads, bool writes);

// Whether the plan's kernels can wait for the kernel before them, and so start early.
bool can_overlap_launches(const Plan& plan);

} // namespace jitprim
