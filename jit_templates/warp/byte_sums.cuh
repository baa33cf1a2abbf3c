// The sums of the segments in a tile of bytes. Integers can be subtracted, so each sum is the difference of two running
// sums, and the tile needs no segmented scan.
#ifndef JITPRIM_WARP_BYTE_SUMS_CUH
#define JITPRIM_WARP_BYTE_SUMS_CUH

#include "../core/vector_fold.cuh"
#include "../warp/scan.cuh"
#include "../warp/tile_slots.cuh"

namespace jitprim {

// In shared memory, one per warp. It has the members of PackedTotals.
template <class Input>
struct ByteSums {
    using Item = typename Input::Item;
    using Sum = Choose<is_same<Item, i8>, i32, u32>;
    static constexpr u32 width = vector_bytes;
    static constexpr u32 vectors_per_lane = 5; // An odd number avoids bank conflicts.

    WarpTile<Item, vectors_per_lane * width, false> items;

    // Slots with no item add whatever they hold, which cancels out in every difference.
    template <class Flags, class Op>
    JITPRIM_DEVICE void scan(const Input& /*source*/, const Slots& /*slots*/, Flags& /*starts*/, Op& /*op*/) {
        const auto own = load_aligned<run_words>(words() + lane_index() * run_words);
        Vector<Sum, run_words> sums;
        Sum total = 0;
#pragma unroll
        for (u32 word = 0; word < run_words; ++word) {
            sums.items[word] = total;
            total = add_byte_products(own.items[word], all_bytes, total);
        }
        auto add = [](Sum left, Sum right) { return left + right; };
        const Sum through = warp_scan<5>(total, add, lane_index());
#pragma unroll
        for (u32 word = 0; word < run_words; ++word)
            sums.items[word] += through - total;
        store_aligned(before_word + lane_index() * run_words, sums);
        if (lane_index() == warp_lanes - 1)
            before_word[run_words * warp_lanes] = through;
        sync_warp();
    }

    template <class Op>
    JITPRIM_DEVICE typename Input::Value total_of(const Input& /*source*/, u32 begin, u32 end, Op& /*op*/) {
        return static_cast<typename Input::Value>(sum_before(end) - sum_before(begin));
    }

private:
    static constexpr u32 run_words = vectors_per_lane * vector_bytes / 4;
    static constexpr u32 all_bytes = 0x01010101;

    JITPRIM_DEVICE const u32* words() const {
        return reinterpret_cast<const u32*>(this);
    }

    // For the slot after the tile, this reads a word of `before_word` and takes none of its bytes.
    JITPRIM_DEVICE Sum sum_before(u32 slot) const {
        return add_byte_products(words()[slot / 4], all_bytes & ~(~0U << slot * 8 % 32), before_word[slot / 4]);
    }

    alignas(vector_bytes) Sum before_word[run_words * warp_lanes + 1];
};

} // namespace jitprim

#endif
