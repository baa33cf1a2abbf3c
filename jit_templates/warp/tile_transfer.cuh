// Moves consecutive items between iterators and a warp's tile.
#ifndef JITPRIM_WARP_TILE_TRANSFER_CUH
#define JITPRIM_WARP_TILE_TRANSFER_CUH

#include "../core/source.cuh"
#include "../warp/tile.cuh"

namespace jitprim {

// Makes all that the warp has started to load visible to it.
JITPRIM_DEVICE void finish_tile_loads() {
    finish_copies_to_shared();
    sync_warp();
}

template <class T, u32 run>
struct TileTransfer {
    using Tile = WarpTile<T, run>;

    // Slots past `count` get copies of the last item, or keep what they held.
    template <class Input>
    static JITPRIM_DEVICE void start_load(Tile& tile, const Input& source, u64 first, u32 count) {
        if constexpr (moves_vectors<typename Input::Fetcher> && !Input::has_transform) {
            if (count == Tile::items && source.items().address_of(first) % vector_bytes == 0) {
                const Words* const own = own_words(source.items(), first);
#pragma unroll
                for (u32 row = 0; row < run / vector_items; ++row)
                    start_copy_to_shared(&words_in_row(tile, row), own + row * warp_lanes);
                return;
            }
        }
        constexpr u32 rows_in_flight = smaller(run, larger(sizeof(T), sizeof(typename Input::Item)) <= 8 ? 8U : 2U);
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
            if (count == Tile::items && results.address_of(first) % vector_bytes == 0) {
                Words* const own = own_words(results, first);
#pragma unroll
                for (u32 row = 0; row < run / vector_items; ++row)
                    store_vector(own + row * warp_lanes, words_in_row(tile, row));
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
    static constexpr bool moves_vectors = vector_items != 0 && run >= vector_items&& is_same<Iterator, Pointer<Item>> &&
                                          (is_same<Item, T> || is_storage<T>);

    template <class Item>
    static JITPRIM_DEVICE Words* own_words(const Pointer<Item>& array, u64 first) {
        return reinterpret_cast<Words*>(array.data + static_cast<i64>(first)) + lane_index();
    }

    static JITPRIM_DEVICE Words& words_in_row(Tile& tile, u32 row) {
        return reinterpret_cast<Words&>(tile.template in_row<vector_items>(row));
    }
};

} // namespace jitprim

#endif
