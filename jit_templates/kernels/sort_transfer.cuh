// Moves the keys and values of a merge sort between global memory and a MergeTile.
#ifndef JITPRIM_KERNELS_SORT_TRANSFER_CUH
#define JITPRIM_KERNELS_SORT_TRANSFER_CUH

#include "../block/merge_sort.cuh"
#include "../core/iterators.cuh"
#include "../kernels/merge_sort_launch.cuh"

namespace jitprim {

// Neighbouring threads move neighbouring slots. A `Slots` struct says where each of a thread's slots lies, given its
// distance `step` from the thread's first. Steps are constants, and so end up as offsets in the instructions.
struct ConsecutiveSlots {
    u64 own_index;
    i32 steps;

    JITPRIM_DEVICE ConsecutiveSlots(u64 first, u32 count)
        : own_index(first + thread_index()), steps(static_cast<i32>(count - thread_index())) {}

    JITPRIM_DEVICE bool is_used(u32 step) const { return static_cast<i32>(step) < steps; }
    JITPRIM_DEVICE u64 index(u32 step) const { return own_index + step; }
};

struct AllSlots {
    static JITPRIM_DEVICE bool is_used(u32 /*step*/) { return true; }
};

// For a team of `threads` in a block of `block_threads`.
template <class Arguments, class Policy, u32 block_threads, u32 threads = block_threads>
class SortTransfer {
    using Key = typename Arguments::Key;
    using StoredKey = typename Arguments::StoredKey;
    using Value = typename Arguments::StoredValue;
    static constexpr u32 items_per_lane = Policy::items_per_lane;
    using Tile = MergeTile<Key, items_per_lane, Policy::expects_bare_keys != 0>;

public:
    const Tile tile;

    explicit JITPRIM_DEVICE SortTransfer(const MergeSortLaunch& launch) : tile(tile_of_team(launch)) {}

    template <class Slots, class KeyAt>
    JITPRIM_DEVICE void load(const Slots& slots, KeyAt key_at) const {
        Key loaded[items_per_lane]{};
#pragma unroll
        for (u32 row = 0; row < items_per_lane; ++row) {
            if (slots.is_used(row * threads))
                loaded[row] = convert<Key>(key_at(row * threads));
        }
        Key* const own = tile.keys + thread_index() % threads;
#pragma unroll
        for (u32 row = 0; row < items_per_lane; ++row)
            own[row * threads] = loaded[row];
    }

    // Fills the tile of a whole block anew, and synchronises the block. `key_at` takes a slot.
    template <class KeyAt>
    JITPRIM_DEVICE void reload_unsorted(u32 count, KeyAt key_at) const {
#pragma unroll 1
        for (u32 slot = thread_index(); slot < count; slot += threads) {
            tile.keys[slot] = convert<Key>(key_at(slot));
            if (tile.origins != nullptr)
                tile.origins[slot] = static_cast<u16>(slot);
        }
        sync_block();
    }

    // Writes to a side, or if `is_last` to the outputs, which are side 0 unless they are iterators. `value_at` takes a
    // slot of the tile as it was loaded.
    template <class Slots, class ValueAt>
    JITPRIM_DEVICE void store(const Arguments& arguments, u32 side_number, bool is_last, const Slots& slots,
                              ValueAt value_at) const {
        if constexpr (Policy::writes_iterators != 0) {
            if (is_last) {
#pragma unroll 4
                for (u32 step = 0; step < items_per_lane * threads; step += threads) {
                    if (slots.is_used(step))
                        store_converted(arguments.keys_out, slots.index(step),
                                        tile.keys[thread_index() % threads + step]);
                }
                return store_values(arguments.values_out, slots, value_at);
            }
        }
        const SortSide& side = arguments.launch.sides[side_number];
        store_keys(static_cast<StoredKey*>(side.keys), slots);
        store_values(Pointer<Value>{static_cast<Value*>(side.values)}, slots, value_at);
    }

private:
    template <class Output, class Slots, class ValueAt>
    JITPRIM_DEVICE void store_values(const Output& values, const Slots& slots, ValueAt value_at) const {
        if (tile.origins == nullptr)
            return;
        // The compiler cannot know that the stores do not alias the loads, so the loads are batched by hand.
        constexpr u32 batch = sizeof(Value) <= 8 ? 6 : sizeof(Value) <= 16 ? 3 : 1;
        const u16* const origins = tile.origins + thread_index() % threads;
#pragma unroll 1
        for (u32 first = 0; first < items_per_lane; first += batch) {
            Value loaded[batch]{}; // Left undefined, they would occupy registers through the whole sort.
#pragma unroll
            for (u32 one = 0; one < batch; ++one) {
                if (first + one < items_per_lane && slots.is_used((first + one) * threads))
                    loaded[one] = convert<Value>(value_at(origins[(first + one) * threads]));
            }
#pragma unroll
            for (u32 one = 0; one < batch; ++one) {
                if (first + one < items_per_lane && slots.is_used((first + one) * threads))
                    store_converted(values, slots.index((first + one) * threads), loaded[one]);
            }
        }
    }

    template <class Slots>
    JITPRIM_DEVICE void store_keys(StoredKey* keys, const Slots& slots) const {
        const Key* const own = tile.keys + thread_index() % threads;
#pragma unroll
        for (u32 row = 0; row < items_per_lane; ++row) {
            if (slots.is_used(row * threads))
                keys[slots.index(row * threads)] = convert<StoredKey>(own[row * threads]);
        }
    }

    // A full tile takes no test for each row, since those tests would quadruple the instructions.
    JITPRIM_DEVICE void store_keys(StoredKey* keys, const ConsecutiveSlots& slots) const {
        const Key* const own = tile.keys + thread_index() % threads;
        StoredKey* const out = keys + slots.own_index;
        // With a spare thread, not even a whole tile fills its last row.
        constexpr u32 whole_rows = items_per_lane - Policy::merges_four;
        if (slots.is_used((whole_rows - 1) * threads)) {
#pragma unroll
            for (u32 row = 0; row < items_per_lane; ++row) {
                if (row < whole_rows || slots.is_used(row * threads))
                    out[row * threads] = convert<StoredKey>(own[row * threads]);
            }
            return;
        }
#pragma unroll 1
        for (u32 step = 0; slots.is_used(step); step += threads)
            out[step] = convert<StoredKey>(own[step]);
    }

    static JITPRIM_DEVICE Tile tile_of_team(const MergeSortLaunch& launch) {
        constexpr u64 key_bytes = merge_key_bytes(threads, items_per_lane, sizeof(Key));
        constexpr u32 teams = block_threads / threads;
        const u32 team = teams == 1 ? 0 : thread_index() / threads;
        u8* const shared = dynamic_shared<u8>();
        u16* const origins = reinterpret_cast<u16*>(shared + teams * key_bytes) + team * threads * items_per_lane;
        const bool has_values = Policy::may_have_values && launch.moves_values != 0;
        return {reinterpret_cast<Key*>(shared + team * key_bytes), has_values ? origins : nullptr,
                thread_index() % threads * items_per_lane};
    }
};

} // namespace jitprim

#endif
