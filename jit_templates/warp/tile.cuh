// A warp's tile in shared memory. It moves to and from global memory a row at a time, so that those accesses coalesce,
// and is worked on with `items_per_lane` consecutive items a lane.
#ifndef JITPRIM_WARP_TILE_CUH
#define JITPRIM_WARP_TILE_CUH

#include "../core/vectors.cuh"

namespace jitprim {

// A bit for each item of a lane's run.
template <u32 items_per_lane>
using RunMask = Choose<(items_per_lane > 32), u64, u32>;

template <u32 items_per_lane>
constexpr auto whole_run = static_cast<RunMask<items_per_lane>>((u64{1} << items_per_lane) - 1);

// How many of a tile's first `count` items lie in the lane's run.
template <u32 items_per_lane>
JITPRIM_DEVICE u32 items_in_run(u32 count) {
    return smaller(count - smaller(count, lane_index() * items_per_lane), items_per_lane);
}

// A bit for each position of the lane's run from `count` on. Used as heads, these bits keep what lies past the items
// from being combined with anything.
template <u32 items_per_lane>
JITPRIM_DEVICE RunMask<items_per_lane> run_positions_from(u32 count) {
    static_assert(items_per_lane < 64);
    if constexpr (items_per_lane <= 32)
        return bits_from(static_cast<i32>(count - lane_index() * items_per_lane)) & whole_run<items_per_lane>;
    else
        return (u64{1} << items_per_lane) - (u64{1} << items_in_run<items_per_lane>(count));
}

// Runs that are an odd number of vectors long cause no bank conflicts. Other runs get a vector of padding between
// them, if the tile `may_pad`.
template <class T, u32 run_length, bool may_pad = true>
struct WarpTile {
    using Item = T;
    using Mask = RunMask<run_length>;
    static constexpr u32 items_per_lane = run_length;
    static constexpr u32 size = warp_lanes * items_per_lane;
    static constexpr u32 vectors = size * sizeof(T) / vector_bytes;
    static constexpr bool is_padded =
        may_pad && alignof(T) <= vector_bytes && sizeof(T) * items_per_lane % (2 * vector_bytes) == 0;

    JITPRIM_DEVICE T& operator[](u32 position) { return *reinterpret_cast<T*>(bytes + offset_of<T>(position)); }

    JITPRIM_DEVICE u8& byte_at(u32 byte) { return bytes[offset_of<u8>(byte)]; }

    // The lane's slot in a row of one item per lane.
    JITPRIM_DEVICE T& item_in_row(u32 row) { return in_row<T>(row); }
    JITPRIM_DEVICE void set_in_row(u32 row, const T& item) { store_item(&item_in_row(row), item); }

    // The lane's part of a row of one vector per lane.
    JITPRIM_DEVICE VectorWords& vector_in_row(u32 row) { return in_row<VectorWords>(row); }

    JITPRIM_DEVICE Vector<T, items_per_lane>& own_run() {
        return reinterpret_cast<Vector<T, items_per_lane>&>((*this)[lane_index() * items_per_lane]);
    }

    // A run passes through registers this many items at a time.
    static constexpr u32 step = dividing_power(items_per_lane, items_per_step(sizeof(T)));

    // These move the items of the lane's run from `first` on. `count` must divide both `first` and the run.
    template <u32 count>
    JITPRIM_DEVICE Vector<T, count> read(u32 first) {
        return load_aligned<count>(own_run().items + first);
    }

    template <u32 count>
    JITPRIM_DEVICE void write(u32 first, const Vector<T, count>& items) {
        store_aligned(own_run().items + first, items);
    }

    // Another layout of the same memory, for lanes that write single items a run or less apart. Items that divide a
    // vector keep a slot of padding after each row.
    static constexpr bool pads_packed_rows = is_padded && vector_bytes % sizeof(T) == 0;
    static constexpr u32 packed_row_slots = warp_lanes + pads_packed_rows;

    JITPRIM_DEVICE T& packed(u32 position) {
        return *(reinterpret_cast<T*>(bytes) + position + (pads_packed_rows ? position / warp_lanes : 0));
    }

private:
    // If several runs fill a line of 128 bytes exactly, only each such line gets padding.
    static constexpr u32 run_bytes = sizeof(T) * items_per_lane;
    static constexpr u32 line_bytes = cache_line_bytes % run_bytes == 0 ? cache_line_bytes : run_bytes;

    // The place of the n-th item or vector.
    template <class Unit>
    static JITPRIM_DEVICE u32 offset_of(u32 n) {
        if constexpr (is_padded)
            return n * u32{sizeof(Unit)} + n / u32{line_bytes / sizeof(Unit)} * vector_bytes;
        else
            return n * u32{sizeof(Unit)};
    }

    // Where the padding allows, each row is at a constant distance from row 0.
    template <class Unit>
    JITPRIM_DEVICE Unit& in_row(u32 row) {
        constexpr u32 units_per_line = line_bytes / sizeof(Unit);
        if constexpr (!is_padded || (units_per_line & (units_per_line - 1)) == 0)
            return *reinterpret_cast<Unit*>(bytes + offset_of<Unit>(lane_index()) + offset_of<Unit>(row * warp_lanes));
        else
            return *reinterpret_cast<Unit*>(bytes + offset_of<Unit>(row * warp_lanes + lane_index()));
    }

    alignas(larger<u32>(alignof(T), vector_bytes))
        u8 bytes[size * sizeof(T) + (is_padded ? (size * sizeof(T) - 1) / line_bytes * vector_bytes : 0)];
};

// Takes the lane's run out of the tile, which must be visible to the whole warp, so that any lane may overwrite it.
template <class Tile>
JITPRIM_DEVICE Vector<typename Tile::Item, Tile::items_per_lane> lift_run(Tile& tile) {
    const auto own = tile.template read<Tile::items_per_lane>(0);
    sync_warp();
    return own;
}

} // namespace jitprim

#endif
