// Tells a tile of a radix sort pass where its keys of each digit go.
#ifndef JITPRIM_KERNELS_DIGIT_LOOK_BACK_CUH
#define JITPRIM_KERNELS_DIGIT_LOOK_BACK_CUH

#include "../core/intrinsics.cuh"
#include "../kernels/radix_sort_launch.cuh"

namespace jitprim {

// One thread's view of one digit. A tile publishes first its own count, and then where its keys end. The top bits of a
// word say which, and rise from launch to launch, so the words need clearing only once a sort.
class DigitLookBack {
public:
    JITPRIM_DEVICE DigitLookBack(const RadixSortLaunch& launch, u32 tile, u32 digit)
        : launch_(launch), tile_(tile - launch.first_tile), digit_(digit) {}

    JITPRIM_DEVICE void publish_count(u32 count) const {
        if (tile_ != 0)
            store_relaxed(word_of(tile_), u64{count_tag()} << tag_shift | count);
    }

    JITPRIM_DEVICE u64 find_start(u32 count) const {
        u64* const launch_start = launch_.passes[launch_.pass].digit_starts + digit_;
        const u64 start = tile_ == 0 ? *launch_start : look_back();
        // A pass may go on in another launch. The first tile has read this word, since all ends follow from it.
        if (tile_ + 1 == launch_.tiles)
            *launch_start = start + count;
        store_relaxed(word_of(tile_), u64{count_tag() + 1} << tag_shift | (start + count));
        return start;
    }

private:
    static constexpr u32 tag_shift = 40;
    // Tiles start so close together that several lie before the first one that has its end.
    static constexpr u32 words_in_flight = 3;

    JITPRIM_DEVICE u32 count_tag() const { return 2 * launch_.sweep + 1; }
    JITPRIM_DEVICE u64* word_of(u32 tile) const { return launch_.progress + u64{tile} * radix + digit_; }

    JITPRIM_DEVICE u64 look_back() const {
        u64 sum = 0;
#pragma unroll 1
        for (u32 nearest = tile_ - 1;;) {
            u64 words[words_in_flight];
#pragma unroll
            for (u32 back = 0; back < words_in_flight; ++back)
                words[back] = load_relaxed(word_of(nearest - smaller(back, nearest)));
#pragma unroll
            for (u32 back = 0; back < words_in_flight; ++back) {
                const auto tag = static_cast<u32>(words[back] >> tag_shift);
                if (tag < count_tag()) {
                    if (back == 0)
                        pause();
                    break;
                }
                sum += words[back];
                if (tag != count_tag())
                    return sum & ((u64{1} << tag_shift) - 1);
                --nearest;
            }
        }
    }

    const RadixSortLaunch& launch_;
    u32 tile_;
    u32 digit_;
};

} // namespace jitprim

#endif
