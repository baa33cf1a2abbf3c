// Folds a value into a total that other threads fold into too. The operator is a built-in sum, minimum, maximum or
// bitwise one, and the type has 32 or 64 bits.
#ifndef JITPRIM_CORE_ATOMIC_FOLD_CUH
#define JITPRIM_CORE_ATOMIC_FOLD_CUH

#include "../core/operators.cuh"

namespace jitprim {

template <class Op>
struct AtomicFold;

template <Builtin kind, class T>
struct AtomicFold<BuiltinOperator<kind, T>> {
    using Total = T;

    // Shared memory has no atomic addition of floats, so threads that add to the same address retry in a loop.
    static constexpr bool retries_in_shared = kind == Builtin::plus && is_float<T>;

    static JITPRIM_DEVICE T identity() { return identity_of<kind, T>(); }
    static JITPRIM_DEVICE bool is_identity(T value) { return from_bytes<Bits>(value) == from_bytes<Bits>(identity()); }

    static JITPRIM_DEVICE void into_global(T* total, T value) {
        if constexpr (!is_extreme && !is_float<T>)
            fold_bits(reinterpret_cast<Bits*>(total), static_cast<Bits>(value));
        else if constexpr (!is_extreme)
            atomic_add(total, value);
        else if constexpr (is_float<T>)
            fold_float_extreme(total, value);
        else if constexpr (is_minimum<kind>)
            atomic_min(total, value);
        else
            atomic_max(total, value);
    }

    // Shared memory has atomic instructions only for 32 bits.
    static JITPRIM_DEVICE void into_shared(T* total, T value) {
        if constexpr (sizeof(T) == 8 && !is_extreme && !is_float<T>) {
            u32* const halves = reinterpret_cast<u32*>(total);
            const auto low = static_cast<u32>(value);
            auto high = static_cast<u32>(static_cast<u64>(value) >> 32);
            if constexpr (kind == Builtin::plus)
                high += atomic_add(halves, low) + low < low;
            else
                fold_bits(halves, low);
            if (kind == Builtin::bit_and || high != 0)
                fold_bits(halves + 1, high);
        } else if constexpr (sizeof(T) == 8 && is_extreme) {
            // The total only ever gets better, so most values need no atomic.
            const T seen = *static_cast<const volatile T*>(total);
            if (!(is_minimum<kind> ? seen < value : seen > value))
                into_global(total, value);
        } else {
            into_global(total, value);
        }
    }

private:
    using Bits = Unsigned<sizeof(T)>;
    using Signed = Choose<sizeof(T) == 8, i64, i32>;
    static constexpr bool is_extreme = is_minimum<kind> || is_maximum<kind>;

    template <class Word>
    static JITPRIM_DEVICE void fold_bits(Word* total, Word word) {
        if constexpr (kind == Builtin::plus)
            atomic_add(total, word);
        else if constexpr (kind == Builtin::bit_and)
            atomic_and(total, word);
        else if constexpr (kind == Builtin::bit_or)
            atomic_or(total, word);
        else
            atomic_xor(total, word);
    }

    // The bits of positive floats are ordered like signed integers. Those of negative floats are ordered like unsigned
    // integers, in reverse. A NaN is replaced by the bits that win against all others.
    static JITPRIM_DEVICE void fold_float_extreme(T* total, T value) {
        const Bits bits = value != value ? ~Bits{0} >> is_maximum<kind> : from_bytes<Bits>(value);
        const auto number = static_cast<Signed>(bits);
        if (number >= 0 && is_maximum<kind>)
            atomic_max(reinterpret_cast<Signed*>(total), number);
        else if (number >= 0)
            atomic_min(reinterpret_cast<Signed*>(total), number);
        else if (is_maximum<kind>)
            atomic_min(reinterpret_cast<Bits*>(total), bits);
        else
            atomic_max(reinterpret_cast<Bits*>(total), bits);
    }
};

} // namespace jitprim

#endif
