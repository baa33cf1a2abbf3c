// A block's list of candidates in shared memory, which it narrows down to the best and sorts. All threads of the block
// call each function.
#ifndef JITPRIM_BLOCK_BEST_WORDS_CUH
#define JITPRIM_BLOCK_BEST_WORDS_CUH

#include "../core/vectors.cuh"
#include "../warp/scan.cuh"
#include "../warp/word_sort.cuh"

namespace jitprim {

template <class Word, u32 warps>
class BestWords {
public:
    static constexpr u32 bins = 256;
    static_assert(warps * warp_lanes >= bins, "each bin needs a thread");

    struct Shared {
        alignas(vector_bytes) u32 histograms[2][bins]; // Passes alternate between the two, which saves a barrier.
        Word lows[warps];
        Word highs[warps];
        u32 count;
    };

    Shared& shared;
    Word* words; // No two words are equal.

    // Drops the worst of `count` words until between `least` and `most` are left, and sets the shared count to that.
    // Returns a threshold: the words that are left are at or above it, and the dropped ones are below.
    JITPRIM_DEVICE Word narrow(u32 count, u32 least, u32 most) const {
        const Word cut = find_cut(count, least, most);
        if (thread_index() == 0)
            shared.count = 0;
        // The words that stay move to the front, to slots that the block has already read.
        constexpr u32 at_once = 4;
#pragma unroll 1
        for (u32 first = thread_index(); first - thread_index() < count; first += at_once * threads) {
            Word held[at_once];
#pragma unroll
            for (u32 one = 0; one < at_once; ++one)
                held[one] = first + one * threads < count ? words[first + one * threads] : 0;
            sync_block();
#pragma unroll
            for (u32 one = 0; one < at_once; ++one) {
                if (held[one] >= cut)
                    words[atomic_add(&shared.count, 1U)] = held[one];
            }
        }
        sync_block();
        return cut;
    }

    // A bitonic sort, best first. It fills the list up to a power of two with zeros.
    JITPRIM_DEVICE void sort(u32 count) const {
        const u32 size = 1U << (32 - count_leading_zeros(larger(count, warp_lanes) - 1));
        // Steps within 32 words stay in registers.
#pragma unroll 1
        for (u32 slot = thread_index(); slot < size; slot += threads)
            words[slot] = sort_words(slot < count ? words[slot] : 0, (slot & warp_lanes) == 0);
        sync_block();
#pragma unroll 1
        for (u32 run = 2 * warp_lanes; run <= size; run *= 2) {
#pragma unroll 1
            for (u32 distance = run / 2; distance >= warp_lanes; distance /= 2) {
#pragma unroll 1
                for (u32 pair = thread_index(); pair < size / 2; pair += threads) {
                    const u32 slot = pair + (pair & (0 - distance));
                    const Word first = words[slot];
                    const Word second = words[slot + distance];
                    const bool swaps = (second > first) == ((slot & run) == 0);
                    words[slot] = swaps ? second : first;
                    words[slot + distance] = swaps ? first : second;
                }
                sync_block();
            }
#pragma unroll 1
            for (u32 slot = thread_index(); slot < size; slot += threads)
                words[slot] = sort_bitonic(words[slot], (slot & run) == 0);
            sync_block();
        }
    }

private:
    static constexpr u32 threads = warps * warp_lanes;

    // Finds the threshold with histograms. Each pass spreads the bins over the actual range of the undecided words, so
    // words of equal rank are told apart by their indices at no further cost.
    JITPRIM_DEVICE Word find_cut(u32 count, u32 least, u32 most) const {
        Word low = 0;
        Word high = ~Word{0};
        u32 above = 0; // the number of words above the undecided range
#pragma unroll 1
        for (u32 pass = 0, reaching = count; reaching > most; ++pass) {
            u32* const histogram = shared.histograms[pass % 2];
            if (thread_index() < bins)
                histogram[thread_index()] = 0;
            shrink_range(count, low, high);
            const u32 shift = larger(width_of(high - low), 8U) - 8;
#pragma unroll 2
            for (u32 slot = thread_index(); slot < count; slot += threads) {
                if (const Word word = words[slot]; word >= low && word <= high)
                    atomic_add(histogram + static_cast<u32>((high - word) >> shift), 1U);
            }
            sync_block();
            high -= Word{find_bin(histogram, least, above, reaching)} << shift;
            low = high - smaller<Word>(high - low, (Word{1} << shift) - 1);
        }
        return low;
    }

    JITPRIM_DEVICE void shrink_range(u32 count, Word& low, Word& high) const {
        Word own_low = ~Word{0};
        Word own_high = 0;
#pragma unroll 2
        for (u32 slot = thread_index(); slot < count; slot += threads) {
            if (const Word word = words[slot]; word >= low && word <= high) {
                own_low = smaller(own_low, word);
                own_high = larger(own_high, word);
            }
        }
        own_low = ~largest_word<Word>(~own_low);
        own_high = largest_word(own_high);
        if (lane_index() == 0) {
            shared.lows[thread_index() / warp_lanes] = own_low;
            shared.highs[thread_index() / warp_lanes] = own_high;
        }
        sync_block();
        low = ~largest_word<Word>(~shared.lows[lane_index() % warps]);
        high = largest_word(shared.highs[lane_index() % warps]);
    }

    // Returns the bin that holds the `wanted`-th best word. Every warp finds it for itself, with eight bins per lane.
    static JITPRIM_DEVICE u32 find_bin(const u32* histogram, u32 wanted, u32& above, u32& reaching) {
        constexpr u32 own_bins = bins / warp_lanes;
        const Vector<u32, own_bins> sizes = load_aligned<own_bins>(histogram + lane_index() * own_bins);
        u32 total = 0;
#pragma unroll
        for (u32 one = 0; one < own_bins; ++one)
            total += sizes.items[one];
        auto add = [](u32 left, u32 right) { return left + right; };
        u32 before = above + warp_scan<5>(total, add, lane_index()) - total;
        // The wanted bin is the last one that has fewer than `wanted` words before it. Each lane finds its own last
        // such bin. `bin`, `above` and `reaching` never decrease from one bin to the next. So the warp's maximum of
        // each belongs to the wanted bin.
        u32 bin = 0;
        above = reaching = 0;
#pragma unroll
        for (u32 one = 0; one < own_bins; ++one) {
            if (before < wanted) {
                bin = lane_index() * own_bins + one;
                above = before;
                reaching = before + sizes.items[one];
            }
            before += sizes.items[one];
        }
        above = largest_in_warp(above);
        reaching = largest_in_warp(reaching);
        return largest_in_warp(bin);
    }

    // The number of bits up to the highest that is set.
    template <class Part>
    static JITPRIM_DEVICE u32 width_of(Part word) {
        if constexpr (sizeof(Part) == sizeof(u32)) {
            return 32 - count_leading_zeros(word);
        } else {
            using Half = Unsigned<sizeof(Part) / 2>;
            const auto high = static_cast<Half>(word >> 8 * sizeof(Half));
            return width_of(high != 0 ? high : static_cast<Half>(word)) + (high != 0 ? 8 * sizeof(Half) : 0);
        }
    }
};

} // namespace jitprim

#endif
