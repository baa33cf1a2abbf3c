// A warp's segmented scan of one tile in shared memory. Its cost does not depend on where the segments begin.
#ifndef JITPRIM_WARP_TILE_SCAN_CUH
#define JITPRIM_WARP_TILE_SCAN_CUH

#include "../core/types.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

// Marks the positions of a tile at which a segment begins. They are bytes, so that lanes set them without atomics.
template <u32 run>
struct HeadFlags {
    static_assert(run <= 16, "a lane reads its flags with one load");
    using Run = Storage<run, run>;

    // The spare run takes the flag of a segment that ends with the tile.
    alignas(Run) u8 flags[(warp_lanes + 1) * run];

    JITPRIM_DEVICE Run& own() { return reinterpret_cast<Run*>(flags)[lane_index()]; }
    JITPRIM_DEVICE void clear() { own() = {}; }

    // The flags of the lane's run, as bits. Positions from `count` on are heads, so that nothing combines with them.
    JITPRIM_DEVICE u32 take(u32 count) {
        const Run bytes = own();
        clear();
        u32 bits = 0;
#pragma unroll
        for (u32 word = 0; word < sizeof(Run) / sizeof(bytes.words[0]); ++word)
            bits |= (bytes.words[word] * 0x10204080U >> 28) << 4 * word; // gathers bit 0 of the four bytes
        const u32 first = lane_index() * run;
        const u32 valid = count <= first ? 0 : smaller(count - first, run);
        return (bits | all_lanes << valid) & ((1U << run) - 1);
    }
};

// The tile is written a row at a time, so that global loads coalesce, and scanned with `run` consecutive items a lane.
template <class T, u32 run>
struct TileScan {
    static constexpr u32 tile_items = warp_lanes * run;

    JITPRIM_DEVICE T& operator[](u32 position) { return slots[padded(position)]; }

    // The slot of position row * 32 + lane, at a constant distance from the lane's first.
    JITPRIM_DEVICE T& in_row(u32 row) { return (slots + padded(lane_index()))[padded(row * warp_lanes)]; }

    // Prepares the tile for `total_through`. Segments begin at the bits of each lane's `heads`. If `has_carry`, the
    // first one continues from `carry`.
    template <class Op>
    JITPRIM_DEVICE void scan(u32 heads, const T& carry, bool has_carry, Op& op) {
        const u32 lane = lane_index();
        auto& stored = reinterpret_cast<Vector<T, run>&>((*this)[lane * run]);
        Vector<T, run> own = stored;

        if (lane == 0) {
            heads |= 1;
            if (has_carry)
                own.items[0] = op(carry, own.items[0]);
        }
#pragma unroll
        for (u32 item = 1; item < run; ++item) {
            if ((heads >> item & 1) == 0)
                own.items[item] = op(own.items[item - 1], own.items[item]);
        }

        // A segment that spans lanes reaches back to the nearest lane with a head.
        const u32 reach = count_leading_zeros(ballot(heads != 0) << (warp_lanes - 1 - lane));
        own.items[run - 1] = warp_scan<unroll_for<T, 5>>(own.items[run - 1], op, reach);
        stored = own;
    }

    // The total of the segment that begins at `head`, up to and including `position`. Only the last slot of each run
    // has taken in the runs before it: finishing the others on demand costs less than finishing them all.
    template <class Op>
    JITPRIM_DEVICE T total_through(u32 position, u32 head, Op& op) {
        const u32 run_begin = position - position % run;
        T total = (*this)[position];
        if (head < run_begin && position % run != run - 1)
            total = op((*this)[run_begin - 1], total);
        return total;
    }

private:
    // A vector's worth of padding after every 128 bytes keeps both rows and runs free of bank conflicts.
    static constexpr bool is_padded = vector_bytes % sizeof(T) == 0 && sizeof(T) * run > vector_bytes;
    static constexpr u32 line_items = is_padded ? 128 / sizeof(T) : 1;
    static constexpr u32 padding_items = is_padded ? vector_bytes / sizeof(T) : 0;

    static JITPRIM_DEVICE u32 padded(u32 position) {
        return position + position / line_items * padding_items;
    }

    alignas(Vector<T, run>) T slots[tile_items + tile_items / line_items * padding_items];
};

} // namespace jitprim

#endif
