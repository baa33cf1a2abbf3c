// Moves consecutive items between iterators and a warp's tile.
#ifndef JITPRIM_WARP_TILE_TRANSFER_CUH
#define JITPRIM_WARP_TILE_TRANSFER_CUH

#include "../core/source.cuh"
#include "../core/vectors.cuh"
#include "../warp/tile.cuh"

namespace jitprim {

// Makes all that the warp has started to load visible to it.
JITPRIM_DEVICE void finish_tile_loads() {
    finish_copies_to_shared();
    sync_warp();
}

template <class T, u32 items_per_lane>
struct TileTransfer {
    using Tile = WarpTile<T, items_per_lane>;

    // Slots past `count` get copies of the last item, or keep what they held.
    template <class Input>
    static JITPRIM_DEVICE void start_load(Tile& tile, const Input& source, u64 first, u32 count) {
        if constexpr (moves_vectors<typename Input::Fetcher> && !Input::has_transform) {
            if (const auto* const items = source.items().data + static_cast<i64>(first);
                count == Tile::size && is_aligned_for<vector_items>(items)) {
                const auto* const own = reinterpret_cast<const Words*>(items) + lane_index();
#pragma unroll
                for (u32 row = 0; row < items_per_lane / vector_items; ++row)
                    start_copy_to_shared(&words_in_row(tile, row), own + row * warp_lanes);
                return;
            }
        }
        constexpr u32 rows_in_flight =
            smaller(items_per_lane, larger(sizeof(T), sizeof(typename Input::Item)) <= 8 ? 8U : 2U);
#pragma unroll 1
        for (u32 done = 0; done * warp_lanes < count; done += rows_in_flight) {
            typename Input::Item items[rows_in_flight];
#pragma unroll
            for (u32 row = 0; row < rows_in_flight; ++row)
                items[row] = source.items().load(first + smaller((done + row) * warp_lanes + lane_index(), count - 1));
#pragma unroll
            for (u32 row = 0; row < rows_in_flight; ++row)
                tile.set_in_row(done + row, source.map(items[row]));
        }
    }

    template <class Output>
    static JITPRIM_DEVICE void store(Tile& tile, const Output& results, u64 first, u32 count) {
        if constexpr (moves_vectors<Output>) {
            if (auto* const items = results.data + static_cast<i64>(first);
                count == Tile::size && is_aligned_for<vector_items>(items)) {
                auto* const own = items + lane_index() * vector_items;
#pragma unroll
                for (u32 row = 0; row < items_per_lane / vector_items; ++row)
                    store_packed<vector_items>(own + row * warp_lanes * vector_items, words_in_row(tile, row));
                return;
            }
        }
#pragma unroll(unroll_for <T, 4>)
        for (u32 position = lane_index(); position < count; position += warp_lanes)
            store_converted(results, first + position, tile[position]);
    }

private:
    using Words = Storage<vector_bytes, vector_bytes>;
    static constexpr u32 vector_items = vector_bytes % sizeof(T) == 0 ? vector_bytes / sizeof(T) : 0;

    // An array whose items have the very bytes of the tile's.
    template <class Iterator, class Item = typename Iterator::Value>
    static constexpr bool moves_vectors = vector_items != 0 &&
                                          (items_per_lane >= vector_items) && is_same<Iterator, Pointer<Item>> &&
                                          (is_same<Item, T> || is_storage<T>);

    static JITPRIM_DEVICE Words& words_in_row(Tile& tile, u32 row) {
        return reinterpret_cast<Words&>(tile.template in_row<vector_items>(row));
    }
};

} // namespace jitprim

#endif
