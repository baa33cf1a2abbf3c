// Fills the arguments of each algorithm from a fuzzer's bytes.
#pragma once

#include "random_descriptors.hpp"

// The members are told apart by name, so that one function serves every struct. Zero bytes give arrays and built-ins
// for the required ones, and leave the others out.
template <class Args>
void randomize(Args& args, RandomDescriptors& random) {
    using Random = RandomDescriptors;
#define SET(member, value)                                                                                             \
    if constexpr (requires { args.member; })                                                                           \
    args.member = value
#define REQUIRED(member, kind) SET(member, random.kind())
#define OPTIONAL(member, kind) SET(member, random.maybe(&Random::kind))
    REQUIRED(in, iterator);
    REQUIRED(out, iterator);
    REQUIRED(op, op);
    REQUIRED(items, iterator);
    REQUIRED(sorted, iterator);
    REQUIRED(keys, iterator);
    REQUIRED(keys_out, iterator);
    REQUIRED(count_out, iterator);
    REQUIRED(first_out, iterator);
    REQUIRED(second_out, iterator);
    REQUIRED(rest_out, iterator);
    REQUIRED(counts_out, iterator);
    REQUIRED(first_op, op);
    REQUIRED(second_op, op);
    OPTIONAL(accumulator, type);
    OPTIONAL(init.type, type);
    OPTIONAL(transform, op);
    OPTIONAL(transformed, type);
    OPTIONAL(convert.from_item, op);
    OPTIONAL(convert.from_init, op);
    OPTIONAL(convert.to_output, op);
    OPTIONAL(segments.begins, iterator);
    OPTIONAL(segments.ends, iterator);
    OPTIONAL(index_out, iterator);
    OPTIONAL(device_init, iterator);
    OPTIONAL(out_begins, iterator);
    OPTIONAL(head_flags, iterator);
    OPTIONAL(tail_flags, iterator);
    OPTIONAL(in2, iterator);
    OPTIONAL(values, iterator);
    OPTIONAL(values_out, iterator);
    OPTIONAL(lower.type, type);
    OPTIONAL(upper.type, type);
    OPTIONAL(edges, iterator);
    OPTIONAL(weights, iterator);
    OPTIONAL(predicate, op);
    OPTIONAL(flags, iterator);
    OPTIONAL(equal, op);
    SET(exclusive, random.byte() != 0);
    SET(descending, random.byte() != 0);
#undef OPTIONAL
#undef REQUIRED
#undef SET
}
