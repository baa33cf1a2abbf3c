// Three-way partition, in one pass that tests each item once.
#ifndef JITPRIM_KERNELS_PARTITION_CUH
#define JITPRIM_KERNELS_PARTITION_CUH

#include "../grid/one_pass.cuh"
#include "../warp/tile_select.cuh"

namespace jitprim {

// The sizes of the first two parts.
template <class Count>
struct PartSizes {
    Count first;
    Count second;
};

template <class Arguments, class Policy>
struct PartitionSteps {
    using Total = PartSizes<u64>;
    using TileTotal = PartSizes<u32>;
    using Note = PartSizes<u16>; // the sizes within the warp
    using Part = InputTile<decltype(Arguments::source), Policy>;
    using Workspace = NoWorkspace;

    explicit JITPRIM_DEVICE PartitionSteps(const Arguments& given)
        : arguments(given), first_test(given.first_test.instance()), second_test(given.second_test.instance()) {}

    template <class Visit>
    JITPRIM_DEVICE void for_each_input(Part& part, Visit visit) const {
        visit(arguments.source, part);
    }

    template <class Sizes>
    JITPRIM_DEVICE Sizes join(Sizes left, Sizes right) const {
        return {left.first + right.first, left.second + right.second};
    }

    static JITPRIM_DEVICE Total widen(TileTotal sizes) { return {sizes.first, sizes.second}; }

    template <class Publish>
    JITPRIM_DEVICE Note summarize(Part& part, const WarpItems& items, Publish publish) {
        const auto past_end = run_positions_from<items_per_lane>(items.count);
        const Chosen firsts = select(part, past_end, first_test);
        const Chosen seconds = select(part, past_end | firsts.bits, second_test);
        publish(TileTotal{firsts.count, seconds.count});
        pack(part, firsts, seconds);
        return {static_cast<u16>(firsts.count), static_cast<u16>(seconds.count)};
    }

    JITPRIM_DEVICE void finish(Part& part, Workspace& /*none*/, const WarpItems& items, Note own, Total before) const {
        const u32 chosen = own.first + own.second;
        store_chosen(part, 0, own.first, arguments.first_out, before.first);
        store_chosen(part, own.first, own.second, arguments.second_out, before.second);
        store_chosen(part, chosen, items.count - chosen, arguments.rest_out,
                     items.first - before.first - before.second);
        if (items.ends_grid && lane_index() == 0) {
            store_converted(arguments.counts_out, 0, before.first + own.first);
            store_converted(arguments.counts_out, 1, before.second + own.second);
        }
    }

private:
    static constexpr u32 items_per_lane = Policy::items_per_lane;
    using Chosen = Selection<RunMask<items_per_lane>>;

    // Packs the three parts in order. Slots past the last item end up behind the third part.
    static JITPRIM_DEVICE void pack(Part& tile, const Chosen& firsts, const Chosen& seconds) {
        u32 first = firsts.before;
        u32 second = firsts.count + seconds.before;
        const u32 rest = 2 * firsts.count + seconds.count + lane_index() * items_per_lane;
        const auto own = lift_run(tile);
#pragma unroll
        for (u32 item = 0; item < items_per_lane; ++item) {
            const bool is_first = firsts.has(item);
            const bool is_second = seconds.has(item);
            const u32 slot = is_first ? first : is_second ? second : rest + item - (first + second);
            store_item(&tile.packed(slot), own.items[item]);
            first += is_first;
            second += is_second;
        }
        sync_warp();
    }

    const Arguments& arguments;
    decltype(arguments.first_test.instance()) first_test;
    decltype(arguments.second_test.instance()) second_test;
};

template <class Arguments, class Policy>
using Partition = OnePass<PartitionSteps, Arguments, Policy>;

} // namespace jitprim

#endif
