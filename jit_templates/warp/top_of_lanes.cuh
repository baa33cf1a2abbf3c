// Finds the best items of short segments in shared memory, eight at a time, with a lane or a few for each segment.
//
// The best eight items lie in the eight quads with the best maxima. So sorting networks first see one word for each
// quad, and then only the items of eight quads. For each further eight results, the networks see all items that are
// left.
#ifndef JITPRIM_WARP_TOP_OF_LANES_CUH
#define JITPRIM_WARP_TOP_OF_LANES_CUH

#include "../core/quads.cuh"
#include "../core/ranks.cuh"
#include "../kernels/top_k_launch.cuh"
#include "../warp/shuffle.cuh"

namespace jitprim {

template <class Ranking, bool has_quick_doubles>
class TopOfLanes {
    using Key = typename Ranking::Key;
    // A candidate is one word, of the narrowest type that fits. Its high bits are the rank, and its low 13 bits are the
    // complement of the index.
    static constexpr u32 index_bits = 13;
    static constexpr u32 index_mask = (1U << index_bits) - 1;
    using Word = Choose<sizeof(Key) <= 2, u32, Unsigned<2 * sizeof(Key)>>;
    // The integer units limit the networks' speed. A word of 45 bits is also an exact double, and doubles have
    // arithmetic units of their own.
    static constexpr bool uses_doubles = has_quick_doubles && sizeof(Word) == sizeof(double);

public:
    using Indices = Vector<u32, network_words>;

    // The segment is the `length` slots of `room` from `first` on. The rest of its quads is overwritten. Its `lanes`
    // neighbouring lanes take every `lanes`th quad each.
    JITPRIM_DEVICE TopOfLanes(Key* room, u32 first, u32 length, u32 lanes)
        : quads_(room + first / quad_items * quad_items), begin_(first % quad_items), length_(length), lanes_(lanes),
          piece_(lane_index() & (lanes - 1)),
          own_quads_(length == 0
                         ? 0
                         : ((begin_ + length + 3) / quad_items + lanes - 1 - piece_) >> count_trailing_zeros(lanes)) {}

    // The whole warp calls this. It gives the indices of the next eight items, best first, after `done` that it has
    // given before. Those past the segment's length are garbage.
    JITPRIM_DEVICE Indices find_next(u32 done) {
        const u32 most_quads = largest_in_warp(own_quads_);
        Word best[network_words]{};
        if (most_quads == 1 && lanes_ == 1) {
            make_words(0, best);
            sort_quad(best);
            return indices_of(best);
        }
        const bool prunes = done == 0 && most_quads > network_words;
        u64 chosen = prunes ? best_quads(most_quads) : 0;
        // The lanes of a segment end by trading their best.
        const u32 batches = ((prunes ? network_words : most_quads) + 1) / 2;
#pragma unroll 1
        for (u32 step = 0; step < batches + count_trailing_zeros(lanes_); ++step, chosen >>= 16) {
            Word fresh[network_words];
            if (step < batches) {
                make_words(prunes ? static_cast<u8>(chosen) : 2 * step, fresh);
                make_words(prunes ? static_cast<u8>(chosen >> 8) : 2 * step + 1, fresh + quad_items);
                if (done != 0) {
#pragma unroll
                    for (u32 place = 0; place < network_words; ++place)
                        fresh[place] = fresh[place] < last_given_ ? fresh[place] : 0;
                }
                sort(fresh);
            } else {
#pragma unroll
                for (u32 place = 0; place < network_words; ++place)
                    fresh[place] = shuffle_xor(best[place], 1U << (step - batches));
            }
            keep_best(best, fresh, step != 0);
        }
        last_given_ = best[network_words - 1];
        return indices_of(best);
    }

private:
    static JITPRIM_DEVICE Indices indices_of(const Word (&words)[network_words]) {
        Indices indices;
#pragma unroll
        for (u32 place = 0; place < network_words; ++place)
            indices.items[place] = index_of(words[place]);
        return indices;
    }

    static JITPRIM_DEVICE Word make(typename Ranking::Rank rank, u32 index) {
        const Word high = sizeof(Key) <= 2 ? rank & ~index_mask : Word{rank} << index_bits;
        return high + (~index & index_mask);
    }

    static JITPRIM_DEVICE u32 index_of(Word word) {
        return ~static_cast<u32>(word) & index_mask;
    }

    JITPRIM_DEVICE u32 slot_of(u32 own_quad) const {
        return (own_quad * lanes_ + piece_) * quad_items;
    }

    // A lane that has fewer quads reads the segment's first in their place.
    JITPRIM_DEVICE Vector<Key, quad_items> load(u32 own_quad) const {
        return load_aligned<quad_items>(quads_ + (own_quad < own_quads_ ? slot_of(own_quad) : 0));
    }

