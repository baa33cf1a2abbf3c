// How top-k compares items. An item's rank is an unsigned integer that is larger for a better item. A candidate is one
// word, with the rank in its high bits and the complement of the index in its low bits. So of two equal items, the
// first has the larger word.
#ifndef JITPRIM_CORE_RANKS_CUH
#define JITPRIM_CORE_RANKS_CUH

#include "../core/operators.cuh"
#include "../core/orders.cuh"

namespace jitprim {

// The ranks of keys of up to 16 bits leave their low 13 bits free.
template <class KeyType, bool takes_largest>
struct Ranking {
    using Key = KeyType;
    using Rank = Unsigned<larger<u32>(sizeof(Key), 4)>;

    static JITPRIM_DEVICE Rank of(Key key) { return of_number(convert<Number>(key)); }

    // NaN is the largest number, so it wins a maximum and loses a minimum.
    static JITPRIM_DEVICE Rank of_best(const Vector<Key, 4>& keys) {
        constexpr Builtin better = takes_largest ? Builtin::maximum_or_nan : Builtin::minimum;
        const auto pair = [&](u32 first) {
            return apply_builtin<better>(convert<Number>(keys.items[first]), convert<Number>(keys.items[first + 1]));
        };
        return of_number(apply_builtin<better>(pair(0), pair(2)));
    }

    static JITPRIM_DEVICE Key worst() {
        constexpr Builtin better = takes_largest ? Builtin::maximum : Builtin::minimum;
        return identity_of<better, Key>();
    }

private:
    using Number = Arithmetic<Key>;

    static JITPRIM_DEVICE Rank of_number(Number number) {
        using Order = DigitOrder<Number, false>;
        constexpr u64 negative_nans = (u64{1} << (sizeof(Number) == 8 ? 52 : 23)) - 1;
        const Rank place = Order{{negative_nans}}.place(from_bytes<typename Order::Bits>(number));
        return (takes_largest ? place : ~place) << 8 * (sizeof(Rank) - sizeof(Number));
    }
};

// The word 0 stands for no item, so an index must not have all bits set.
template <class WordType>
struct Candidates {
    using Word = WordType;
    using Index = Unsigned<sizeof(Word) / 2>;

    template <class Rank>
    static JITPRIM_DEVICE Word make(Rank rank, Index index) {
        return (Word{rank} << 8 * (sizeof(Word) - sizeof(Rank)) | index_mask) ^ index;
    }

    static JITPRIM_DEVICE Index index_of(Word word) { return static_cast<Index>(~word & index_mask); }

    template <class Rank>
    static JITPRIM_DEVICE Rank rank_of(Word word) {
        return static_cast<Rank>(word >> 8 * (sizeof(Word) - sizeof(Rank)));
    }

    // The word with the same rank and another index.
    static JITPRIM_DEVICE Word moved_to(Word word, Index index) { return (word | index_mask) ^ index; }

private:
    static constexpr Word index_mask = ~Index{0};
};

} // namespace jitprim

#endif
