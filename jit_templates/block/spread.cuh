// Copies the value at each head of a block's tile to the positions after it, up to the next head.
#ifndef JITPRIM_BLOCK_SPREAD_CUH
#define JITPRIM_BLOCK_SPREAD_CUH

#include "../block/head_marks.cuh"
#include "../warp/shuffle.cuh"

namespace jitprim {

// In shared memory. All threads call `clear`, synchronise, `set` the heads, synchronise again, and call `spread`.
template <class T, u32 run_length, u32 warps>
struct Spread {
    alignas(cache_line_bytes) T slots[run_length * warps * warp_lanes];

    JITPRIM_DEVICE void clear() { heads.clear_run(thread_index()); }

    JITPRIM_DEVICE void set(u32 position, const T& value) {
        heads.mark(position);
        slots[position] = value;
    }

    // Each thread writes its own run. Positions before the first head get garbage.
    JITPRIM_DEVICE void spread() {
        const u32 warp = warp_index();
        const u32 own_heads = heads.of_run(thread_index());
        T* const own = slots + thread_index() * run_length;
        auto run = load_aligned<run_length>(own);
        const T last = own[31 - count_leading_zeros(own_heads | 1)];
        const u32 lanes_with_heads = ballot(own_heads != 0);
        if (lane_index() == 31 - count_leading_zeros(lanes_with_heads | 1)) {
            warp_lasts[warp] = last;
            warp_has_heads[warp] = lanes_with_heads;
        }
        const u32 earlier_lanes = lanes_with_heads & lanes_through(lane_index()) >> 1;
        T value = shuffle(last, 31 - count_leading_zeros(earlier_lanes | 1));
        sync_block();

        const u32 earlier_warps = ballot(lane_index() < warp && warp_has_heads[lane_index() % warps] != 0);
        if (earlier_lanes == 0)
            value = warp_lasts[31 - count_leading_zeros(earlier_warps | 1)];
        if constexpr (sizeof(T) == sizeof(u16) && run_length % 2 == 0) {
            spread_in_pairs(run, own_heads, value);
        } else {
#pragma unroll
            for (u32 position = 0; position < run_length; ++position)
                run.items[position] = value = pick((own_heads >> position & 1) != 0, run.items[position], value);
        }
        store_aligned(own, run);
    }

private:
    // Values of two bytes stay packed, two to a word, which halves the instructions. A value at a head stays, and any
    // other copies the value before it. The word's two head bits choose the byte permutation that does this, from the
    // word itself and the finished word before it.
    static JITPRIM_DEVICE void spread_in_pairs(Vector<T, run_length>& run, u32 own_heads, const T& first_value) {
        constexpr u64 choices = 0x7654'7632'5454'3232;
        auto words = from_bytes<Vector<u32, run_length / 2>>(run);
        u32 word = u32{from_bytes<u16>(first_value)} << 16;
#pragma unroll
        for (u32 pair = 0; pair < run_length / 2; ++pair) {
            const auto choice = static_cast<u32>(choices >> (own_heads >> 2 * pair & 3) * 16);
            words.items[pair] = word = pick_bytes(word, words.items[pair], choice);
        }
        copy_bytes(run, words);
    }

    HeadMarks<run_length, warps * warp_lanes> heads;
    T warp_lasts[warps];
    u32 warp_has_heads[warps];
};

} // namespace jitprim

#endif