    // A slot outside the segment gets the worst rank, and its index is above those of all items.
    JITPRIM_DEVICE void make_words(u32 own_quad, Word* words) const {
        const Vector<Key, quad_items> quad = load(own_quad);
#pragma unroll
        for (u32 item = 0; item < quad_items; ++item) {
            const u32 index = slot_of(own_quad) + item - begin_;
            const auto rank = Ranking::of(quad.items[item]);
            words[item] = make(index < length_ ? rank : 0, index);
        }
    }

    // Returns the numbers of the lane's eight best quads, a byte each. If the lane has fewer quads, the missing ones
    // rank last.
    JITPRIM_DEVICE u64 best_quads(u32 most_quads) const {
        // Pad the first and last quad with copies of the segment's first and last item, so that their maxima are right.
        if (const u32 end = begin_ + length_; piece_ == 0 && length_ != 0) {
#pragma unroll 1
            for (u32 slot = 0; slot < begin_; ++slot)
                quads_[slot] = quads_[begin_];
#pragma unroll 1
            for (u32 slot = end; slot % quad_items != 0; ++slot)
                quads_[slot] = quads_[end - 1];
        }
        sync_warp();
        Word best[network_words]{};
#pragma unroll 1
        for (u32 first = 0; first < most_quads; first += network_words) {
            Word fresh[network_words];
#pragma unroll
            for (u32 one = 0; one < network_words; ++one) {
                const auto rank = Ranking::of_best(load(first + one));
                fresh[one] = make(first + one < own_quads_ ? rank : 0, first + one);
            }
            sort(fresh);
            keep_best(best, fresh, first != 0 && first + network_words < most_quads);
        }
        u64 numbers = 0;
#pragma unroll
        for (u32 place = 0; place < network_words; ++place)
            numbers |= u64{static_cast<u8>(index_of(best[place]))} << 8 * place;
        return numbers;
    }

    // Each byte of a network names the two words that one step compares.
    template <u8... network>
    static JITPRIM_DEVICE void sort_by(Word (&words)[network_words]) {
        u32 step = 0;
        (put_in_order(words[network / 16], words[network % 16], step++), ...);
    }

    // The shortest networks for the first four words, and for all eight.
    static JITPRIM_DEVICE void sort_quad(Word (&words)[network_words]) {
        sort_by<0x01, 0x23, 0x02, 0x13, 0x12>(words);
    }

    static JITPRIM_DEVICE void sort(Word (&words)[network_words]) {
        sort_by<0x02, 0x13, 0x46, 0x57, 0x04, 0x15, 0x26, 0x37, 0x01, 0x23, 0x45, 0x67, 0x24, 0x35, 0x14, 0x36, 0x12,
                0x34, 0x56>(words);
    }

    // Leaves the best eight of two sorted arrays in `best`. The result is sorted if `sorts`, or if `best` had only
    // zeros.
    static JITPRIM_DEVICE void keep_best(Word (&best)[network_words], const Word (&fresh)[network_words], bool sorts) {
        // The better word of each mirrored pair gives the best eight, in an order that falls and then rises.
        Word kept[network_words];
#pragma unroll
        for (u32 place = 0; place < network_words; ++place) {
            Word dropped = best[network_words - 1 - place];
            kept[place] = fresh[place];
            put_in_order(kept[place], dropped, 0);
        }
        copy_bytes(best, kept);
        if (!sorts)
            return;
#pragma unroll
        for (u32 distance = network_words / 2; distance != 0; distance /= 2) {
#pragma unroll
            for (u32 place = 0; place < network_words; ++place) {
                if ((place & distance) == 0)
                    put_in_order(best[place], best[place + distance], place + distance);
            }
        }
    }

    // Puts the better word first. With doubles, two of every three steps swap by arithmetic, and need no integer
    // instruction. The third step compares the words as doubles, and swaps them as integers.
    static JITPRIM_DEVICE void put_in_order(Word& first, Word& second, u32 step) {
        bool swaps = second > first;
        if constexpr (uses_doubles) {
            const auto left = from_bytes<double>(first);
            const auto right = from_bytes<double>(second);
            swaps = right > left;
            if (step % 3 != 0) {
                const double twice_gain = (right - left) + fabs(right - left);
                first = from_bytes<Word>(left + twice_gain * 0.5);
                second = from_bytes<Word>(right - twice_gain * 0.5);
                return;
            }
        }
        const Word better = swaps ? second : first;
        second = swaps ? first : second;
        first = better;
    }

    Key* quads_;
    u32 begin_; // the first item's place in the first quad
    u32 length_;
    u32 lanes_;
    u32 piece_;
    u32 own_quads_;
    Word last_given_ = 0;
};

} // namespace jitprim

#endif
