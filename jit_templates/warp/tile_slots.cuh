// Moves items between an array and a warp's tile in whole vectors, wherever they begin and end.
//
// The tile lies over the array such that its first slot is on a vector boundary. So the items may begin at a later
// slot, and the slots around them hold nothing.
#ifndef JITPRIM_WARP_TILE_SLOTS_CUH
#define JITPRIM_WARP_TILE_SLOTS_CUH

#include "../warp/tile_transfer.cuh"

namespace jitprim {

// The slots of a tile that hold items. The same in every lane.
struct Slots {
    u32 begin;
    u32 end;

    JITPRIM_DEVICE u32 count() const { return end - begin; }

    // A bit for each slot of the lane's run that holds an item.
    template <u32 items_per_lane>
    JITPRIM_DEVICE u32 in_run() const {
        return run_positions_from<items_per_lane>(begin) & ~run_positions_from<items_per_lane>(end);
    }

    // The same without the tile's first item.
    template <u32 items_per_lane>
    JITPRIM_DEVICE u32 later_in_run() const {
        return Slots{begin + 1, end}.in_run<items_per_lane>();
    }
};

// How the items of an array fall on vector boundaries.
template <class Item>
struct VectorPhase {
    static constexpr u32 unit = dividing_power(sizeof(Item), vector_bytes);
    // The number of items from one that is on a boundary to the next such item.
    static constexpr u32 period = vector_bytes / unit;

    // An array of structs can lie such that none of its items is on a boundary.
    static JITPRIM_DEVICE bool meets_boundaries(u64 address) { return alignof(Item) >= unit || address % unit == 0; }

    static JITPRIM_DEVICE u32 items_past_boundary(u64 address) {
        constexpr u32 odd = sizeof(Item) / unit;
        constexpr u32 inverse = odd * odd * odd; // The fourth power of an odd number is 1, modulo 16.
        return static_cast<u32>(address) / unit * inverse % period;
    }
};

// The slots, from slot `begin` on, for as many of the `left` items at `address` as fit. A tile that is not the last
// stops on a cache line, or else on a vector boundary, so that the tiles after it are aligned.
template <class Tile, class Item = typename Tile::Item>
JITPRIM_DEVICE Slots slots_for(u64 address, u32 begin, u32 left) {
    u32 lead = VectorPhase<Item>::items_past_boundary(address);
    if constexpr (vector_bytes % sizeof(Item) == 0)
        lead = static_cast<u32>(address) / sizeof(Item) % smaller<u32>(cache_line_bytes / sizeof(Item), Tile::size);
    return {begin, begin + (begin + left <= Tile::size ? left : Tile::size - lead)};
}

// The vectors that some slots fill, and the loose bytes in the two vectors at their ends. Those two vectors may reach
// past the array, so they are moved byte by byte, each by half of the lanes.
template <class Tile>
struct SlotPieces {
    using Item = typename Tile::Item;

    explicit JITPRIM_DEVICE SlotPieces(const Slots& slots)
        : begin(slots.begin * sizeof(Item)), end(slots.end * sizeof(Item)),
          first_whole((begin + vector_bytes - 1) / vector_bytes) {}

    JITPRIM_DEVICE bool has_vector_in(u32 row) const {
        constexpr u32 most_skipped = divide_up((VectorPhase<Item>::period - 1) * sizeof(Item), vector_bytes);
        const u32 first = row * warp_lanes;
        return static_cast<i32>(first) < static_cast<i32>(end / vector_bytes - lane_index()) &&
               (first + 1 > most_skipped || first + lane_index() >= first_whole);
    }

    // Calls visit(byte) if the lane has a loose byte.
    template <class Visit>
    JITPRIM_DEVICE void for_loose_byte(Visit visit) const {
        if ((begin | end) % vector_bytes == 0)
            return;
        const bool takes_head = lane_index() < vector_bytes;
        const u32 tail = larger(end / vector_bytes, first_whole) * vector_bytes;
        const u32 byte = (takes_head ? begin : tail) + lane_index() % vector_bytes;
        if (byte < (takes_head ? smaller(first_whole * vector_bytes, end) : end))
            visit(byte);
    }

private:
    u32 begin;
    u32 end;
    u32 first_whole;
};

// A load of some slots of a tile. The warp can do other work between its two steps.
struct SlotsLoad {
    // `first` is the item of the first slot that has one.
    template <class Tile, class Item>
    JITPRIM_DEVICE void start(Tile& tile, const Item* first, const Slots& slots) {
        const SlotPieces<Tile> pieces(slots);
        const auto* const vectors = reinterpret_cast<const VectorWords*>(first - slots.begin);
        const VectorWords* const own = vectors + lane_index();
        for_each_vector_row<Tile>([&](u32 row) {
            start_copy_to_shared_if(pieces.has_vector_in(row), &tile.vector_in_row(row), own + row * warp_lanes);
        });
        pieces.for_loose_byte([&](u32 byte) {
            loose_place = byte;
            loose_byte = reinterpret_cast<const u8*>(vectors)[byte];
        });
    }

    // Makes all that the warp has started to load visible to it.
    template <class Tile>
    JITPRIM_DEVICE void finish(Tile& tile) const {
        if (loose_place != none)
            tile.byte_at(loose_place) = static_cast<u8>(loose_byte);
        finish_tile_loads();
    }

private:
    static constexpr u32 none = ~0U;

    u32 loose_place = none;
    u32 loose_byte = 0;
};

template <class Tile, class Item>
JITPRIM_DEVICE void store_slots(Tile& tile, Item* first, const Slots& slots) {
    const SlotPieces<Tile> pieces(slots);
    auto* const vectors = reinterpret_cast<VectorWords*>(first - slots.begin);
    VectorWords* const own = computed_once(vectors + lane_index());
    for_each_vector_row<Tile>([&](u32 row) {
        const VectorWords vector = load_vector(&tile.vector_in_row(row));
        if (pieces.has_vector_in(row))
            store_vector(own + row * warp_lanes, vector);
    });
    pieces.for_loose_byte([&](u32 byte) { reinterpret_cast<u8*>(vectors)[byte] = tile.byte_at(byte); });
}

} // namespace jitprim

#endif
