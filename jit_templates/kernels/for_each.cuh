// Calls a procedure on the address of each item.
#ifndef JITPRIM_KERNELS_FOR_EACH_CUH
#define JITPRIM_KERNELS_FOR_EACH_CUH

#include "../core/kernel.cuh"
#include "../core/source.cuh"

namespace jitprim {

template <class Items, class Procedure>
struct ForEachArguments {
    Items items;
    Procedure procedure;
    u64 count;
};

// `Copy` is the type of an item that has no address of its own.
template <class Items, class Copy, class Procedure, class Policy>
struct ForEach : Kernel<Policy, ForEachArguments<Items, Procedure>> {
    static JITPRIM_DEVICE void run(const ForEachArguments<Items, Procedure>& arguments) {
        constexpr u32 threads = Policy::warps_per_block * warp_lanes;
        constexpr u32 tile_items = threads * Policy::items_per_lane;
        constexpr bool is_array = is_same<Items, Pointer<typename Items::Value>>;
        auto procedure = arguments.procedure.instance();
        const u64 first = u64{block_index()} * tile_items;
        const auto count = static_cast<u32>(smaller<u64>(arguments.count - first, tile_items));
        // The procedure does its own loads, one at a time. This puts the whole tile in flight before it starts.
        if constexpr (is_array) {
            constexpr u32 line_items = larger<u32>(cache_line_bytes / sizeof(Copy), 1);
            if (thread_index() * line_items < count)
                prefetch_line(arguments.items.address_of(first + thread_index() * line_items));
        }
#pragma unroll 1
        for (u32 item = thread_index(); item < count; item += threads) {
            if constexpr (is_array) {
                procedure(arguments.items.data + (first + item));
            } else {
                auto copy = convert<Copy>(arguments.items.load(first + item));
                procedure(&copy);
            }
        }
    }
};

} // namespace jitprim

#endif
