// Moves the keys and values of a merge sort between global memory and a MergeTile.
#ifndef JITPRIM_KERNELS_SORT_TRANSFER_CUH
#define JITPRIM_KERNELS_SORT_TRANSFER_CUH

#include "../block/merge_sort.cuh"
#include "../kernels/merge_sort_launch.cuh"

namespace jitprim {

// For a team of `threads` in a block of `block_threads`. Neighbouring threads move neighbouring slots. The callers give
// functions of a slot: whether it `is_used`, the `index` that it is written to, and what is read for it.
template <class Arguments, class Policy, u32 block_threads, u32 threads = block_threads>
class SortTransfer {
    using Key = typename Arguments::Key;
    using StoredKey = typename Arguments::StoredKey;
    using Value = typename Arguments::StoredValue;
    static constexpr u32 items = Policy::items_per_lane;

public:
    const MergeTile<Key, items> tile;

    explicit JITPRIM_DEVICE SortTransfer(const MergeSortLaunch& launch) : tile(tile_of_team(launch)) {}

    template <class IsUsed, class KeyAt>
    JITPRIM_DEVICE void load(IsUsed is_used, KeyAt key_at) const {
        Key loaded[items];
#pragma unroll
        for (u32 row = 0; row < items; ++row) {
            if (is_used(slot_in(row)))
                loaded[row] = convert<Key>(key_at(slot_in(row)));
        }
#pragma unroll
        for (u32 row = 0; row < items; ++row) {
            if (is_used(slot_in(row)))
                tile.keys[slot_in(row)] = loaded[row];
        }
    }

    template <class IsUsed, class Index, class ValueAt>
    JITPRIM_DEVICE void store(const SortSide& side, IsUsed is_used, Index index, ValueAt value_at) const {
        auto* const keys = static_cast<StoredKey*>(side.keys);
#pragma unroll
        for (u32 row = 0; row < items; ++row) {
            if (is_used(slot_in(row)))
                keys[index(slot_in(row))] = convert<StoredKey>(tile.keys[slot_in(row)]);
        }
        if (tile.origins == nullptr)
            return;
        // The compiler cannot know that the stores leave the loads alone, so they are batched by hand.
        constexpr u32 batch = sizeof(Value) <= 8 ? 6 : sizeof(Value) <= 16 ? 3 : 1;
        auto* const values = static_cast<Value*>(side.values);
#pragma unroll 1
        for (u32 first = 0; first < items; first += batch) {
            Value loaded[batch];
#pragma unroll
            for (u32 one = 0; one < batch; ++one) {
                if (first + one < items && is_used(slot_in(first + one)))
                    loaded[one] = convert<Value>(value_at(tile.origins[slot_in(first + one)]));
            }
#pragma unroll
            for (u32 one = 0; one < batch; ++one) {
                if (first + one < items && is_used(slot_in(first + one)))
                    values[index(slot_in(first + one))] = loaded[one];
            }
        }
    }

private:
    static JITPRIM_DEVICE u32 slot_in(u32 row) {
        return row * threads + thread_index() % threads;
    }

    static JITPRIM_DEVICE MergeTile<Key, items> tile_of_team(const MergeSortLaunch& launch) {
        constexpr u64 key_bytes = merge_key_bytes(threads, items, sizeof(Key));
        constexpr u32 teams = block_threads / threads;
        const u32 team = teams == 1 ? 0 : thread_index() / threads;
        u8* const shared = dynamic_shared<u8>();
        u16* const origins = reinterpret_cast<u16*>(shared + teams * key_bytes) + team * threads * items;
        const bool has_values = Policy::may_have_values && launch.sides[0].values != nullptr;
        return {reinterpret_cast<Key*>(shared + team * key_bytes), has_values ? origins : nullptr,
                thread_index() % threads * items};
    }
};

} // namespace jitprim

#endif
