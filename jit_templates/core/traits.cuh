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

// The narrowest unsigned integer that has at least `bytes` bytes, up to 16.
template <u32 bytes>
using Unsigned = Choose<bytes <= 1, u8,
                        Choose<bytes <= 2, u16, Choose<bytes <= 4, u32, Choose<bytes <= 8, u64, unsigned __int128>>>>;

// A loop that handles large values stays rolled: one step of it is long enough, and unrolling costs compile time.
constexpr u32 largest_unrolled = 64;

template <class T>
constexpr bool is_large = sizeof(T) > largest_unrolled;

// The unroll factor for a loop of `steps` that handles whole values of T.
template <class T, u32 steps>
constexpr u32 unroll_for = is_large<T> ? 1 : steps;

// A thread's registers can hold three values of 256 bytes, if they are kept as words. Every loop over the words of such
// a value must be unrolled. Larger values, and large ones that are not aligned to words, live in local memory.
template <class T>
constexpr bool lives_in_memory = sizeof(T) > 256 || (is_large<T> && alignof(T) < 4);

template <class T, u32 words>
constexpr u32 unroll_over_words = lives_in_memory<T> ? 1 : words;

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
