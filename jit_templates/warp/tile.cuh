// A warp's tile in shared memory. It moves to and from global memory a row at a time, so that those accesses coalesce,
// and is worked on with `items_per_lane` consecutive items a lane.
#ifndef JITPRIM_WARP_TILE_CUH
#define JITPRIM_WARP_TILE_CUH

#include "../core/types.cuh"

namespace jitprim {

// A bit for each position of the lane's run from `count` on. As heads, they keep what lies past the items from being
// combined with anything.
template <u32 items_per_lane>
JITPRIM_DEVICE u32 run_positions_from(u32 count) {
    const u32 valid = smaller(count - smaller(count, lane_index() * items_per_lane), items_per_lane);
    return static_cast<u32>((u64{1} << items_per_lane) - (u64{1} << valid));
}

template <class T, u32 items_per_lane>
struct WarpTile {
    static constexpr u32 size = warp_lanes * items_per_lane;

    JITPRIM_DEVICE T& operator[](u32 position) { return slots[padded(position)]; }

    // The lane's first slot in a row of `width` items a lane, at a constant distance from that in row 0.
    template <u32 width = 1>
    JITPRIM_DEVICE T& in_row(u32 row) {
        return (slots + padded(lane_index() * width))[padded(row * warp_lanes * width)];
    }

    JITPRIM_DEVICE void set_in_row(u32 row, const T& item) { in_row(row) = item; }

    JITPRIM_DEVICE Vector<T, items_per_lane>& own_run() {
        return reinterpret_cast<Vector<T, items_per_lane>&>((*this)[lane_index() * items_per_lane]);
    }

    // A run passes through registers one vector at a time.
    static constexpr u32 step =
        vector_bytes % sizeof(T) == 0 ? smaller<u32>(vector_bytes / sizeof(T), items_per_lane) : 1;
    using Step = Vector<T, step>;

    JITPRIM_DEVICE Step& own_step(u32 first) { return reinterpret_cast<Step&>(own_run().items[first]); }

private:
    // A vector's worth of padding between lines of 128 bytes keeps both rows and runs free of bank conflicts.
    static constexpr bool is_padded = vector_bytes % sizeof(T) == 0 && sizeof(T) * items_per_lane > vector_bytes;
    static constexpr u32 line_items = is_padded ? larger<u32>(cache_line_bytes / sizeof(T), items_per_lane) : 1;
    static constexpr u32 padding_items = is_padded ? vector_bytes / sizeof(T) : 0;

    static JITPRIM_DEVICE u32 padded(u32 position) { return position + position / line_items * padding_items; }

    alignas(Vector<T, items_per_lane>) T slots[size + (size - 1) / line_items * padding_items];

public:
    // Another layout of the same slots, for lanes that write single items a run or less apart.
    static constexpr u32 packed_row_slots = warp_lanes + is_padded;

    JITPRIM_DEVICE T& packed(u32 position) { return *(slots + position + (is_padded ? position / warp_lanes : 0)); }
};

} // namespace jitprim

#endif
