// Select and unique by key: keeps the keys that pass a test, in order, each with its value.
#ifndef JITPRIM_KERNELS_COMPACT_CUH
#define JITPRIM_KERNELS_COMPACT_CUH

#include "../grid/one_pass.cuh"
#include "../warp/tile_select.cuh"

namespace jitprim {

// If Policy::tests_neighbours, a key is kept unless `test` finds it equal to the one before it.
template <class Arguments, class Policy>
struct CompactSteps {
    using Total = u64; // the number of kept items
    using TileTotal = u32;

    // Packing normally happens while the warp waits for the earlier tiles' totals, and so costs no time. But in the
    // ring, a warp that tests narrow keys is too busy, and leaves packing to finish(). A Note is then the lane's mask
    // of kept items. Otherwise it is the warp's count.
    static constexpr bool packs_late = Policy::uses_ring != 0 && sizeof(typename decltype(Arguments::keys)::Value) <= 2;
    using Mask = RunMask<Policy::items_per_lane>;
    using Note = Choose<packs_late, Mask, u32>;
    using Workspace = NoWorkspace;

    struct Part {
        InputTile<decltype(Arguments::keys), Policy> keys;
        Choose<Policy::has_values != 0, InputTile<decltype(Arguments::values), Policy>, u8> values;
    };

    explicit JITPRIM_DEVICE CompactSteps(const Arguments& given) : arguments(given), test(given.test.instance()) {}

    template <class Visit>
    JITPRIM_DEVICE void for_each_input(Part& part, Visit visit) const {
        visit(arguments.keys, part.keys);
        if constexpr (Policy::has_values)
            visit(arguments.values, part.values);
    }

    template <class Count>
    JITPRIM_DEVICE Count join(Count left, Count right) const {
        return left + right;
    }

    static JITPRIM_DEVICE Total widen(TileTotal count) { return count; }

    template <class Publish>
    JITPRIM_DEVICE Note summarize(Part& part, const WarpItems& items, Publish publish) {
        const auto kept = choose(part, items);
        publish(kept.count);
        return note_for(part, kept);
    }

    JITPRIM_DEVICE void finish(Part& part, Workspace& /*none*/, const WarpItems& items, Note note, Total before) const {
        auto kept = static_cast<u32>(note);
        if constexpr (packs_late)
            kept = pack(part, Selection<Mask>(note));
        if constexpr (Policy::writes_keys)
            store_chosen(part.keys, 0, kept, arguments.keys_out, before);
        if constexpr (Policy::has_values)
            store_chosen(part.values, 0, kept, arguments.values_out, before);
        if (items.ends_grid && lane_index() == 0)
            store_converted(arguments.count_out, 0, before + kept);
    }

protected:
    static JITPRIM_DEVICE Note note_for(Part& part, const Selection<Mask>& kept) {
        if constexpr (packs_late)
            return kept.bits;
        else
            return pack(part, kept);
    }

    static JITPRIM_DEVICE u32 pack(Part& part, const Selection<Mask>& kept) {
        if constexpr (Policy::writes_keys)
            pack_chosen(part.keys, kept);
        if constexpr (Policy::has_values)
            pack_chosen(part.values, kept);
        return kept.count;
    }

    JITPRIM_DEVICE auto choose(Part& part, const WarpItems& items) {
        if constexpr (Policy::tests_neighbours)
            return select_heads(part.keys, arguments.keys, items.first, items.count, test);
        else
            return select(part.keys, run_positions_from<Policy::items_per_lane>(items.count), test);
    }

    const Arguments& arguments;
    decltype(arguments.test.instance()) test;
};

template <class Arguments, class Policy>
using Compact = OnePass<CompactSteps, Arguments, Policy>;

} // namespace jitprim

#endif
