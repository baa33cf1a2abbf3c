// Calls a procedure on the address of each item.
#ifndef JITPRIM_KERNELS_FOR_EACH_CUH
#define JITPRIM_KERNELS_FOR_EACH_CUH

#include "../core/kernel.cuh"
#include "../core/source.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct ForEach : Kernel<Policy, Arguments> {
    using Input = decltype(Arguments::source);

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        constexpr u32 threads = Policy::warps_per_block * warp_lanes;
        constexpr u32 tile_items = threads * Policy::items_per_lane;
        constexpr bool is_array = Input::is_pointer && !Input::has_transform;
        auto procedure = arguments.procedure.instance();
        const u64 first = u64{block_index()} * tile_items;
        const u64 items = arguments.count.of(arguments.most_items);
        if (arguments.count.is_on_device && first >= items)
            return;
        const auto count = static_cast<u32>(smaller<u64>(items - first, tile_items));
        // The procedure does its own loads, one at a time. So prefetch the whole tile before calling it.
        if constexpr (is_array) {
            constexpr u32 line_items = larger<u32>(cache_line_bytes / sizeof(typename Input::Item), 1);
            if (thread_index() * line_items < count)
                prefetch_line(arguments.source.items().address_of(first + thread_index() * line_items));
        }
#pragma unroll 1
        for (u32 item = thread_index(); item < count; item += threads) {
            if constexpr (is_array) {
                procedure(arguments.source.items().data + (first + item));
            } else {
                auto copy = arguments.source.at(first + item);
                procedure(&copy);
            }
        }
    }
};

} // namespace jitprim

#endif
