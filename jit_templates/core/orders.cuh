// The orders in which the sorts and searches put primitive keys.
#ifndef JITPRIM_CORE_ORDERS_CUH
#define JITPRIM_CORE_ORDERS_CUH

#include "../core/nan_placement.cuh"
#include "../core/types.cuh"

namespace jitprim {

// Orders numbers by value. -0 ties with +0, and all NaNs tie above infinity.
template <bool is_descending>
struct alignas(8) ValueOrder {
    JITPRIM_DEVICE ValueOrder instance() const { return {}; }

    template <class Key>
    JITPRIM_DEVICE bool operator()(const Key& left, const Key& right) const {
        const auto low = convert<Arithmetic<Key>>(is_descending ? right : left);
        const auto high = convert<Arithmetic<Key>>(is_descending ? left : right);
        if constexpr (is_float<Key>)
            return !(low >= high) & (low == low);
        else
            return low < high;
    }
};

// Makes `<=` out of a strict order that has no state.
template <class Strict>
struct alignas(8) OrTied {
    JITPRIM_DEVICE OrTied instance() const { return {}; }

    template <class Key>
    JITPRIM_DEVICE bool operator()(const Key& left, const Key& right) const {
        return !Strict{}(right, left);
    }
};

// Maps keys to unsigned integers that rise in the keys' order. -0 counts as +0, and NaNs go where their bits put them.
template <class Key, bool is_descending>
struct alignas(8) BitOrder {
    using Bits = Unsigned<sizeof(Key)>;
    static constexpr auto all_bits = static_cast<Bits>(~Bits{0});
    static constexpr Bits top_bit = all_bits / 2 + 1;
    static constexpr bool is_signed =
        is_float<Key> || is_same<Key, i8> || is_same<Key, i16> || is_same<Key, i32> || is_same<Key, i64>;
    static constexpr Bits flipped = (is_signed ? top_bit : 0) ^ (is_descending ? all_bits : 0);
    // The bits of the key that sorts last.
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

// The integers whose digits a radix sort looks at. They follow the BitOrder or the ValueOrder, as the run chooses.
template <class Key, bool is_descending>
struct DigitOrder {
    using Plain = BitOrder<Key, is_descending>;
    using Bits = typename Plain::Bits;

    NanPlacement nans;

    JITPRIM_DEVICE Bits place(Bits key) const {
        if constexpr (is_same<Key, float>) {
            // One float addition makes the zeros and the NaNs canonical. That spares the integer units, which limit a
            // sort's speed.
            auto number = from_bytes<float>(key);
            if (nans.moved_to_top != 0 || number == number)
                number = canonical(number);
            const auto bits = from_bytes<i32>(number);
            const Bits rising = bits ^ (bits >> 31 | Plain::top_bit);
            return is_descending ? ~(rising - static_cast<Bits>(nans.moved_to_top)) : rising;
        } else if constexpr (is_float<Key>) {
            // The subtraction wraps the negative NaNs around, to lie above the positive ones.
            const auto moved = static_cast<Bits>(nans.moved_to_top);
            const auto rotated = static_cast<Bits>(BitOrder<Key, false>::place(key) - moved);
            const auto any_nan = static_cast<Bits>(Plain::all_bits - 2 * moved + (moved != 0));
            const Bits rising = smaller(rotated, any_nan);
            // The key that sorts last must map to all ones.
            return is_descending ? ~rising : rising + (Plain::all_bits - any_nan);
        } else {
            return Plain::place(key);
        }
    }

    // A key that maps to all ones, so that it sorts last by every digit.
    JITPRIM_DEVICE Bits last() const {
        return is_float<Key> && is_descending ? static_cast<Bits>(Plain::last - nans.moved_to_top) : Plain::last;
    }
};

// Whether keys that tie have the same bits, so that an unstable sort gives the same result.
template <class Less>
constexpr bool has_only_identical_ties = false;
template <class Key, bool is_descending>
inline constexpr bool has_only_identical_ties<BitOrder<Key, is_descending>> = !is_float<Key>;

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
