// Argmin and argmax as plain reductions.
//
// A range of items reduces to its best value, that value's index in the range, and the range's length. Joining two
// ranges shifts the second one's index, so no kernel has to know where an item lies.
#ifndef JITPRIM_CORE_LOCATED_CUH
#define JITPRIM_CORE_LOCATED_CUH

#include "../core/located_value.cuh"
#include "../core/operators.cuh"
#include "../core/source.cuh"

namespace jitprim {

// A Located for fewer than 2^16 items. It has three words fewer to shuffle.
template <class T>
struct LocatedInTile {
    static constexpr u32 count_unit = 1U << 16;

    T value;
    u32 place; // count * count_unit + index

    JITPRIM_DEVICE operator Located<T>() const { return {value, place % count_unit, place / count_unit}; }
};

// For a kernel that knows where its items lie: see row_folds.cuh.
template <class T, class Place>
struct Placed {
    T value;
    Place place;
};

template <class Iterator, class T>
struct LocatingSource : Source<Iterator, T> {
    using Values = Source<Iterator, T>;
    using Value = Located<T>;
    using TileValue = LocatedInTile<T>;

    JITPRIM_DEVICE TileValue map(const typename Values::Item& item) const {
        return {Values::map(item), TileValue::count_unit};
    }
};

template <Builtin kind, class T>
struct alignas(8) LocatingOperator {
    JITPRIM_DEVICE LocatingOperator instance() const { return {}; }

    // The earlier item wins a tie, so of several NaNs the first stays. The kind says whether NaN wins or loses.
    template <class Number>
    static JITPRIM_DEVICE bool beats(Number later, Number earlier) {
        const auto right = convert<Arithmetic<T>>(later);
        const auto left = convert<Arithmetic<T>>(earlier);
        constexpr bool nan_wins = kind == Builtin::minimum_or_nan || kind == Builtin::maximum_or_nan;
        return !(is_minimum<kind> ? left <= right : left >= right) & (nan_wins ? left == left : right == right);
    }

    JITPRIM_DEVICE Located<T> operator()(Located<T> left, Located<T> right) const {
        const bool right_wins = beats(right.value, left.value);
        return {pick(right_wins, right.value, left.value), right_wins ? left.count + right.index : left.index,
                left.count + right.count};
    }

    template <class Number, class Place>
    JITPRIM_DEVICE Placed<Number, Place> operator()(Placed<Number, Place> left, Placed<Number, Place> right) const {
        return pick(beats(right.value, left.value), right, left);
    }

    JITPRIM_DEVICE LocatedInTile<T> operator()(LocatedInTile<T> left, LocatedInTile<T> right) const {
        constexpr u32 unit = LocatedInTile<T>::count_unit;
        const bool right_wins = beats(right.value, left.value);
        return {pick(right_wins, right.value, left.value),
                right_wins ? left.place / unit * (unit + 1) + right.place : left.place + right.place / unit * unit};
    }
};

template <class Results, class Indices, Builtin kind, class T>
struct LocatingSink {
    static constexpr bool needs_count = false;

    Results results;
    Indices indices;

    template <class Op>
    JITPRIM_DEVICE void write(u64 index, const Located<T>& best, bool has_items, Op& /*op*/) const {
        results.store(index, result(best.value, has_items));
        indices.store(index, index_result(best.index, has_items));
    }

    static JITPRIM_DEVICE typename Results::Value result(T best, bool has_items) {
        return convert<typename Results::Value>(pick(has_items, best, identity_of<kind, T>()));
    }

    // An index that the type cannot hold must not wrap into one that looks right.
    static JITPRIM_DEVICE typename Indices::Value index_result(u64 index, bool has_items) {
        using Index = typename Indices::Value;
        return static_cast<Index>(has_items && static_cast<u64>(static_cast<Index>(index)) == index ? index : ~u64{0});
    }
};

} // namespace jitprim

#endif
