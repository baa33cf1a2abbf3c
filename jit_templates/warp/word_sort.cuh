// Sorts and compares one unsigned word per lane. The whole warp calls each of these.
#ifndef JITPRIM_WARP_WORD_SORT_CUH
#define JITPRIM_WARP_WORD_SORT_CUH

#include "../warp/shuffle.cuh"

namespace jitprim {

template <class Word>
JITPRIM_DEVICE Word largest_word(Word word) {
    if constexpr (sizeof(Word) == sizeof(u32)) {
        return largest_in_warp(word);
    } else {
        using Half = Unsigned<sizeof(Word) / 2>;
        const auto own_high = static_cast<Half>(word >> 8 * sizeof(Half));
        const Half high = largest_word(own_high);
        return Word{high} << 8 * sizeof(Half) | largest_word(own_high == high ? static_cast<Half>(word) : 0);
    }
}

// The last steps of a bitonic sort. It sorts each group of `lanes` whose words rise and then fall, or the reverse.
template <u32 lanes = warp_lanes, class Word>
JITPRIM_DEVICE Word sort_bitonic(Word word, bool descends) {
#pragma unroll
    for (u32 distance = lanes / 2; distance != 0; distance /= 2) {
        const Word other = shuffle_xor(word, distance);
        const bool keeps_larger = ((lane_index() & distance) == 0) == descends;
        word = (word > other) == keeps_larger ? word : other;
    }
    return word;
}

template <u32 lanes = warp_lanes, class Word>
JITPRIM_DEVICE Word sort_words(Word word, bool descends) {
    if constexpr (lanes > 2)
        word = sort_words<lanes / 2>(word, (lane_index() & lanes / 2) == 0);
    return sort_bitonic<lanes>(word, descends);
}

} // namespace jitprim

#endif
