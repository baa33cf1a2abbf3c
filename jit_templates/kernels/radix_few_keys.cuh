// Sorts a few thousand keys in one launch. A key's place is the number of keys that go before it, and the whole GPU
// counts those sooner than it could run the passes of a radix sort.
#ifndef JITPRIM_KERNELS_RADIX_FEW_KEYS_CUH
#define JITPRIM_KERNELS_RADIX_FEW_KEYS_CUH

#include "../kernels/few_keys_launch.cuh"
#include "../kernels/radix_count.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct SortFewKeys : Kernel<BlockShape<few_keys_warps, 1>, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        using Bits = typename decltype(Arguments::order)::Bits;
        const auto count = static_cast<u32>(arguments.count.of(arguments.sort.items));
        const auto padded = static_cast<u32>(round_up(count, warp_lanes));
        const u32 first = (block_index() * few_keys_warps + warp_index()) * few_keys_per_warp;

        // Every block reads all keys. The padding comes last, so it goes before no key.
        Bits* const all = dynamic_shared<Bits>();
#pragma unroll 4
        for (u32 index = thread_index(); index < padded; index += few_keys_warps * warp_lanes) {
            const Bits bits = sorted_bits(arguments, arguments.keys.items().load(smaller(index, count - 1)));
            all[index] = index < count ? bits : static_cast<Bits>(~Bits{0});
        }
        sync_block();
        if (first >= count)
            return;

        // An equal key counts as going before only if it comes earlier in the input, which keeps the sort stable.
        const u32 own_row = first / warp_lanes * warp_lanes + lane_index();
        Bits own[few_keys_per_warp];
        u32 before[few_keys_per_warp];
#pragma unroll
        for (u32 key = 0; key < few_keys_per_warp; ++key) {
            own[key] = all[first + key];
            before[key] = own_row < first + key ? all[own_row] <= own[key] : all[own_row] < own[key];
        }
#pragma unroll 2
        for (u32 index = lane_index(); index < own_row; index += warp_lanes) {
#pragma unroll
            for (u32 key = 0; key < few_keys_per_warp; ++key)
                before[key] += all[index] <= own[key];
        }
#pragma unroll 2
        for (u32 index = own_row + warp_lanes; index < padded; index += warp_lanes) {
#pragma unroll
            for (u32 key = 0; key < few_keys_per_warp; ++key)
                before[key] += all[index] < own[key];
        }

        // One lane moves each key.
        u32 place = 0;
#pragma unroll
        for (u32 key = 0; key < few_keys_per_warp; ++key) {
            const u32 total = sum_in_warp(before[key]);
            place = lane_index() == key ? total : place;
        }
        if (const u32 index = first + lane_index(); lane_index() < few_keys_per_warp && index < count) {
            store_converted(arguments.sorted_keys, place, arguments.keys.at(index));
            if (Policy::value_slot_bytes != 0 && arguments.sort.moves_values != 0)
                store_converted(arguments.sorted_values, place, arguments.values.at(index));
        }
    }
};

} // namespace jitprim

#endif
