// Where segments begin in a block's tile. Any thread marks any position, and each then reads the marks of its own run.
#ifndef JITPRIM_BLOCK_HEAD_MARKS_CUH
#define JITPRIM_BLOCK_HEAD_MARKS_CUH

#include "../core/vectors.cuh"

namespace jitprim {

// In shared memory. Each mark is a whole byte, since bits of one word would need atomics, which run one at a time.
template <u32 run_length, u32 runs>
class HeadMarks {
public:
    JITPRIM_DEVICE void clear_run(u32 run) { store_aligned(words_ + run * run_words, Vector<u32, run_words>{}); }

    JITPRIM_DEVICE void mark(u32 position) {
        reinterpret_cast<u8*>(words_)[position + position / run_length * (run_words * 4 - run_length)] = 1;
    }

    // A bit for each position of the run.
    JITPRIM_DEVICE u32 of_run(u32 run) const {
        const Vector<u32, run_words> words = load_aligned<run_words>(words_ + run * run_words);
        u32 bits = 0;
#pragma unroll
        for (u32 word = 0; word < run_words; ++word)
            // The multiplication gathers the four marks in the top bits of the product.
            bits |= words.items[word] * 0x10204080 >> 28 << 4 * word;
        return bits;
    }

private:
    static_assert(run_length < 32);
    static constexpr u32 run_words = (run_length + 3) / 4;

    alignas(vector_bytes) u32 words_[run_words * runs];
};

// A bit for each position of a run that lies from `begin` up to `end` in the tile.
template <u32 run_length>
JITPRIM_DEVICE u32 run_positions(u32 run, u32 begin, u32 end) {
    const auto bit_of = [&](u32 position) {
        return 1U << smaller(larger(position, run * run_length) - run * run_length, run_length);
    };
    return bit_of(end) - bit_of(begin);
}

} // namespace jitprim

#endif
