// Stable merging and sorting in shared memory. Each thread has `items` consecutive slots, an odd number, which avoids
// bank conflicts.
//
// Values stay where they are. If `origins` is not null, it follows the keys and says which slot each one came from. A
// comparison that is not a valid order may lose keys, which `check` detects. It never causes an access out of range.
#ifndef JITPRIM_BLOCK_MERGE_SORT_CUH
#define JITPRIM_BLOCK_MERGE_SORT_CUH

#include "../block/order_check.cuh"
#include "../core/orders.cuh"

namespace jitprim {

// Finds how many of the first `taken` keys of a merge come from its left run, which wins ties. The right run begins
// `gap` keys after the left one ends.
template <class Key, class Index, class Stored>
class MergeSplit {
public:
    JITPRIM_DEVICE MergeSplit(const Stored* left, Index left_count, Index right_count, Index taken, u32 gap = 0)
        : left_(left), past_taken_(left + left_count + gap + taken), low_(taken - smaller(taken, right_count)),
          high_(smaller(taken, left_count)) {}

    // A guess shortens the search if it lies near the answer.
    template <class Less>
    JITPRIM_DEVICE void try_guess(Index count, Less& less) {
        if (count <= low_ || count > high_)
            return;
        if (is_at_least(count, less))
            low_ = count;
        else
            high_ = count - 1;
    }

    template <class Less>
    JITPRIM_DEVICE Index find(Less& less) const {
        Index found = low_;
#pragma unroll 1
        for (Index range = high_ - low_; range != 0; range /= 2) {
            const Index count = found + range - range / 2;
            found = is_at_least(count, less) ? count : found;
        }
        return found;
    }

private:
    template <class Less>
    JITPRIM_DEVICE bool is_at_least(Index count, Less& less) const {
        return !convert<bool>(less(convert<Key>(*(past_taken_ - count)), convert<Key>(*(left_ - 1 + count))));
    }

    const Stored* left_;
    const Stored* past_taken_; // the end of the taken keys, if all came from the right run
    Index low_;
    Index high_;
};

// `expects_bare_keys` says that the keys are primitive, need no check of their order, and seldom have values.
template <class Key, u32 items_per_lane, bool expects_bare_keys>
struct MergeTile {
    Key* keys;
    u16* origins;
    u32 own; // the thread's first slot

    // Sorts the `length` slots from `first` on. `first` must be the first slot of some thread. The threads of a warp
    // may sort different segments, if none of those reaches outside the warp. The caller synchronises before and after.
    template <class Less, class Check>
    JITPRIM_DEVICE void sort(u32 first, u32 length, Less& less, Check& check) const {
        const u32 end = first + length;
        const u32 count = smaller(end - smaller(own, end), items_per_lane);
        if (count != 0)
            sort_own(count, less, check);
        const u32 thread = (own - first) / items_per_lane;
#pragma unroll 1
        for (u32 threads = 1; ballot(threads * items_per_lane < length) != 0; threads *= 2) {
            const u32 begin = first + (thread & ~(2 * threads - 1)) * items_per_lane;
            const bool spans_warps = threads >= warp_lanes;
            sync(spans_warps);
            merge<true>(begin, smaller(begin + threads * items_per_lane, end),
                        smaller(begin + 2 * threads * items_per_lane, end), spans_warps, less, check);
        }
    }

