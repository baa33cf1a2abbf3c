// Stable merging and sorting in shared memory. Each thread has `items` consecutive slots, an odd number to spread them
// over the banks.
//
// Values stay where they are. If `origins` is not null, it follows the keys and says which slot each one came from. A
// comparison that is no order gives no useful result, but never a slot out of range.
#ifndef JITPRIM_BLOCK_MERGE_SORT_CUH
#define JITPRIM_BLOCK_MERGE_SORT_CUH

#include "../core/orders.cuh"

namespace jitprim {

// How many of the first `taken` keys of a merge come from its left run, which wins ties.
template <class Key, class Index, class Stored, class Less>
JITPRIM_DEVICE Index merge_split(const Stored* left, Index left_count, Index right_count, Index taken, Less& less) {
    const Stored* const right = left + left_count;
    Index low = taken - smaller(taken, right_count);
    Index high = smaller(taken, left_count);
#pragma unroll 1
    while (low < high) {
        const Index middle = (low + high) / 2;
        if (convert<bool>(less(convert<Key>(right[taken - 1 - middle]), convert<Key>(left[middle]))))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

template <class Key, u32 items>
struct MergeTile {
    Key* keys;
    u16* origins;
    u32 own; // the thread's first slot

    // Sorts the `length` slots from `first`, where a thread's slots begin. The threads of a warp may be in different
    // segments if all are within that warp. The caller synchronises before and after.
    template <class Less>
    JITPRIM_DEVICE void sort(u32 first, u32 length, Less& less) const {
        const u32 end = first + length;
        const u32 count = smaller(end - smaller(own, end), items);
        if (count != 0)
            sort_own(count, less);
        const u32 thread = (own - first) / items;
#pragma unroll 1
        for (u32 threads = 1; ballot(threads * items < length) != 0; threads *= 2) {
            const u32 begin = first + (thread & ~(2 * threads - 1)) * items;
            const bool spans_warps = threads >= warp_lanes;
            sync(spans_warps);
            merge<true>(begin, smaller(begin + threads * items, end), smaller(begin + 2 * threads * items, end),
                        spans_warps, less);
        }
    }

    // Merges the runs that meet at `middle`. Without `has_origins`, each key's origin is the slot that it is in.
    template <bool has_origins, class Less>
    JITPRIM_DEVICE void merge(u32 begin, u32 middle, u32 end, bool spans_warps, Less& less) const {
        const bool has_slots = own < end;
        Key merged[items];
        u32 left = 0;
        u32 from_right = 0;
        if (has_slots) {
            left = begin + merge_split<Key>(keys + begin, middle - begin, end - middle, own - begin, less);
            from_right = merge_own(left, middle, middle + own - left, end, merged, less);
        }
        sync(spans_warps);
        if (has_slots) {
#pragma unroll
            for (u32 item = 0; item < items; ++item)
                keys[own + item] = merged[item];
        }
        if (origins == nullptr)
            return;

        u16 moved[items];
        if (has_slots) {
            u32 right = middle + own - left;
#pragma unroll
            for (u32 item = 0; item < items; ++item) {
                const u32 slot = (from_right >> item & 1) != 0 ? right++ : left++;
                moved[item] = has_origins ? origins[smaller(slot, end - 1)] : static_cast<u16>(slot);
            }
        }
        if constexpr (has_origins)
            sync(spans_warps);
        if (has_slots) {
#pragma unroll
            for (u32 item = 0; item < items; ++item)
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

    // Returns a bit for each key that came from the right run.
    template <class Less>
    JITPRIM_DEVICE u32 merge_own(u32 left, u32 middle, u32 right, u32 end, Key (&merged)[items], Less& less) const {
        // A run that has ended gives a key that is never used. The slots past `end` may be another warp's.
        Key left_key = keys[smaller(left, end - 1)];
        Key right_key = keys[smaller(right, end - 1)];
        u32 from_right = 0;
#pragma unroll
        for (u32 item = 0; item < items; ++item) {
            const bool takes_right = right < end && (left >= middle || convert<bool>(less(right_key, left_key)));
            merged[item] = pick(takes_right, right_key, left_key);
            from_right |= takes_right ? 1U << item : 0;

            const u32 next = (takes_right ? right : left) + 1;
            const Key key = keys[smaller(next, end - 1)];
            right = takes_right ? next : right;
            left = takes_right ? left : next;
            right_key = pick(takes_right, key, right_key);
            left_key = pick(takes_right, left_key, key);
        }
        return from_right;
    }

    template <class Less>
    JITPRIM_DEVICE void sort_own(u32 count, Less& less) const {
        if constexpr (has_only_identical_ties<Less>) {
            if (origins == nullptr)
                return sort_own_by_network(count, less);
        }
        // Counting what goes before each key is stable, and costs the same with origins as without.
        Key held[items];
        u32 ranks[items];
#pragma unroll
        for (u32 item = 0; item < items; ++item) {
            held[item] = keys[own + smaller(item, count - 1)];
            ranks[item] = item;
#pragma unroll
            for (u32 earlier = 0; earlier < item; ++earlier) {
                const bool overtakes = convert<bool>(less(held[item], held[earlier])) & (item < count);
                ranks[item] -= overtakes;
                ranks[earlier] += overtakes;
            }
        }
#pragma unroll
        for (u32 item = 0; item < items; ++item)
            keys[own + ranks[item]] = held[item];
        if (origins == nullptr)
            return;
#pragma unroll
        for (u32 item = 0; item < items; ++item)
            origins[own + item] = static_cast<u16>(own);
#pragma unroll
        for (u32 item = 0; item < items; ++item)
            origins[own + ranks[item]] = static_cast<u16>(own + item);
    }

    // Batcher's odd-even merge sort.
    template <class Less>
    JITPRIM_DEVICE void sort_own_by_network(u32 count, Less& less) const {
        Key held[items];
#pragma unroll
        for (u32 item = 0; item < items; ++item)
            held[item] = item < count ? keys[own + item] : static_cast<Key>(Less::last);
        exchange_from<1, 1>(held, less);
#pragma unroll
        for (u32 item = 0; item < items; ++item)
            keys[own + item] = held[item];
    }

    // The step of the network that compares keys `distance` apart, while it merges runs of `run`, and all later steps.
    template <u32 run, u32 distance, class Less>
    static JITPRIM_DEVICE void exchange_from(Key (&held)[items], Less& less) {
#pragma unroll
        for (u32 high = distance; high < items; ++high) {
            const u32 low = high - distance;
            if (((low & distance) == 0) == (distance == run) && low / (2 * run) == high / (2 * run)) {
                const Key first = held[low];
                const Key second = held[high];
                held[low] = less(second, first) ? second : first;
                held[high] = less(first, second) ? second : first;
            }
        }
        if constexpr (distance > 1)
            exchange_from<run, distance / 2>(held, less);
        else if constexpr (2 * run < items)
            exchange_from<2 * run, 2 * run>(held, less);
    }
};

} // namespace jitprim

#endif
