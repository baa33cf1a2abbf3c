// Folds the narrow items of one 16-byte vector. Item by item, that takes too many instructions to keep up with memory.
// So the built-in sums and extremes of small integers work on whole words.
#ifndef JITPRIM_CORE_VECTOR_FOLD_CUH
#define JITPRIM_CORE_VECTOR_FOLD_CUH

#include "../core/located.cuh"
#include "../core/vectors.cuh"

namespace jitprim {

template <class T>
constexpr bool is_small_integer = is_same<T, i8> || is_same<T, u8> || is_same<T, i16> || is_same<T, u16>;

// `fold` takes the consecutive items that have a bit in `mask`, which is not 0.
template <class Input, class Op>
struct WordFold {
    static constexpr bool exists = false;
};

// Gives the best of the keys that make_key(word, byte, item) makes, one for each item. That item begins at that byte of
// that word. A key has its item in its top bits, so the keys compare as the items do.
template <Builtin kind, class T, class MakeKey, class Key = Choose<(T(-1) < 0), i32, u32>>
JITPRIM_DEVICE Key best_key(const VectorWords& vector, u32 mask, MakeKey make_key) {
    Key best = identity_of<kind, Key>();
#pragma unroll
    for (u32 byte = 0; byte < vector_bytes; byte += sizeof(T)) {
        if (const u32 item = byte / sizeof(T); (mask >> item & 1) != 0)
            best = apply_builtin<kind>(best, static_cast<Key>(make_key(vector.words[byte / 4], byte % 4, item)));
    }
    return best;
}

template <class T>
constexpr u32 bits_below_top = 32 - 8 * sizeof(T);

template <class T, Builtin kind>
struct WordFold<LocatingSource<Pointer<T>, T>, LocatingOperator<kind, T>> {
    static constexpr bool exists = is_small_integer<T>;

    static JITPRIM_DEVICE LocatedInTile<T> fold(const VectorWords& vector, u32 mask) {
        // A key's lowest byte holds the item's position, counted such that the first item wins a tie.
        constexpr u32 flipped = is_maximum<kind> ? 15 : 0;
        const auto best = best_key<kind, T>(vector, mask, [](u32 word, u32 byte, u32 item) {
            return pick_bytes(word, item ^ flipped, (sizeof(T) == 1 ? byte << 12 | 0x554 : byte * 0x1100 + 0x1054));
        });
        const u32 index = ((best & 15) ^ flipped) - count_trailing_zeros(mask);
        return {static_cast<T>(best >> bits_below_top<T>), count_ones(mask) * LocatedInTile<T>::count_unit + index};
    }
};

template <class T, class Value, Builtin kind>
struct WordFold<Source<Pointer<T>, Value>, BuiltinOperator<kind, Value>> {
    static constexpr bool sums_bytes = kind == Builtin::plus &&
                                       (is_small_integer<T> || is_same<T, bool>)&&sizeof(T) == 1 && !is_float<Value> &&
                                       !is_same<Value, bool>;
    static constexpr bool exists =
        sums_bytes || ((is_minimum<kind> || is_maximum<kind>)&&is_small_integer<T> && is_same<T, Value>);

    static JITPRIM_DEVICE Value fold(const VectorWords& vector, u32 mask) {
        if constexpr (sums_bytes) {
            Choose<is_same<T, i8>, i32, u32> sum = 0;
#pragma unroll
            for (u32 word = 0; word < 4; ++word) {
                const u32 ones = (mask >> 4 * word & 15) * 0x00204081 & 0x01010101; // spreads four bits over the bytes
                sum = add_byte_products(vector.words[word], ones, sum);
            }
            return static_cast<Value>(sum);
        } else {
            const auto shift_to_top = [](u32 word, u32 byte, u32 /*item*/) {
                return word << (bits_below_top<T> - 8 * byte);
            };
            return static_cast<T>(best_key<kind, T>(vector, mask, shift_to_top) >> bits_below_top<T>);
        }
    }
};

// Combines `count` items as a balanced tree by index.
template <u32 count, class Input, class Op>
JITPRIM_DEVICE typename Input::TileValue fold_as_tree(const Input& source, const typename Input::Item* items, Op& op) {
    if constexpr (count == 1)
        return source.map(items[0]);
    else
        return op(fold_as_tree<count / 2>(source, items, op), fold_as_tree<count / 2>(source, items + count / 2, op));
}

template <class Input>
constexpr u32 items_per_vector = vector_bytes / sizeof(typename Input::Item);

template <class Input, class Op>
JITPRIM_DEVICE typename Input::TileValue fold_vector(const Input& source, const VectorWords& vector, Op& op) {
    constexpr u32 count = items_per_vector<Input>;
    if constexpr (WordFold<Input, Op>::exists)
        return WordFold<Input, Op>::fold(vector, (1U << count) - 1);
    else
        return fold_as_tree<count>(source, from_bytes<Vector<typename Input::Item, count>>(vector).items, op);
}

// Appends the vector's items from `begin` up to `end` to `total`. There must be at least one.
template <class Input, class Op, class T = typename Input::TileValue>
JITPRIM_DEVICE T append_from_vector(T total, const Input& source, const VectorWords& vector, u32 begin, u32 end,
                                    Op& op) {
    const u32 mask = (1U << end) - (1U << begin);
    if constexpr (WordFold<Input, Op>::exists) {
        return op(total, WordFold<Input, Op>::fold(vector, mask));
    } else {
        const auto items = from_bytes<Vector<typename Input::Item, items_per_vector<Input>>>(vector);
#pragma unroll
        for (u32 item = 0; item < items_per_vector<Input>; ++item) {
            if ((mask >> item & 1) != 0)
                total = op(total, source.map(items.items[item]));
        }
        return total;
    }
}

} // namespace jitprim

#endif
