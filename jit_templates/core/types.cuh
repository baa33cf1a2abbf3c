// The value types that C++ lacks, and the conversions between all value types.
#ifndef JITPRIM_CORE_TYPES_CUH
#define JITPRIM_CORE_TYPES_CUH

#include "../core/traits.cuh"

namespace jitprim {

struct Half {
    u16 bits;
};

struct BFloat16 {
    u16 bits;
};

// A caller's struct. Held as words where its alignment allows, so that it stays in few registers.
template <u32 size, u32 alignment, bool is_copied_in_loop = (size > largest_unrolled && alignment < 4)>
struct alignas(alignment) Storage {
    using Word = Choose<(alignment >= 4), u32, Choose<alignment == 2, u16, u8>>;
    Word words[(size + sizeof(Word) - 1) / sizeof(Word)];
};

// A large struct with a small alignment is copied by a loop. Otherwise the compiler would track each of its bytes
// through the kernel, which takes minutes.
template <u32 size, u32 alignment>
struct alignas(alignment) Storage<size, alignment, true> {
    u8 bytes[size];

    Storage() = default;
    JITPRIM_DEVICE Storage(const Storage& other) { *this = other; }
    JITPRIM_DEVICE Storage& operator=(const Storage& other) {
#pragma unroll 1
        for (u32 byte = 0; byte < size; ++byte)
            bytes[byte] = other.bytes[byte];
        return *this;
    }
};

// Bytes among a kernel's parameters. The host lays every argument out as whole 8-byte words, at least one.
template <u32 size>
struct Argument {
    u64 words[size == 0 ? 1 : (size + 7) / 8];
};

template <class T, u32 count>
struct alignas(larger<u64>(alignof(T), sizeof(T) * count % vector_bytes == 0 ? vector_bytes : 1)) Vector {
    T items[count];
};

template <class T>
constexpr bool is_storage = false;
template <u32 size, u32 alignment>
inline constexpr bool is_storage<Storage<size, alignment>> = true;

template <class T>
constexpr bool is_short_float = is_same<T, Half> || is_same<T, BFloat16>;

template <class T>
constexpr bool is_float = is_short_float<T> || is_same<T, float> || is_same<T, double>;

// The type to compute in. A float has more than twice the precision of a 16-bit float, so rounding twice still gives
// the correctly rounded result.
template <class T>
using Arithmetic = Choose<is_short_float<T>, float, T>;

// Holds every signed and every unsigned integer, so that the two can be compared by value.
struct AnyInteger {
    i64 sign; // -1 or 0
    u64 bits;

    AnyInteger() = default;

    template <class Integer>
    explicit JITPRIM_DEVICE AnyInteger(Integer value) : sign(value < 0 ? -1 : 0), bits(static_cast<u64>(value)) {}

    JITPRIM_DEVICE bool operator<(const AnyInteger& other) const {
        return sign != other.sign ? sign < other.sign : bits < other.bits;
    }
    JITPRIM_DEVICE bool operator<=(const AnyInteger& other) const { return !(other < *this); }
};

// Rounds to float such that a second rounding, to fewer bits, gives what rounding once would: an inexact result is
// moved to the neighbour whose last bit is set.
template <class From>
JITPRIM_DEVICE float to_float_rounding_to_odd(From value) {
    if constexpr (sizeof(From) <= 2 || is_same<From, float>) {
        return static_cast<float>(value);
    } else {
        if constexpr (is_same<From, i64> || is_same<From, u64>) {
            // The same step, into the 53 bits of a double.
            const From high = value >> 53;
            if (high != 0 && (is_same<From, u64> || high + 1 != 0) && (value & 0x7ff) != 0)
                value = (value & ~From{0x7ff}) | 0x800;
        }
        const auto exact = static_cast<double>(value);
        const auto nearest = static_cast<float>(exact);
        u32 bits = from_bytes<u32>(nearest);
        if ((nearest < exact || nearest > exact) && (bits & 1) == 0)
            bits += (nearest < exact) == (exact > 0) ? 1 : -1;
        return from_bytes<float>(bits);
    }
}

// Converts primitive types as C++ does. Between structs, it copies the bytes.
template <class To, class From>
JITPRIM_DEVICE To convert(const From& value) {
    if constexpr (is_same<To, From>) {
        return value;
    } else if constexpr (is_storage<To> || is_storage<From>) {
        static_assert(is_storage<To> && is_storage<From> && sizeof(To) == sizeof(From),
                      "a struct converts only to a struct of its size");
        return from_bytes<To>(value);
    } else if constexpr (is_same<From, Half>) {
        return convert<To>(half_bits_to_float(value.bits));
    } else if constexpr (is_same<From, BFloat16>) {
        return convert<To>(bfloat16_bits_to_float(value.bits));
    } else if constexpr (is_same<To, Half>) {
        return {float_to_half_bits(to_float_rounding_to_odd(value))};
    } else if constexpr (is_same<To, BFloat16>) {
        return {float_to_bfloat16_bits(to_float_rounding_to_odd(value))};
    } else {
        return static_cast<To>(value);
    }
}

} // namespace jitprim

#endif
