// Shuffles of any trivially copyable type.
#ifndef JITPRIM_WARP_SHUFFLE_CUH
#define JITPRIM_WARP_SHUFFLE_CUH

#include "../core/traits.cuh"

namespace jitprim {

// Users include this file through <jitprim/warp_reduce.cuh>. Their NVRTC knows 128-bit integers only if they ask for
// them.
template <class T>
constexpr bool is_128_bit_word = false;
#if !defined(__CUDACC_RTC__) || defined(__CUDACC_RTC_INT128__)
template <>
inline constexpr bool is_128_bit_word<Unsigned<16>> = true;
#endif

template <u32 (*move_word)(u32, u32, u32), class T>
JITPRIM_DEVICE T shuffle_words(T value, u32 selector, u32 members) {
    constexpr u32 count = (sizeof(T) + 3) / 4;
    u32 words[count];
    words[count - 1] = 0;
    copy_bytes(words, value);
#pragma unroll(unroll_over_words <T, count>)
    for (u32 word = 0; word < count; ++word)
        words[word] = move_word(words[word], selector, members);
    // A copy into a 128-bit integer would pass through local memory.
    if constexpr (is_128_bit_word<T>)
        value = T{u64{words[3]} << 32 | words[2]} << 64 | (u64{words[1]} << 32 | words[0]);
    else
        copy_bytes(value, words);
    return value;
}

template <class T>
JITPRIM_DEVICE T shuffle(const T& value, u32 source_lane, u32 members = all_lanes) {
    return shuffle_words<shuffle_word>(value, source_lane, members);
}

template <class T>
JITPRIM_DEVICE T shuffle_up(const T& value, u32 distance, u32 members = all_lanes) {
    return shuffle_words<shuffle_word_up>(value, distance, members);
}

template <class T>
JITPRIM_DEVICE T shuffle_down(const T& value, u32 distance, u32 members = all_lanes) {
    return shuffle_words<shuffle_word_down>(value, distance, members);
}

template <class T>
JITPRIM_DEVICE T shuffle_xor(const T& value, u32 lane_bits, u32 members = all_lanes) {
    return shuffle_words<shuffle_word_xor>(value, lane_bits, members);
}

// The warp's number in its block. The shuffle tells the compiler that all lanes agree on it; otherwise every branch
// that depends on it counts as divergent, and each later shuffle gets a second, slow copy.
JITPRIM_DEVICE u32 warp_index() {
    return shuffle(thread_index() / warp_lanes, 0);
}

// The lanes from 0 up to and including `lane`, as a mask.
JITPRIM_DEVICE u32 lanes_through(u32 lane) {
    return all_lanes >> (warp_lanes - 1 - lane);
}

} // namespace jitprim

#endif
