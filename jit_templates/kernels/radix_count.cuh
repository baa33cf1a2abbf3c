// The first kernel of a radix sort: one read of the keys finds where each digit of each pass starts.
#ifndef JITPRIM_KERNELS_RADIX_COUNT_CUH
#define JITPRIM_KERNELS_RADIX_COUNT_CUH

#include "../core/kernel.cuh"
#include "../kernels/radix_sort_launch.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct RadixCount : Kernel<Policy, Arguments> {
    using Bits = typename decltype(Arguments::order)::Bits;
    static constexpr u32 threads = Policy::warps_per_block * warp_lanes;
    static constexpr u32 most_passes = sizeof(Bits);

    // No block gets 2^32 keys.
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const RadixSortLaunch launch =
            counted_launch(arguments.launch, arguments.count, threads * Policy::items_per_lane);
        admit_next_kernel();
        auto& counts = block_shared<u32[most_passes * radix]>();
#pragma unroll 1
        for (u32 index = thread_index(); index < most_passes * radix; index += threads)
            counts[index] = 0;
        const u64 thread = u64{block_index()} * threads + thread_index();
        const u64 step = u64{block_count()} * threads;
#pragma unroll 1
        for (u64 word = thread; word < u64{launch.tiles} * radix; word += step)
            launch.progress[word] = 0;
        sync_block();
        count_digits(arguments, launch, counts, thread, step);
        sync_block();
        if (const u32 pass = warp_index(); pass < launch.pass_count)
            add_starts(launch.passes[pass].digit_starts, counts + pass * radix);
    }

private:
    // From the last key to the first, which leaves those that the first pass begins with in the cache.
    static JITPRIM_DEVICE void count_digits(const Arguments& arguments, const RadixSortLaunch& launch, u32* counts,
                                            u64 thread, u64 step) {
        constexpr u32 in_flight = sizeof(Bits) <= 4 ? 8 : 4;
        const auto* const keys = static_cast<const Bits*>(launch.from.keys);
        const u32 width = launch.end_bit - launch.begin_bit;
        const auto mask = static_cast<Bits>(width == 0 ? 0 : ~u64{0} >> (64 - width));
        const auto count = [&](Bits key) {
            const Bits bits = arguments.order.place(key) >> launch.begin_bit & mask;
#pragma unroll
            for (u32 pass = 0; pass < most_passes; ++pass)
                atomic_add(counts + pass * radix + static_cast<u32>(bits >> pass * digit_bits) % radix, 1U);
        };
        u64 index = thread;
#pragma unroll 1
        for (; index + (in_flight - 1) * step < launch.items; index += in_flight * step) {
            Bits loaded[in_flight];
#pragma unroll
            for (u32 one = 0; one < in_flight; ++one)
                loaded[one] = keys[launch.items - 1 - (index + one * step)];
#pragma unroll
            for (u32 one = 0; one < in_flight; ++one)
                count(loaded[one]);
        }
#pragma unroll 1
        for (; index < launch.items; index += step)
            count(keys[launch.items - 1 - index]);
    }

    // The sum of the blocks' scans is the scan of their sums, so no kernel has to follow for it.
    static JITPRIM_DEVICE void add_starts(u64* starts, const u32* counts) {
        u64 before = 0;
#pragma unroll 1
        for (u32 digit = lane_index(); digit < radix; digit += warp_lanes) {
            const u64 end = before + warp_running_sum(counts[digit]);
            atomic_add(starts + digit, end - counts[digit]);
            before = shuffle(end, warp_lanes - 1);
        }
    }
};

} // namespace jitprim

#endif
