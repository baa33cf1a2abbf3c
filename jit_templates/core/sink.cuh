// How totals become results.
#ifndef JITPRIM_CORE_SINK_CUH
#define JITPRIM_CORE_SINK_CUH

#include "../core/operators.cuh"

namespace jitprim {

// Writes results, with the initial value on the left.
template <class Results, class Init, class Accumulator>
struct SinkWithInit {
    Results results;
    Init init;

    // `total` is read only if `has_items`.
    template <class Op>
    JITPRIM_DEVICE void write(u64 index, const Accumulator& total, bool has_items, Op& op) const {
        auto result = convert<Accumulator>(init.load(0));
        if (has_items)
            result = op(result, total);
        results.store(index, convert<typename Results::Value>(result));
    }
};

// The identity stands in for no items, and is never an operand: it would turn -0 into 0, and hide a NaN.
template <class Results, Builtin kind, class Accumulator>
struct SinkWithIdentity {
    Results results;

    template <class Op>
    JITPRIM_DEVICE void write(u64 index, const Accumulator& total, bool has_items, Op& /*op*/) const {
        results.store(index,
                      convert<typename Results::Value>(pick(has_items, total, identity_of<kind, Accumulator>())));
    }
};

// For an operator with no known identity. No items have no result.
template <class Results>
struct SinkOfItemsAlone {
    Results results;

    template <class Accumulator, class Op>
    JITPRIM_DEVICE void write(u64 index, const Accumulator& total, bool has_items, Op& /*op*/) const {
        if (has_items)
            results.store(index, convert<typename Results::Value>(total));
    }
};

} // namespace jitprim

#endif