    // Merges the runs that meet at `middle`. Without `has_origins`, each key's origin is the slot that it is in.
    // With a `gap`, the right run lies that many slots further on, and the result closes the gap.
    template <bool has_origins, class Less, class Check>
    JITPRIM_DEVICE void merge(u32 begin, u32 middle, u32 end, bool spans_warps, Less& less, Check& check,
                              u32 gap = 0) const {
        const bool has_slots = own < end;
        Key merged[items_per_lane];
        u32 left = 0;
        u32 left_byte = 0;
        u32 from_right = 0;
        if (has_slots) {
            left = begin +
                   MergeSplit<Key, u32, Key>(keys + begin, middle - begin, end - middle, own - begin, gap).find(less);
            left_byte = left * sizeof(Key);
            check.begin_part_at(left_byte);
            if constexpr (expects_bare_keys) {
                // Noting where each key came from costs a twelfth of a merge. So only a run with values does that, in
                // a second walk.
                if (u32 byte = left_byte; origins != nullptr)
                    from_right = merge_own<false>(byte, middle, end + gap, gap, merged, less);
                merge_own<true>(left_byte, middle, end + gap, gap, merged, less);
            } else {
                from_right = merge_own<true>(left_byte, middle, end + gap, gap, merged, less);
            }
        }
        sync(spans_warps);
        if (own + items_per_lane < end)
            check.expect_next_part_at(left_byte);
        if (has_slots) {
#pragma unroll
            for (u32 item = 0; item < items_per_lane; ++item)
                keys[own + item] = merged[item];
        }
        if (origins == nullptr)
            return;

        // Without the zeros, the compiler would keep these registers occupied through the whole kernel, and spill.
        u16 moved[items_per_lane]{};
        if (has_slots) {
            u32 right = middle + gap + own - left;
#pragma unroll
            for (u32 item = 0; item < items_per_lane; ++item) {
                const u32 slot = (from_right >> item & 1) != 0 ? right++ : left++;
                moved[item] = has_origins ? origins[smaller(slot, end + gap - 1)] : static_cast<u16>(slot);
            }
        }
        if constexpr (has_origins)
            sync(spans_warps);
        if (has_slots) {
#pragma unroll
            for (u32 item = 0; item < items_per_lane; ++item)
                origins[own + item] = moved[item];
        }
    }

private:
    static JITPRIM_DEVICE void sync(bool spans_warps) {
        if (spans_warps)
            sync_block();
        else
            sync_warp();
    }

    // Returns a bit for each key that came from the right run, and moves `left` past those from the left one. This loop
    // bounds the speed of the sort, so positions are kept in bytes, and the position in the right run is derived from
    // `left`.
    template <bool keeps_keys, class Less>
    JITPRIM_DEVICE u32 merge_own(u32& left, u32 middle_slot, u32 end_slot, u32 gap, Key (&merged)[items_per_lane],
                                 Less& less) const {
        constexpr u32 size = sizeof(Key);
        const u32 middle = middle_slot * size;
        const u32 end = end_slot * size;
        const u32 sum = middle + (gap + own) * size;
        // Reads are clamped, since the slots past `end` may be another warp's. A run that has ended then gives a key
        // that is never used.
        const auto key_at = [&](u32 byte) {
            return *reinterpret_cast<const Key*>(reinterpret_cast<const u8*>(keys) + smaller(byte, end - size));
        };
        u32 right = sum - left;
        Key left_key = key_at(left);
        Key right_key = key_at(right);
        u32 from_right = 0;
#pragma unroll(keeps_keys ? items_per_lane : 1)
        for (u32 item = 0; item < items_per_lane; ++item) {
            const bool takes_right = right < end && (left >= middle || convert<bool>(less(right_key, left_key)));
            if constexpr (keeps_keys)
                merged[item] = pick(takes_right, right_key, left_key);
            from_right |= takes_right ? 1U << item : 0;

            left += takes_right ? 0 : size;
            right = sum + (item + 1) * size - left;
            const Key key = key_at(takes_right ? right : left);
            right_key = pick(takes_right, key, right_key);
            left_key = pick(takes_right, left_key, key);
        }
        return from_right;
    }

    template <class Less, class Check>
    JITPRIM_DEVICE void sort_own(u32 count, Less& less, Check& check) const {
        if constexpr (has_only_identical_ties<Less>) {
            if (origins == nullptr)
                return sort_own_by_network(count, less);
        }
        if constexpr (!expects_bare_keys)
            sort_own_by_ranks(count, less, check);
        else if (origins != nullptr || count != items_per_lane || !try_network(less))
            sort_own_by_neighbours(count, less);
    }

