// One warp reduces consecutive structs of an array, in order. A lane that loaded its own structs would use a small part
// of each line that it touches, so they pass through shared memory.
#ifndef JITPRIM_WARP_STAGED_REDUCE_CUH
#define JITPRIM_WARP_STAGED_REDUCE_CUH

#include "../warp/reduce.cuh"
#include "../warp/tile_slots.cuh"

namespace jitprim {

// In shared memory, one per warp.
template <class Input, u32 items_per_lane>
struct StagedReduce {
    using Value = typename Input::Value;
    using Tile = WarpTile<HeldItem<Input>, items_per_lane>;

    // Takes any positive number of items. Lane 0 gets the result.
    template <class Op>
    JITPRIM_DEVICE Value reduce(const Input& source, u64 first, u64 count, Op& op) {
        Value total{};
#pragma unroll 1
        for (u64 done = 0; done < count;) {
            const auto* const items = source.items().data + static_cast<i64>(first + done);
            const auto address = reinterpret_cast<u64>(items);
            const Slots slots = slots_for<Tile>(address, 0, static_cast<u32>(smaller<u64>(count - done, 1U << 30)));
            SlotsLoad load;
            if (address % vector_bytes == 0)
                load.start(tile, items, slots);
            else
                load_words(items, slots.end);
            load.finish(tile);

            const u32 own_count = items_in_run<items_per_lane>(slots.end);
            const Value own = fold_run(source, own_count, total, done != 0 && lane_index() == 0, op);
            total = warp_reduce(own, op, (slots.end + items_per_lane - 1) / items_per_lane);
            done += slots.end;
            sync_warp();
        }
        return total;
    }

private:
    // The widest words that the items' alignment allows.
    template <class Item>
    JITPRIM_DEVICE void load_words(const Item* items, u32 count) {
        using Word = Packed<u8, smaller<u32>(alignof(Item), vector_bytes)>;
#pragma unroll 4
        for (u32 word = lane_index(); word < count * u32{sizeof(Item) / sizeof(Word)}; word += warp_lanes)
            reinterpret_cast<Word&>(tile.byte_at(word * sizeof(Word))) = reinterpret_cast<const Word*>(items)[word];
    }

    template <class Op>
    JITPRIM_DEVICE Value fold_run(const Input& source, u32 count, Value total, bool has_total, Op& op) {
        constexpr u32 step = dividing_power(items_per_lane, VectorPhase<typename Input::Item>::period);
#pragma unroll 1
        for (u32 done = 0; done < count; done += step, has_total = true) {
            const auto items = tile.template read<step>(done);
#pragma unroll
            for (u32 item = 0; item < step; ++item) {
                if (item == 0 || done + item < count) {
                    const Value value = map_held(source, items.items[item]);
                    total = item != 0 || has_total ? op(total, value) : value;
                }
            }
        }
        return total;
    }

    Tile tile;
};

} // namespace jitprim

#endif
