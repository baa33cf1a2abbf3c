// Chooses items of a warp's tile, packs them at its front in order, and stores them.
//
// Each lane works through its own run. That takes a third of the instructions of a vote for each row, and a kernel that
// keeps up with memory has few instructions to spare.
#ifndef JITPRIM_WARP_TILE_SELECT_CUH
#define JITPRIM_WARP_TILE_SELECT_CUH

#include "../warp/scan.cuh"
#include "../warp/tile_transfer.cuh"

namespace jitprim {

// The items that a warp has chosen. The whole warp constructs this together.
template <class Mask>
struct Selection {
    Mask bits;  // one for each item of the lane's run
    u32 before; // how many the earlier lanes chose
    u32 count;  // how many the whole warp chose

    explicit JITPRIM_DEVICE Selection(Mask own_bits) : bits(own_bits) {
        auto add = [](u32 left, u32 right) { return left + right; };
        const u32 through = warp_scan<5>(count_ones(bits), add, lane_index());
        before = through - count_ones(bits);
        count = shuffle(through, warp_lanes - 1);
    }

    JITPRIM_DEVICE bool has(u32 item) const { return (bits >> item & 1) != 0; }
};

// Calls `test(item, counts)` on the lane's run, in order. Gives a bit for each item that passes and is not `skipped`.
template <class Tile, class Test, class Mask = typename Tile::Mask>
JITPRIM_DEVICE Mask test_run(Tile& tile, Mask skipped, Test test) {
    Mask bits = 0;
    // With narrow items, a test of `skipped` for each item would cost too much. So the few warps that skip any item
    // take a slow path, and the others do not test.
    if constexpr (sizeof(typename Tile::Item) <= 2) {
        if (ballot(skipped != 0) != 0) {
#pragma unroll 1
            for (u32 item = 0; (skipped ^ whole_run<Tile::items_per_lane>) >> item != 0 || item == 0; ++item)
                bits |= Mask{test(tile[lane_index() * Tile::items_per_lane + item], (skipped >> item & 1) == 0)}
                        << item;
            return bits & ~skipped;
        }
        skipped = 0;
    }
#pragma unroll
    for (u32 done = 0; done < Tile::items_per_lane; done += Tile::step) {
        const auto items = tile.template read<Tile::step>(done);
#pragma unroll
        for (u32 item = 0; item < Tile::step; ++item) {
            if (test(items.items[item], (skipped >> (done + item) & 1) == 0))
                bits |= Mask{1} << (done + item);
        }
    }
    return bits & ~skipped;
}

template <class Tile, class Predicate, class Mask>
JITPRIM_DEVICE Selection<Mask> select(Tile& tile, Mask skipped, Predicate& predicate) {
    return Selection<Mask>(test_run(tile, skipped, [&](const typename Tile::Item& item, bool counts) {
        return !counts || convert<bool>(predicate(item));
    }));
}

// The keys that differ from the one before them. The tile begins at item `first` of `source`.
template <class Tile, class Input, class Equal, class Mask = typename Tile::Mask>
JITPRIM_DEVICE Selection<Mask> select_heads(Tile& keys, const Input& source, u64 first, u32 count, Equal& equal) {
    using Key = typename Tile::Item;
    const u32 lane = lane_index();
    Key previous = keys[larger(lane * Tile::items_per_lane, 1U) - 1];
    if (lane == 0 && first != 0 && count != 0)
        previous = source.at(first - 1);
    const Mask very_first = lane == 0 && first == 0 && count != 0;
    const auto differs = [&](const Key& key, bool counts) {
        const bool is_head = !counts || !convert<bool>(equal(previous, key));
        previous = key;
        return is_head;
    };
    return Selection<Mask>(very_first |
                           test_run(keys, run_positions_from<Tile::items_per_lane>(count) | very_first, differs));
}

// The selector for pick_bytes() that moves the `chosen` bytes of a word to its front, and zeros behind them. Its
// upper half is the number of bits that those bytes have.
JITPRIM_DEVICE u32 packing_selector(u32 chosen) {
    u32 selector = 0x4444;
#pragma unroll
    for (u32 byte = 4; byte-- != 0;) {
        if ((chosen >> byte & 1) != 0)
            selector = selector << 4 | byte;
    }
    return (selector & 0xffff) | count_ones(chosen % 16) * 8 << 16;
}

// Bytes are packed four at a time. A lane stores the words that it completes. It then adds its last bytes to the word
// that a later lane may have completed.
template <class Tile, class Mask>
JITPRIM_DEVICE void pack_bytes(Tile& tile, const Selection<Mask>& chosen) {
    constexpr u32 run_words = Tile::items_per_lane / 4;
    const u32 selectors = packing_selector(lane_index()); // Lane n has the selector for the low four bits of n.
    const auto own = lift_run(reinterpret_cast<WarpTile<u32, run_words, false>&>(tile));
    auto* const words = reinterpret_cast<u32*>(&tile);
    u32* next = words + chosen.before / 4;
    u32 pending = 0;
    u32 pending_bits = chosen.before % 4 * 8;
#pragma unroll
    for (u32 word = 0; word < run_words; ++word) {
        const u32 selector = shuffle(selectors, static_cast<u32>(chosen.bits >> 4 * word) % warp_lanes);
        const u64 joined = u64{pick_bytes(own.items[word], 0, selector)} << pending_bits | pending;
        pending_bits += selector >> 16;
        pending = static_cast<u32>(joined);
        if (pending_bits >= 32) {
            *next++ = pending;
            pending = static_cast<u32>(joined >> 32);
            pending_bits -= 32;
        }
    }
    sync_warp();
#pragma unroll
    for (u32 byte = 0; byte < 3; ++byte) {
        if (8 * byte < pending_bits && static_cast<u32>(next - words) * 4 + byte >= chosen.before)
            reinterpret_cast<u8*>(next)[byte] = static_cast<u8>(pending >> 8 * byte);
    }
}

template <class Tile, class Mask>
JITPRIM_DEVICE void pack_chosen(Tile& tile, const Selection<Mask>& chosen) {
    if constexpr (sizeof(typename Tile::Item) == 1 && Tile::items_per_lane % 4 == 0 && !Tile::is_padded) {
        pack_bytes(tile, chosen);
    } else {
        const auto own = lift_run(tile);
        u32 next = chosen.before;
#pragma unroll
        for (u32 item = 0; item < Tile::items_per_lane; ++item) {
            auto& slot = tile.packed(next);
            if (chosen.has(item)) {
                store_item(&slot, own.items[item]);
                ++next;
            }
        }
    }
    sync_warp();
}

// Writes the `count` packed items from `begin` on, as the results from `first` on.
template <class Tile, class Output>
JITPRIM_DEVICE void store_chosen(Tile& tile, u32 begin, u32 count, const Output& results, u64 first) {
    using T = typename Tile::Item;
    if constexpr (is_stored_as_words<T, Output> && !Tile::pads_packed_rows)
        return store_words(results, first, &tile.packed(begin), count);
    constexpr u32 rows_at_once = smaller(Tile::items_per_lane, sizeof(T) <= 8 ? 4U : 1U);
    constexpr u32 row_slots = Tile::packed_row_slots;
    // Write a few leading items first, so that each later row of an aligned array is whole cache lines.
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