    // Ranks each key by counting the keys that go before it. That is stable, and costs no more with origins.
    template <class Less, class Check>
    JITPRIM_DEVICE void sort_own_by_ranks(u32 count, Less& less, Check& check) const {
        Key held[items_per_lane];
        u32 ranks[items_per_lane];
#pragma unroll
        for (u32 item = 0; item < items_per_lane; ++item) {
            held[item] = keys[own + smaller(item, count - 1)];
            ranks[item] = item;
#pragma unroll
            for (u32 earlier = 0; earlier < item; ++earlier) {
                const bool overtakes = convert<bool>(less(held[item], held[earlier])) & (item < count);
                ranks[item] -= overtakes;
                ranks[earlier] += overtakes;
            }
        }
        check.expect_distinct(ranks);
#pragma unroll
        for (u32 item = 0; item < items_per_lane; ++item)
            keys[own + ranks[item]] = held[item];
        if (origins == nullptr)
            return;
#pragma unroll
        for (u32 item = 0; item < items_per_lane; ++item)
            origins[own + item] = static_cast<u16>(own);
#pragma unroll
        for (u32 item = 0; item < items_per_lane; ++item)
            origins[own + ranks[item]] = static_cast<u16>(own + item);
    }

    // Batcher's odd-even merge sort.
    template <class Less>
    JITPRIM_DEVICE void sort_own_by_network(u32 count, Less& less) const {
        Key held[items_per_lane];
#pragma unroll
        for (u32 item = 0; item < items_per_lane; ++item)
            held[item] = item < count ? keys[own + item] : static_cast<Key>(Less::last);
        exchange_from<1, 1>(held, less);
        put_back(held);
    }

    // A network takes half the comparisons of the other ways, but is not stable. That shows only if two keys tie and
    // yet differ. The keys then stay as they were, and this returns false.
    template <class Less>
    JITPRIM_DEVICE bool try_network(Less& less) const {
        using Bits = Unsigned<sizeof(Key)>;
        Key held[items_per_lane];
#pragma unroll
        for (u32 item = 0; item < items_per_lane; ++item)
            held[item] = keys[own + item];
        exchange_from<1, 1>(held, less);
        bool is_stable = true;
#pragma unroll
        for (u32 item = 1; item < items_per_lane; ++item)
            is_stable &= convert<bool>(less(held[item - 1], held[item])) |
                         (from_bytes<Bits>(held[item - 1]) == from_bytes<Bits>(held[item]));
        if (is_stable)
            put_back(held);
        return is_stable;
    }

    // Exchanges only neighbours, which is stable, and takes little code.
    template <class Less>
    JITPRIM_DEVICE void sort_own_by_neighbours(u32 count, Less& less) const {
        Key held[items_per_lane];
        u32 slots[items_per_lane];
#pragma unroll
        for (u32 item = 0; item < items_per_lane; ++item) {
            held[item] = keys[own + smaller(item, count - 1)];
            slots[item] = own + item;
        }
#pragma unroll 1
        for (u32 round = 0; round < count; round += 2) {
#pragma unroll
            for (u32 first = 1; first <= 2; ++first) {
#pragma unroll
                for (u32 high = first; high < items_per_lane; high += 2) {
                    const bool swaps = convert<bool>(less(held[high], held[high - 1])) & (high < count);
                    swap_if(swaps, held[high - 1], held[high]);
                    swap_if(swaps, slots[high - 1], slots[high]);
                }
            }
        }
        put_back(held);
#pragma unroll
        for (u32 item = 0; item < items_per_lane && origins != nullptr; ++item)
            origins[own + item] = static_cast<u16>(slots[item]);
    }

    JITPRIM_DEVICE void put_back(const Key (&held)[items_per_lane]) const {
#pragma unroll
        for (u32 item = 0; item < items_per_lane; ++item)
            keys[own + item] = held[item];
    }

    template <class T>
    static JITPRIM_DEVICE void swap_if(bool swaps, T& low, T& high) {
        const T first = low;
        const T second = high;
        low = swaps ? second : first;
        high = swaps ? first : second;
    }

    // Runs the step of the network that compares keys `distance` apart while it merges runs of `run` keys, and then all
    // later steps.
    template <u32 run, u32 distance, class Less>
    static JITPRIM_DEVICE void exchange_from(Key (&held)[items_per_lane], Less& less) {
#pragma unroll
        for (u32 high = distance; high < items_per_lane; ++high) {
            const u32 low = high - distance;
            if (((low & distance) == 0) == (distance == run) && low / (2 * run) == high / (2 * run))
                swap_if(convert<bool>(less(held[high], held[low])), held[low], held[high]);
        }
        if constexpr (distance > 1)
            exchange_from<run, distance / 2>(held, less);
        else if constexpr (2 * run < items_per_lane)
            exchange_from<2 * run, 2 * run>(held, less);
    }
};

} // namespace jitprim

#endif
