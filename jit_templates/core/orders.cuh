// The orders in which the sorts put primitive keys.
#ifndef JITPRIM_CORE_ORDERS_CUH
#define JITPRIM_CORE_ORDERS_CUH

#include "../core/types.cuh"

namespace jitprim {

// Maps keys to unsigned integers that rise in the keys' order. -0 counts as +0, and NaNs go where their bits put them.
template <class Key, bool is_descending>
struct alignas(8) BitOrder {
    using Bits = Choose<sizeof(Key) == 1, u8, Choose<sizeof(Key) == 2, u16, Choose<sizeof(Key) == 4, u32, u64>>>;
    static constexpr auto all_bits = static_cast<Bits>(~Bits{0});
    static constexpr Bits top_bit = all_bits / 2 + 1;
    static constexpr bool is_signed =
        is_float<Key> || is_same<Key, i8> || is_same<Key, i16> || is_same<Key, i32> || is_same<Key, i64>;
    static constexpr Bits flipped = (is_signed ? top_bit : 0) ^ (is_descending ? all_bits : 0);
    // The bits of a key that no other goes after.
    static constexpr Bits last = all_bits ^ flipped ^ (is_float<Key> && is_descending ? all_bits / 2 : 0);

    static JITPRIM_DEVICE Bits place(Bits key) {
        if constexpr (is_float<Key>)
            key = key == top_bit ? 0 : key >= top_bit ? key ^ (all_bits / 2) : key;
        return key ^ flipped;
    }

    JITPRIM_DEVICE BitOrder instance() const { return {}; }

    JITPRIM_DEVICE bool operator()(const Key& left, const Key& right) const {
        if constexpr (is_float<Key>)
            return place(from_bytes<Bits>(left)) < place(from_bytes<Bits>(right));
        else
            return is_descending ? right < left : left < right;
    }
};

// Whether keys that tie have the same bits, so that nobody can see their order.
template <class Less>
constexpr bool has_only_identical_ties = false;
template <class Key, bool is_descending>
inline constexpr bool has_only_identical_ties<BitOrder<Key, is_descending>> = !is_float<Key>;

// `<` and `>` are no orders among NaNs, and would make a merge lose items.
template <class Less>
struct alignas(8) NansLast {
    JITPRIM_DEVICE NansLast instance() const { return {}; }

    template <class Key>
    JITPRIM_DEVICE bool operator()(const Key& left, const Key& right) const {
        return convert<bool>(Less{}(left, right)) || (is_nan(right) && !is_nan(left));
    }

private:
    template <class Key>
    static JITPRIM_DEVICE bool is_nan(const Key& key) {
        const auto number = convert<Choose<is_short_float<Key>, float, Key>>(key);
        return number != number;
    }
};

// Sorts in descending order, and keeps ties in their order.
template <class Less>
struct Reversed {
    Less less;

    JITPRIM_DEVICE auto instance() const { return Reversed<decltype(less.instance())>{less.instance()}; }

    template <class Key>
    JITPRIM_DEVICE auto operator()(const Key& left, const Key& right) {
        return less(right, left);
    }
};

} // namespace jitprim

#endif
