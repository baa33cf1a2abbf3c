// Chooses items of a warp's tile, packs them at its front in order, and stores them.
//
// Each lane works through its own run. That takes a third of the instructions of a vote for each row, and at the speed
// of memory there are few to spare.
#ifndef JITPRIM_WARP_TILE_SELECT_CUH
#define JITPRIM_WARP_TILE_SELECT_CUH

#include "../core/iterators.cuh"
#include "../warp/scan.cuh"
#include "../warp/tile.cuh"

namespace jitprim {

// The whole warp makes one.
struct Selection {
    u32 bits;   // one for each item of the lane's run
    u32 before; // how many the earlier lanes chose
    u32 count;  // of the warp

    explicit JITPRIM_DEVICE Selection(u32 own_bits) : bits(own_bits) {
        auto add = [](u32 left, u32 right) { return left + right; };
        const u32 through = warp_scan<5>(count_ones(bits), add, lane_index());
        before = through - count_ones(bits);
        count = shuffle(through, warp_lanes - 1);
    }

    JITPRIM_DEVICE bool has(u32 item) const { return (bits >> item & 1) != 0; }
};

// Calls `test(item, counts)` on the lane's run, in order. Gives a bit for each item that passes and is not `skipped`.
template <class T, u32 items_per_lane, class Test>
JITPRIM_DEVICE u32 test_run(WarpTile<T, items_per_lane>& tile, u32 skipped, Test test) {
    using Tile = WarpTile<T, items_per_lane>;
    u32 bits = 0;
#pragma unroll
    for (u32 done = 0; done < items_per_lane; done += Tile::step) {
        const typename Tile::Step items = tile.own_step(done);
#pragma unroll
        for (u32 item = 0; item < Tile::step; ++item) {
            if (test(items.items[item], (skipped >> (done + item) & 1) == 0))
                bits |= 1U << (done + item);
        }
    }
    return bits & ~skipped;
}

template <class T, u32 items_per_lane, class Predicate>
JITPRIM_DEVICE Selection select(WarpTile<T, items_per_lane>& tile, u32 skipped, Predicate& predicate) {
    return Selection(
        test_run(tile, skipped, [&](const T& item, bool counts) { return !counts || convert<bool>(predicate(item)); }));
}

// The keys that differ from the one before them. The tile begins at item `first` of `source`.
template <class T, u32 items_per_lane, class Input, class Equal>
JITPRIM_DEVICE Selection select_heads(WarpTile<T, items_per_lane>& keys, const Input& source, u64 first, u32 count,
                                      Equal& equal) {
    const u32 lane = lane_index();
    T previous = keys[larger(lane * items_per_lane, 1U) - 1];
    if (lane == 0 && first != 0 && count != 0)
        previous = source.at(first - 1);
    const u32 very_first = lane == 0 && first == 0 && count != 0;
    return Selection(very_first | test_run(keys, run_positions_from<items_per_lane>(count) | very_first,
                                           [&](const T& key, bool counts) {
                                               const bool differs = !counts || !convert<bool>(equal(previous, key));
                                               previous = key;
                                               return differs;
                                           }));
}

// Takes the lane's run out of the tile, which must be visible to the whole warp, so that it can be packed.
template <class T, u32 items_per_lane>
JITPRIM_DEVICE Vector<T, items_per_lane> lift_run(WarpTile<T, items_per_lane>& tile) {
    const Vector<T, items_per_lane> own = tile.own_run();
    sync_warp();
    return own;
}

template <class T, u32 items_per_lane>
JITPRIM_DEVICE void pack_chosen(WarpTile<T, items_per_lane>& tile, const Selection& chosen) {
    const Vector<T, items_per_lane> own = lift_run(tile);
    u32 next = chosen.before;
#pragma unroll
    for (u32 item = 0; item < items_per_lane; ++item) {
        T& slot = tile.packed(next);
        if (chosen.has(item)) {
            slot = own.items[item];
            ++next;
        }
    }
    sync_warp();
}

// Writes the `count` packed items from `begin` on, as the results from `first` on.
template <class T, u32 items_per_lane, class Output>
JITPRIM_DEVICE void store_chosen(WarpTile<T, items_per_lane>& tile, u32 begin, u32 count, const Output& results,
                                 u64 first) {
    constexpr u32 rows_at_once = smaller(items_per_lane, sizeof(T) <= 8 ? 4U : 1U);
    constexpr u32 row_slots = WarpTile<T, items_per_lane>::packed_row_slots;
    // After these, each row of an aligned array is whole cache lines.
    const u32 lead = smaller(static_cast<u32>(0 - first) % warp_lanes, count);
    if (lane_index() < lead)
        store_converted(results, first + lane_index(), tile.packed(begin + lane_index()));
    begin += lead;
    count -= lead;
    first += lead;

    const T* slots = &tile.packed(begin + lane_index());
    u64 index = first + lane_index();
#pragma unroll 1
    for (auto left = static_cast<i32>(count - lane_index()); left > 0; left -= rows_at_once * warp_lanes) {
#pragma unroll
        for (u32 row = 0; row < rows_at_once; ++row) {
            if (left > static_cast<i32>(row * warp_lanes))
                store_converted(results, index + row * warp_lanes, slots[row * row_slots]);
        }
        slots += rows_at_once * row_slots;
        index += rows_at_once * warp_lanes;
    }
}

} // namespace jitprim

#endif
