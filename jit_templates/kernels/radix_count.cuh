// The first kernel of a radix sort. One read of the keys finds where each value of each digit starts, and in which
// digits all keys agree.
#ifndef JITPRIM_KERNELS_RADIX_COUNT_CUH
#define JITPRIM_KERNELS_RADIX_COUNT_CUH

#include "../core/kernel.cuh"
#include "../core/source.cuh"
#include "../core/vectors.cuh"
#include "../kernels/radix_sort_launch.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

// The bits of a key that a radix sort looks at, as an integer that rises in the order of the sort.
template <class Arguments, class Item>
JITPRIM_DEVICE auto sorted_bits(const Arguments& arguments, const Item& item) {
    using Bits = typename decltype(Arguments::order)::Bits;
    const Bits place = arguments.order.place(from_bytes<Bits>(arguments.keys.map(item)));
    return static_cast<Bits>(place >> arguments.sort.begin_bit & static_cast<Bits>(arguments.sort.mask()));
}

template <class Arguments, class Policy>
struct RadixCount : Kernel<BlockShape<count_warps, 1>, Arguments> {
    // The host gives each block fewer than 2^32 keys, so 32-bit counters are enough.
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const RadixSortLaunch& launch = arguments.sort;
        admit_next_kernel();
        const u64 items = arguments.count.of(launch.items);
        u32* const counters = dynamic_shared<u32>();
#pragma unroll 4
        for (u32 index = thread_index(); index < digits * radix * copies; index += threads)
            counters[index] = 0;
        const u64 words = smaller<u64>(launch.tiles, divide_up(items, launch.rows * radix)) * (radix / 2);
#pragma unroll 1
        for (u64 word = u64{block_index()} * threads + thread_index(); word < words; word += block_count() * threads)
            launch.progress[word] = 0;
        if (items == 0)
            return;
        const u64 first_key = sorted_bits(arguments, arguments.keys.items().load(0));
        sync_block();
        count_keys(arguments, items, counters);
        sync_block();

        // Add up the copies of each counter. Each lane begins at another copy, to stay in a bank of its own.
#pragma unroll 1
        for (u32 counter = thread_index(); counter < launch.digits * radix; counter += threads) {
            u32* const own = counters_of(counters, counter / radix) + counter % radix * warp_lanes;
            u32 total = 0;
#pragma unroll 8
            for (u32 copy = 0; copy < copies; ++copy)
                total += own[(copy + counter) % copies];
            *own = total;
        }
        sync_block();
        if (const u32 digit = warp_index(); digit < launch.digits)
            publish(*launch.census, digit, counters_of(counters, digit), first_key >> digit * digit_bits);
    }

private:
    using Item = typename decltype(Arguments::keys)::Item;
    static constexpr u32 threads = count_warps * warp_lanes;
    static constexpr u32 digits = sizeof(typename decltype(Arguments::order)::Bits);
    // Each value of a digit has a row of 32 counters, one in each bank. If there is no room to give each lane its own
    // copy, several digits share the rows of one table. Lanes with the same copy then count different digits in each
    // step, which avoids bank conflicts.
    static constexpr u32 copies = Policy::counter_copies;
    static constexpr u32 tables = digits * copies / warp_lanes;

    static JITPRIM_DEVICE u32* counters_of(u32* counters, u32 digit) {
        return counters + digit % tables * radix * warp_lanes + digit / tables * copies;
    }

    // Counts from the last key to the first, so that the keys which the first pass reads first are still in the cache.
    static JITPRIM_DEVICE void count_keys(const Arguments& arguments, u64 items, u32* counters) {
        constexpr u32 in_flight = sizeof(Item) <= 4 ? 16 : sizeof(Item) <= 8 ? 8 : unroll_for<Item, 2>;
        constexpr bool is_number_array = is_plain_array<decltype(Arguments::keys)> && sizeof(Item) == alignof(Item);
        constexpr u32 width = is_number_array ? vector_bytes / sizeof(Item) : 1;
        constexpr u32 span = in_flight * warp_lanes;
        // Each nibble names the digit that the lane counts in one step.
        u32 order = 0;
#pragma unroll
        for (u32 step = 0; step < digits; ++step)
            order |= (step + lane_index() / copies * tables) % digits << 4 * step;
        const auto count = [&](const Item& item) {
            const u64 bits = sorted_bits(arguments, item);
#pragma unroll
            for (u32 step = 0; step < digits; ++step) {
                const u32 word =
                    pick_bytes(static_cast<u32>(bits), static_cast<u32>(bits >> 32), order >> step / 4 * 16);
                const u32 value = pick_bytes(word, 0, 0x4440 + step % 4);
                // An offset in bytes takes one instruction less than an index.
                u8* const table = reinterpret_cast<u8*>(counters + step % tables * radix * warp_lanes);
                const u32 bank = (lane_index() + step / tables * copies) % warp_lanes * 4;
                atomic_add(reinterpret_cast<u32*>(table + (value * 4 * warp_lanes + bank)), 1U);
            }
        };
        // An array is read in vectors, from its first boundary on. Block 0 takes the keys before and after the spans.
        const auto& fetcher = arguments.keys.items();
        u64 head = 0;
        if constexpr (width > 1)
            head = smaller(items_before_boundary<Item>(fetcher.address_of(0)), items);
        const u64 spans = (items - head) / span;
        if (const u64 index = thread_index() + (thread_index() < head ? 0 : spans * span);
            block_index() == 0 && index < items)
            count(fetcher.load(index));
#pragma unroll 1
        for (u64 back = block_index() * count_warps + warp_index(); back < spans; back += block_count() * count_warps) {
            const u64 first = head + (spans - 1 - back) * span + lane_index() * width;
            Vector<Item, width> loaded[in_flight / width];
#pragma unroll
            for (u32 row = 0; row < in_flight / width; ++row) {
                if constexpr (width > 1)
                    loaded[row] = load_items<width>(fetcher.data + first + row * width * warp_lanes);
                else
                    loaded[row] = {fetcher.load(first + row * warp_lanes)};
            }
#pragma unroll
            for (u32 item = 0; item < in_flight; ++item)
                count(loaded[item / width].items[item % width]);
        }
    }

    // Each block scans its own counts, and adds the result to the census. The sum of those scans is the scan of all
    // counts, so no kernel has to scan the census.
    static JITPRIM_DEVICE void publish(RadixCensus& census, u32 digit, const u32* counters, u64 first_key) {
        u64 before = 0;
        bool varies = false;
#pragma unroll 1
        for (u32 value = lane_index(); value < radix; value += warp_lanes) {
            const u32 count = counters[value * warp_lanes];
            const u64 end = before + warp_running_sum(count);
            atomic_add(census.starts[digit][0] + value, end - count);
            before = shuffle(end, warp_lanes - 1);
            varies |= count != 0 && value != first_key % radix;
        }
        if (ballot(varies) != 0 && lane_index() == 0)
            atomic_or(&census.varying_digits, 1U << digit);
    }
};

} // namespace jitprim

#endif
