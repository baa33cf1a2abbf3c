// Moves consecutive items between iterators and a warp's tile.
#ifndef JITPRIM_WARP_TILE_TRANSFER_CUH
#define JITPRIM_WARP_TILE_TRANSFER_CUH

#include "../core/source.cuh"
#include "../warp/tile.cuh"

namespace jitprim {

// Whether the iterator is an array whose items can be copied as the bytes of a T.
template <class Iterator, class T, class Item = typename Iterator::Value>
constexpr bool is_array_of = is_same<Iterator, Pointer<Item>> && (is_same<Item, T> || is_storage<T>);

// What a tile holds for an item that it has not mapped yet. A struct that needs no mapping is held as its accumulator,
// which has the better alignment.
template <class Input, class Item = typename Input::Item>
using HeldItem = Choose<is_storage<Item> && !Input::has_transform, typename Input::Value, Item>;

template <class Input>
JITPRIM_DEVICE typename Input::Value map_held(const Input& source, const HeldItem<Input>& item) {
    if constexpr (is_same<HeldItem<Input>, typename Input::Item>)
        return source.map(item);
    else
        return item;
}

// Calls visit(row) for each row of vectors in which the lane has one.
template <class Tile, class Visit>
JITPRIM_DEVICE void for_each_vector_row(Visit visit) {
    constexpr u32 rows = divide_up(Tile::vectors, warp_lanes);
#pragma unroll(rows <= 16 ? rows : 4)
    for (u32 row = 0; row < rows; ++row) {
        if (Tile::vectors % warp_lanes == 0 || row * warp_lanes + lane_index() < Tile::vectors)
            visit(row);
    }
}

// Slots past `count` get copies of the last item, or keep what they held.
template <class Tile, class Input>
JITPRIM_DEVICE void start_tile_load(Tile& tile, const Input& source, u64 first, u32 count) {
    using T = typename Tile::Item;
    if constexpr (is_array_of<typename Input::Fetcher, T> && !Input::has_transform) {
        if (const u64 address = source.items().address_of(first); count == Tile::size && address % vector_bytes == 0) {
            const auto* const own = reinterpret_cast<const VectorWords*>(source.items().data + first) + lane_index();
            for_each_vector_row<Tile>(
                [&](u32 row) { start_copy_to_shared(&tile.vector_in_row(row), own + row * warp_lanes); });
            return;
        }
    }
    constexpr u32 rows_in_flight =
        smaller(Tile::items_per_lane, larger(sizeof(T), sizeof(typename Input::Item)) <= 8 ? 8U : 2U);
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

// Makes all that the warp has started to load visible to it.
JITPRIM_DEVICE void finish_tile_loads() {
    finish_copies_to_shared();
    sync_warp();
}

// Storing item by item wastes most of each store if the items are narrow, and does not coalesce if an item takes
// several stores.
template <class T, class Output, class Item = typename Output::Value>
constexpr bool is_stored_as_words = is_array_of<Output, T> &&
                                    (sizeof(Item) < 4 || sizeof(Item) > smaller<u32>(alignof(Item), vector_bytes));

// Copies `count` items from shared memory to an array, in whole lines whatever the two alignments.
template <class Output, class T>
JITPRIM_DEVICE void store_words(const Output& results, u64 first, const T* items, u32 count) {
    constexpr bool has_loose_bytes = alignof(typename Output::Value) < 4;
    constexpr u32 rows_at_once = 4;
    const u32 lane = lane_index();
    auto* to = reinterpret_cast<u8*>(results.data + first);
    const auto* from = reinterpret_cast<const u8*>(items);
    u32 bytes = count * sizeof(T);
    if constexpr (has_loose_bytes) {
        const u32 head = smaller(static_cast<u32>(0 - reinterpret_cast<u64>(to)) % 4, bytes);
        const u32 tail = (bytes - head) % 4;
        if (const u32 byte = lane < head ? lane : bytes - tail + lane - head; lane < head + tail)
            to[byte] = from[byte];
        to += head;
        from += head;
        bytes -= head;
    }
    const u32 skipped = has_loose_bytes ? reinterpret_cast<u64>(from) % 4 : 0;
    const auto* const words = reinterpret_cast<const u32*>(from - skipped);
    // The first row begins on the cache line before `to`.
    const auto words_into_line = static_cast<i32>(reinterpret_cast<u64>(to) % cache_line_bytes / 4);
#pragma unroll 1
    for (i32 own = static_cast<i32>(lane) - words_into_line; own < static_cast<i32>(bytes / 4);
         own += rows_at_once * warp_lanes) {
#pragma unroll
        for (u32 row = 0; row < rows_at_once; ++row) {
            if (const u32 word = own + row * warp_lanes; word < bytes / 4)
                reinterpret_cast<u32*>(to)[word] = word_after(words + word, skipped);
        }
    }
}

template <class Tile, class Output>
JITPRIM_DEVICE void store_tile(Tile& tile, const Output& results, u64 first, u32 count) {
    using T = typename Tile::Item;
    if constexpr (is_array_of<Output, T>) {
        if (count == Tile::size && results.address_of(first) % vector_bytes == 0) {
            auto* const own = reinterpret_cast<VectorWords*>(results.data + first) + lane_index();
            for_each_vector_row<Tile>([&](u32 row) { store_vector(own + row * warp_lanes, tile.vector_in_row(row)); });
            return;
        }
    }
    if constexpr (is_stored_as_words<T, Output> && !Tile::is_padded) {
        store_words(results, first, &tile[0], count);
    } else {
#pragma unroll(unroll_for <T, 4>)
        for (u32 position = lane_index(); position < count; position += warp_lanes)
            store_converted(results, first + position, tile[position]);
    }
}

} // namespace jitprim

#endif
