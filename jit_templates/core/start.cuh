// What a scan begins with, in each segment. Each kind has `at(segment)`, and says whether that is an operand.
#ifndef JITPRIM_CORE_START_CUH
#define JITPRIM_CORE_START_CUH

#include "../core/operators.cuh"

namespace jitprim {

template <class Inits, class Accumulator>
struct StartWithInit {
    static constexpr bool is_operand = true;

    Inits inits;

    JITPRIM_DEVICE Accumulator at(u64 segment) const { return convert<Accumulator>(inits.load(segment)); }
};

// The identity is only the first result of an exclusive scan. As an operand it would turn -0 into 0, and hide a NaN.
template <Builtin kind, class Accumulator>
struct alignas(8) StartWithIdentity {
    static constexpr bool is_operand = false;

    JITPRIM_DEVICE Accumulator at(u64 /*segment*/) const { return identity_of<kind, Accumulator>(); }
};

template <class Accumulator>
struct alignas(8) StartWithFirstItem {
    static constexpr bool is_operand = false;

    JITPRIM_DEVICE Accumulator at(u64 /*segment*/) const { return {}; }
};

} // namespace jitprim

#endif
