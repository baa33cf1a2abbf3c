// Tells a tile of a radix sort pass how many keys of each digit the earlier tiles of its launch have.
#ifndef JITPRIM_KERNELS_DIGIT_LOOK_BACK_CUH
#define JITPRIM_KERNELS_DIGIT_LOOK_BACK_CUH

#include "../core/intrinsics.cuh"
#include "../kernels/radix_sort_launch.cuh"

namespace jitprim {

// One thread's view of two digits, whose counts share a word. A tile publishes first its own counts, and then the sums
// up to its end. A tag in the word's top byte says which. The tags change from launch to launch, so the words need
// clearing only once per sort.
class DigitLookBack {
public:
    // `tile` counts from the launch's first tile.
    JITPRIM_DEVICE DigitLookBack(const RadixSortLaunch& launch, u32 tile, u32 pair, u32 even_count, u32 odd_count)
        : words_(launch.progress + pair), counts_(u64{odd_count} << launch_item_bits | even_count), tile_(tile),
          own_tag_(static_cast<u8>(2 * launch.sweep + 1)), end_tag_(static_cast<u8>(2 * launch.sweep + 2)) {}

    JITPRIM_DEVICE void publish_counts() const {
        if (tile_ != 0)
            store_relaxed(word_of(tile_), u64{own_tag_} << tag_shift | counts_);
    }

    JITPRIM_DEVICE void find_counts_before(u32 (&before)[2]) const {
        const u64 sums = tile_ == 0 ? 0 : look_back();
        store_relaxed(word_of(tile_), u64{end_tag_} << tag_shift | (sums + counts_));
        before[0] = sums % (1U << launch_item_bits);
        before[1] = static_cast<u32>(sums >> launch_item_bits);
    }

private:
    static constexpr u32 tag_shift = 2 * launch_item_bits;
    // Tiles start so close together that a look-back passes several before it finds one that has its sums.
    static constexpr u32 words_in_flight = 4;

    JITPRIM_DEVICE u64* word_of(u32 tile) const { return words_ + tile * (radix / 2); }

    JITPRIM_DEVICE u64 look_back() const {
        u64 sums = 0;
#pragma unroll 1
        for (u32 nearest = tile_ - 1;;) {
            u64 words[words_in_flight];
#pragma unroll
            for (u32 back = 0; back < words_in_flight; ++back)
                words[back] = load_relaxed(word_of(nearest - smaller(back, nearest)));
#pragma unroll
            for (u32 back = 0; back < words_in_flight; ++back) {
                const auto tag = static_cast<u32>(words[back] >> tag_shift);
                if (tag != own_tag_ && tag != end_tag_) {
                    if (back == 0)
                        pause();
                    break;
                }
                sums += words[back];
                if (tag == end_tag_)
                    return sums % (u64{1} << tag_shift);
                --nearest;
            }
        }
    }

    u64* words_;
    u64 counts_;
    u32 tile_;
    u32 own_tag_;
    u32 end_tag_;
};

} // namespace jitprim

#endif
