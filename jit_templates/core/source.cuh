// How items become accumulators.
#ifndef JITPRIM_CORE_SOURCE_CUH
#define JITPRIM_CORE_SOURCE_CUH

#include "../core/adapters.cuh"
#include "../core/iterators.cuh"
#include "../core/operators.cuh"

namespace jitprim {

// Splits an input into the iterator that fetches and the transforms on top of it.
template <class Iterator>
struct Stages {
    using Fetcher = Iterator;
    static constexpr bool has_transform = false;

    static JITPRIM_DEVICE const Fetcher& fetcher(const Iterator& iterator) { return iterator; }

    static JITPRIM_DEVICE typename Iterator::Value transform(const Iterator& /*iterator*/,
                                                             const typename Iterator::Value& item) {
        return item;
    }
};

template <class Base, class Op, class Operand, class Result>
struct Stages<TransformInput<Base, Op, Operand, Result>> {
    using Iterator = TransformInput<Base, Op, Operand, Result>;
    using Fetcher = typename Stages<Base>::Fetcher;
    static constexpr bool has_transform = true;

    static JITPRIM_DEVICE const Fetcher& fetcher(const Iterator& iterator) {
        return Stages<Base>::fetcher(iterator.base);
    }

    static JITPRIM_DEVICE Result transform(const Iterator& iterator, const typename Fetcher::Value& item) {
        return iterator.apply(Stages<Base>::transform(iterator.base, item));
    }
};

// Reads items. Fetching and mapping are separate steps, so that a thread can have many fetches in flight, and so that a
// pointer keeps its wide loads under a transform.
template <class Iterator, class Accumulator>
struct Source {
    using Fetcher = typename Stages<Iterator>::Fetcher;
    using Item = typename Fetcher::Value;
    using Value = Accumulator;
    // What `map` gives. It converts to Value, and can hold the total of one tile.
    using TileValue = Accumulator;
    static constexpr bool is_pointer = is_same<Fetcher, Pointer<Item>>;
    static constexpr bool has_transform = Stages<Iterator>::has_transform;

    Iterator iterator;

    JITPRIM_DEVICE const Fetcher& items() const { return Stages<Iterator>::fetcher(iterator); }
    JITPRIM_DEVICE Value map(const Item& item) const {
        return convert<Value>(Stages<Iterator>::transform(iterator, item));
    }
    JITPRIM_DEVICE Value at(u64 index) const { return map(items().load(index)); }
};

// The iterator, advanced by `items`. For an array, a constant index into the result becomes an offset in the
// instruction.
template <class Iterator>
JITPRIM_DEVICE Gather<Iterator, Counting<i64>> moved_on(const Iterator& iterator, u64 items) {
    return {iterator, {items, 1}};
}

template <class T>
JITPRIM_DEVICE Pointer<T> moved_on(const Pointer<T>& array, u64 items) {
    return {computed_once(array.data + items)};
}

template <class Input>
constexpr bool is_plain_array = Input::is_pointer && !Input::has_transform;

// A source of the items as they are fetched.
template <class Input>
using Unmapped = Source<typename Input::Fetcher, typename Input::Item>;

template <class Input>
JITPRIM_DEVICE Unmapped<Input> unmapped(const Input& source) {
    return {source.items()};
}

} // namespace jitprim

#endif
