// The few type traits that the kernels need. Including the standard ones would take longer than a whole build.
#ifndef JITPRIM_CORE_TRAITS_CUH
#define JITPRIM_CORE_TRAITS_CUH

#include "../core/intrinsics.cuh"

namespace jitprim {

template <class Left, class Right>
constexpr bool is_same = false;
template <class T>
inline constexpr bool is_same<T, T> = true;

template <bool condition, class Then, class Else>
struct Choice {
    using Type = Then;
};
template <class Then, class Else>
struct Choice<false, Then, Else> {
    using Type = Else;
};
template <bool condition, class Then, class Else>
using Choose = typename Choice<condition, Then, Else>::Type;

// The narrowest unsigned integer that has so many bytes, up to 16.
template <u32 bytes>
using Unsigned = Choose<bytes <= 1, u8,
                        Choose<bytes <= 2, u16, Choose<bytes <= 4, u32, Choose<bytes <= 8, u64, unsigned __int128>>>>;

// Large values live in local memory, where unrolling and inlining only cost compile time.
constexpr u32 largest_in_registers = 64;

template <class T>
constexpr bool is_large = sizeof(T) > largest_in_registers;

// The unroll factor for a loop of `steps` that handles whole values of T.
template <class T, u32 steps>
constexpr u32 unroll_for = is_large<T> ? 1 : steps;

template <class To, class From>
JITPRIM_DEVICE To from_bytes(const From& from) {
    To to;
    copy_bytes(to, from);
    return to;
}

// Selects by value. A conditional on two struct variables selects an address, which forces both into local memory.
template <class T>
JITPRIM_DEVICE T pick(bool condition, T chosen, T otherwise) {
    if (condition)
        return chosen;
    return otherwise;
}

} // namespace jitprim

#endif
