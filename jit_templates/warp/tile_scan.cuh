// A warp's segmented scan of one tile in shared memory. Its cost does not depend on where the segments begin.
#ifndef JITPRIM_WARP_TILE_SCAN_CUH
#define JITPRIM_WARP_TILE_SCAN_CUH

#include "../warp/scan.cuh"
#include "../warp/tile.cuh"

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

template <class T, u32 run>
struct TileScan {
    WarpTile<T, run> values;

    JITPRIM_DEVICE void set(u32 position, const T& item) { values[position] = item; }
    JITPRIM_DEVICE void set_in_row(u32 row, const T& item) { values.in_row(row) = item; }

    // Prepares the tile for `total_through`. Segments begin at the bits of each lane's `heads`. If `has_carry`, the
    // first one continues from `carry`.
    template <class Op>
    JITPRIM_DEVICE void scan(u32 heads, const T& carry, bool has_carry, Op& op) {
        Vector<T, run> own = values.own_run();
        if (lane_index() == 0) {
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
        own.items[run - 1] = warp_scan<unroll_for<T, 5>>(own.items[run - 1], op, lanes_from_head(heads != 0));
        values.own_run() = own;
    }

    // The total of the segment that begins at `head`, up to and including `position`. Only the last slot of each run
    // has taken in the runs before it: finishing the others on demand costs less than finishing them all.
    template <class Op>
    JITPRIM_DEVICE T total_through(u32 position, u32 head, Op& op) {
        const u32 run_begin = position - position % run;
        T total = values[position];
        if (head < run_begin && position % run != run - 1)
            total = op(values[run_begin - 1], total);
        return total;
    }
};

} // namespace jitprim

#endif
