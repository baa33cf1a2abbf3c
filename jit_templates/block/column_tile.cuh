// Loads a tile so that each lane of a block gets a column of consecutive items. Within a column, each warp gets the
// next `rows` items. The tile passes through shared memory, where a vector of padding follows each column.
#ifndef JITPRIM_BLOCK_COLUMN_TILE_CUH
#define JITPRIM_BLOCK_COLUMN_TILE_CUH

#include "../core/source.cuh"
#include "../core/vectors.cuh"

namespace jitprim {

// `Slot` is an unsigned integer of the items' size. `rows` is `most_rows` minus some multiple of `row_step`.
template <class Slot, u32 warps, u32 most_rows, u32 row_step>
struct ColumnTile {
    Slot* slots;
    u32 rows;
    u32 warp;

    // The position in the tile of the thread's first item.
    JITPRIM_DEVICE u32 own_first() const { return lane_index() * column_items() + warp * rows; }

    // Loads the `count` items from `first` on, and pads the tile with `filler`. The whole block calls this, and may
    // then call `take`. `landed` is an unused barrier that expects one arrival from each warp.
    template <class Input>
    JITPRIM_DEVICE void load(const Input& input, u64 first, u32 count, Slot filler, Barrier& landed) const {
        if constexpr (has_bulk_copy && is_plain_array<Input>) {
            const u64 address = input.items().address_of(first);
            if (count == warp_lanes * column_items() && (address | column_items() * sizeof(Slot)) % vector_bytes == 0)
                return load_in_bulk(address, landed);
        }
        load_by_threads(input, first, count, filler);
        sync_block();
    }

    // Reads the thread's items. The entries from `rows` on hold garbage.
    JITPRIM_DEVICE void take(Slot (&items)[most_rows]) const {
        // The size of one load. It divides the bytes of a thread and those of a column, whatever `rows` is.
        constexpr u32 piece = dividing_power((most_rows | row_step) * sizeof(Slot), vector_bytes);
        const Slot* const own = slots + own_first() + lane_index() * padding;
        copy_bytes(items, load_aligned<most_rows, Slot, piece>(own));
    }

private:
    static constexpr u32 padding = vector_bytes / sizeof(Slot);
    static constexpr u32 columns_per_warp = warp_lanes / warps;

    JITPRIM_DEVICE u32 column_items() const { return warps * rows; }

    JITPRIM_DEVICE void load_in_bulk(u64 address, Barrier& landed) const {
        if (lane_index() == 0) {
            const u32 bytes = column_items() * sizeof(Slot);
#pragma unroll
            for (u32 one = 0; one < columns_per_warp; ++one) {
                const u32 column = warp * columns_per_warp + one;
                start_bulk_copy(slots + column * (column_items() + padding), address + column * bytes, bytes, landed);
            }
            arrive(landed);
        }
        wait_for_phase(landed, 0);
    }

    // A thread past the last item loads that item again, since conditional loads would be issued one at a time.
    template <class Input>
    JITPRIM_DEVICE void load_by_threads(const Input& input, u64 first, u32 count, Slot filler) const {
        using Item = typename Input::Item;
        constexpr u32 in_flight = smaller(is_plain_array<Input> ? 8
                                          : sizeof(Item) <= 8   ? 20
                                                                : unroll_for<Item, 4>,
                                          most_rows);
        // This gives the column of every position in a tile, with no division.
        const u32 reciprocal = ~0U / column_items() + 1;
        const u32 end = (warp + 1) * rows * warp_lanes;
        const auto items = moved_on(input.items(), first);
#pragma unroll 1
        for (u32 own = warp * rows * warp_lanes + lane_index(); own < end; own += in_flight * warp_lanes) {
            Item loaded[in_flight];
#pragma unroll
            for (u32 row = 0; row < in_flight; ++row)
                loaded[row] = items.load(smaller(own + row * warp_lanes, smaller(count, end) - 1));
#pragma unroll
            for (u32 row = 0; row < in_flight; ++row) {
                const u32 position = smaller(own + row * warp_lanes, end - 1);
                const auto slot = from_bytes<Slot>(input.map(loaded[row]));
                slots[position + multiply_high(position, reciprocal) * padding] = position < count ? slot : filler;
            }
        }
    }
};

} // namespace jitprim

#endif
