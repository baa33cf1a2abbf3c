// How totals become results.
//
// A sink has the iterator `results`, and `result(total, items, op)` gives what goes there. `items` says whether any
// items went into the total, and `total` is read only if some did. For a sink that `needs_count`, `items` must be an
// ItemCount.
#ifndef JITPRIM_CORE_SINK_CUH
#define JITPRIM_CORE_SINK_CUH

#include "../core/operators.cuh"

namespace jitprim {

struct ItemCount {
    u64 items;

    JITPRIM_DEVICE operator bool() const { return items != 0; }
};

template <class Derived>
struct Sink {
    static constexpr bool needs_count = false;
    static constexpr bool has_result_for_none = true;

    template <class Total, class Items, class Op>
    JITPRIM_DEVICE void write(u64 index, const Total& total, Items items, Op& op) const {
        const Derived& sink = static_cast<const Derived&>(*this);
        if (Derived::has_result_for_none || items)
            sink.results.store(index, convert<typename decltype(sink.results)::Value>(sink.result(total, items, op)));
    }
};

// The initial value goes on the left.
template <class Results, class Init, class Accumulator>
struct SinkWithInit : Sink<SinkWithInit<Results, Init, Accumulator>> {
    Results results;
    Init init;

    template <class Op>
    JITPRIM_DEVICE Accumulator result(const Accumulator& total, bool has_items, Op& op) const {
        auto whole = convert<Accumulator>(init.load(0));
        if (has_items)
            whole = op(whole, total);
        return whole;
    }
};

// The identity is the result of an empty input. It is never an operand, since it would turn -0 into 0 and hide a NaN.
template <class Results, Builtin kind, class Accumulator>
struct SinkWithIdentity : Sink<SinkWithIdentity<Results, kind, Accumulator>> {
    Results results;

    template <class Op>
    JITPRIM_DEVICE Accumulator result(const Accumulator& total, bool has_items, Op& /*op*/) const {
        return pick(has_items, total, identity_of<kind, Accumulator>());
    }
};

// For an operator with no known identity. An empty input leaves its result unwritten.
template <class Results>
struct SinkOfItemsAlone : Sink<SinkOfItemsAlone<Results>> {
    static constexpr bool has_result_for_none = false;

    Results results;

    template <class Accumulator, class Op>
    JITPRIM_DEVICE Accumulator result(const Accumulator& total, bool /*has_items*/, Op& /*op*/) const {
        return total;
    }
};

// Wraps another sink, and replaces its result for an empty input.
template <class Base, class Empty, class Accumulator>
struct SinkWithEmpty : Base, Sink<SinkWithEmpty<Base, Empty, Accumulator>> {
    using Sink<SinkWithEmpty>::write;
    static constexpr bool needs_count = Base::needs_count;
    static constexpr bool has_result_for_none = true;

    Empty empty;

    template <class Items, class Op>
    JITPRIM_DEVICE Accumulator result(const Accumulator& total, Items items, Op& op) const {
        if (items)
            return Base::result(total, items, op);
        return convert<Accumulator>(empty.load(0));
    }
};

// Only a sink that needs the segment's length makes the kernel read its offsets again.
template <class Arguments, class Total, class Op>
JITPRIM_DEVICE void write_segment(const Arguments& arguments, u64 segment, const Total& total, bool has_items, Op& op) {
    if constexpr (decltype(Arguments::sink)::needs_count)
        arguments.sink.write(segment, total, ItemCount{arguments.segments.range(segment).count}, op);
    else
        arguments.sink.write(segment, total, has_items, op);
}

} // namespace jitprim

#endif
