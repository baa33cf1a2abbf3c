// Warp reduce over arrays: one item per lane, and as many groups (logical warps) as fit side by side.
#ifndef JITPRIM_KERNELS_WARP_REDUCE_CUH
#define JITPRIM_KERNELS_WARP_REDUCE_CUH

#include "../core/kernel.cuh"
#include "../core/operators.cuh"
#include "../core/source.cuh"
#include "../kernels/warp_reduce_launch.cuh"
#include "../warp/reduce.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct WarpReduceKernel : Kernel<Policy, Arguments> {
    using Value = typename decltype(Arguments::source)::Value;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        WarpReduceLaunch launch = arguments.launch;
        if constexpr (decltype(Arguments::count)::is_on_device) {
            launch.count = arguments.count.of(launch.count);
            launch.groups = divide_up(launch.count, launch.width);
        }
        const u64 step = u64{block_count()} * Policy::warps_per_block * launch.groups_per_warp;
        auto op = arguments.op.instance();
#pragma unroll 1
        for (u64 group = (u64{block_index()} * Policy::warps_per_block + warp_index()) * launch.groups_per_warp;
             group < launch.groups; group += step)
            reduce_groups(arguments, launch, group, op);
    }

private:
    // Whether a segment begins at `item`, which is not its group's first.
    static JITPRIM_DEVICE bool is_head(const decltype(Arguments::flags)& flags, u64 item) {
        return flags.load(item - Policy::flags_tails) != 0;
    }

    template <class Instance>
    static JITPRIM_DEVICE void reduce_groups(const Arguments& arguments, const WarpReduceLaunch& launch,
                                             u64 first_group, Instance& op) {
        const u32 lane = lane_index();
        const u64 group = first_group + lane / launch.width;
        const u64 first = group * launch.width;
        const bool has_group = lane / launch.width < launch.groups_per_warp && group < launch.groups;
        const u32 valid = has_group ? static_cast<u32>(smaller<u64>(launch.valid_lanes, launch.count - first)) : 0;

        // A group that is wider than the warp takes two rows. The second goes first, so that its total can be added to
        // the first.
        Value later{};
#pragma unroll 1
        for (u32 row = (launch.valid_lanes - 1) / warp_lanes + 1; row-- != 0;) {
            const u32 place = row * warp_lanes + lane % launch.width;
            const u64 item = first + place;
            Value total{};
            if (place < valid)
                total = arguments.source.map(arguments.source.items().load(item));

            const u32 ahead =
                lanes_to_tail(lane_index(), ballot(place + 1 >= valid || is_head(arguments.flags, item + 1)));
            total =
                warp_fold<1>(total, op, smaller(ahead, warp_lanes - 1 - lane), smaller(launch.valid_lanes, warp_lanes));
            if (ahead == warp_lanes)
                total = op(total, later);
            later = shuffle(total, 0);

            if (place < valid && (place == 0 || is_head(arguments.flags, item)))
                store_converted(arguments.results, Policy::has_flags ? item : group, total);
        }
    }
};

} // namespace jitprim

#endif
