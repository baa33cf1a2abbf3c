// A value that one block publishes and others poll for, in memory that starts as zeros.
#ifndef JITPRIM_GRID_PUBLISHED_CUH
#define JITPRIM_GRID_PUBLISHED_CUH

#include "../core/traits.cuh"
#include "../grid/look_back_layout.cuh"

namespace jitprim {

// Each 32 bits of the value share a word with a flag, so that publishing a value of any size needs no fence. The words
// of one value lie `stride` apart.
template <class T>
struct Published {
    static constexpr u32 words = words_per_node(sizeof(T));

    template <u32 stride = 1>
    static JITPRIM_DEVICE void publish(u64* node, const T& value) {
        u32 pieces[words];
        pieces[words - 1] = 0;
        copy_bytes(pieces, value);
#pragma unroll(unroll_over_words <T, words>)
        for (u32 word = 0; word < words; ++word)
            store_relaxed(node + word * stride, flag | pieces[word]);
    }

    // Returns whether the whole value has arrived.
    template <u32 stride = 1>
    JITPRIM_DEVICE bool try_read(const u64* node) {
        u64 flags = flag;
#pragma unroll(unroll_over_words <T, words>)
        for (u32 word = 0; word < words; ++word) {
            const u64 flagged = load_relaxed(node + word * stride);
            flags &= flagged;
            pieces_read[word] = static_cast<u32>(flagged);
        }
        return flags != 0;
    }

    JITPRIM_DEVICE T value() const {
        return from_bytes<T>(pieces_read);
    }

private:
    static constexpr u64 flag = u64{1} << 32;

    u32 pieces_read[words];
};

} // namespace jitprim

#endif
