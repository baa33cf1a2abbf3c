// Gives each key of a ColumnTile its place in a stable sort by one digit.
//
// There is a counter for each value of the digit in each column, and it lies in the bank of that column's lane. So
// lanes never have a bank conflict, and an atomic costs a third of one at a random address.
#ifndef JITPRIM_BLOCK_DIGIT_COUNTERS_CUH
#define JITPRIM_BLOCK_DIGIT_COUNTERS_CUH

#include "../core/vectors.cuh"
#include "../kernels/radix_sort_launch.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

// The offset in bytes of the counters for a key's digit. A rotation and a mask give it at once.
template <class Bits>
JITPRIM_DEVICE u32 offset_of_digit(Bits place, u32 shift, u32 mask) {
    constexpr u32 row_bits = 7;
    const u32 word = sizeof(Bits) == 8 ? static_cast<u32>(place >> shift) << row_bits
                                       : static_cast<u32>((u64{place} << 32 | place) >> (shift - row_bits) % 32);
    return word & mask << row_bits;
}

// For a block with one thread for each value of the digit. The caller synchronises between the steps.
struct alignas(vector_bytes) DigitCounters {
    static constexpr u32 row_bytes = warp_lanes * sizeof(u32);

    u32 counters[radix * warp_lanes];
    u16 ends[radix]; // where the keys of each value end in the sorted tile
    u32 warp_totals[sweep_warps];

    JITPRIM_DEVICE void clear() {
#pragma unroll
        for (u32 first = 0; first < radix * warp_lanes; first += 4 * radix)
            store_items(counters + first + 4 * thread_index(), Four{});
    }

    // Before `scan`, this counts a key. After it, this gives the key's place, if the warps call it in turn.
    JITPRIM_DEVICE u32 add(u32 offset) {
        return atomic_add(reinterpret_cast<u32*>(reinterpret_cast<u8*>(counters + lane_index()) + offset), 1U);
    }

    // Replaces each count by the place of its first key. Each thread has the counters of one value, and
    // calls tell(their sum) as soon as it knows that. The keys fill the registers, so the counters are read twice.
    template <class Tell>
    JITPRIM_DEVICE void scan(u32 warp, Tell tell) {
        constexpr u32 vectors = warp_lanes / 4;
        // Each thread starts at a different one of its vectors, and wraps around, to avoid bank conflicts.
        u32* const own = counters + thread_index() * warp_lanes;
        const u32 first = thread_index() % vectors;
        u32 total = 0;
        u32 before_first = 0;
        // Unrolled in full, this loop would push keys out to local memory.
#pragma unroll 4
        for (u32 step = 0; step < vectors; ++step) {
            const Four counts = load_items<4>(own + (first + step) % vectors * 4);
            const u32 sum = counts.items[0] + counts.items[1] + counts.items[2] + counts.items[3];
            total += sum;
            before_first += first + step >= vectors ? sum : 0;
        }
        tell(total);

        auto add = [](u32 left, u32 right) { return left + right; };
        u32 end = warp_scan<5>(total, add, lane_index());
        if (lane_index() == warp_lanes - 1)
            warp_totals[warp] = end;
        sync_block();
        end += sum_in_warp(lane_index() < warp ? warp_totals[lane_index()] : 0);
        ends[thread_index()] = static_cast<u16>(end);

        u32 place = end - total + before_first;
#pragma unroll
        for (u32 step = 0; step < vectors; ++step) {
            place = first + step == vectors ? end - total : place;
            const Four counts = load_items<4>(own + (first + step) % vectors * 4);
            Four places;
#pragma unroll
            for (u32 one = 0; one < 4; ++one) {
                places.items[one] = place;
                place += counts.items[one];
            }
            store_items(own + (first + step) % vectors * 4, places);
        }
    }

    JITPRIM_DEVICE u32 start_of(u32 value) const {
        return value == 0 ? 0 : ends[value - 1];
    }
    JITPRIM_DEVICE u32 count_of(u32 value) const {
        return ends[value] - start_of(value);
    }

private:
    using Four = Vector<u32, 4>;
};

} // namespace jitprim

#endif
