// The two ends of a reduction: how items become accumulators, and how accumulators become results.
#ifndef JITPRIM_CORE_REDUCTION_CUH
#define JITPRIM_CORE_REDUCTION_CUH

#include "../core/iterators.cuh"
#include "../core/operators.cuh"

namespace jitprim {

// Reads items. Fetching and mapping are apart so that a thread can have many fetches in flight.
template <class IteratorType, class Accumulator>
struct Source {
    using Iterator = IteratorType;
    using Item = typename Iterator::Value;
    using Value = Accumulator;

    Iterator items;

    JITPRIM_DEVICE Value map(const Item& item) const { return convert<Value>(item); }
    JITPRIM_DEVICE Value load(u64 index) const { return map(items.load(index)); }
};

// Writes results, with the initial value on the left.
template <class Iterator, class Accumulator>
struct Sink {
    Iterator results;
    Argument<sizeof(Accumulator)> init;

    // `total` is read only if `has_items`.
    template <class Op>
    JITPRIM_DEVICE void write(u64 index, const Accumulator& total, bool has_items, Op& op) const {
        auto result = from_bytes<Accumulator>(init);
        if (has_items)
            result = op(result, total);
        results.store(index, convert<typename Iterator::Value>(result));
    }
};

} // namespace jitprim

#endif
