// Marks the slots of a warp's tile at which a segment begins.
#ifndef JITPRIM_WARP_HEAD_FLAGS_CUH
#define JITPRIM_WARP_HEAD_FLAGS_CUH

#include "../core/vectors.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

// They are bytes, so that lanes set them without atomics.
template <u32 items_per_lane>
struct HeadFlags {
    using Run = Storage<items_per_lane, smaller(items_per_lane, vector_bytes)>;

    // The slot after the tile has a flag too, which nothing reads.
    alignas(Run) u8 flags[warp_lanes * items_per_lane + 1];

    JITPRIM_DEVICE Run& own() { return reinterpret_cast<Run*>(flags)[lane_index()]; }
    JITPRIM_DEVICE void clear() { store_item(&own(), Run{}); }

    // The flags of the lane's run.
    JITPRIM_DEVICE u32 bits() {
        const Run bytes = load_item(&own());
        u32 gathered = 0;
#pragma unroll
        for (u32 word = 0; word < words; word += 2) {
            // The multiplication gathers bits 0 and 4 of the four bytes in the top byte of the product.
            const u32 pair = bytes.words[word] + (word + 1 < words ? bytes.words[(word + 1) % words] << 4 : 0);
            gathered = pick_bytes(gathered, pair * 0x01020408U, 0x3210 | 7 << 2 * word);
        }
        return gathered;
    }

    // Turns each flag into `first` plus the number of flags from slot 1 up to it. `own_bits` is what bits() gave.
    JITPRIM_DEVICE void count_up(u32 first, u32 own_bits) {
        auto add = [](u32 left, u32 right) { return left + right; };
        const u32 own_count = count_ones(own_bits) + (lane_index() == 0 ? first - own_bits % 2 : 0);
        u32 before = warp_scan<5>(own_count, add, lane_index()) - count_ones(own_bits);
        Run bytes = load_item(&own());
#pragma unroll
        for (u32 word = 0; word < words; ++word) {
            const u32 sums = (bytes.words[word] + before) * 0x01010101U; // adds each byte to the higher ones
            bytes.words[word] = static_cast<typename Run::Word>(sums);
            before = sums >> 24;
        }
        store_item(&own(), bytes);
        sync_warp();
    }

private:
    static constexpr u32 words = sizeof(Run) / sizeof(typename Run::Word);
};

} // namespace jitprim

#endif
