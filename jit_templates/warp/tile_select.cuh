// Chooses items of a warp's tile, and moves them to its front in order.
#ifndef JITPRIM_WARP_TILE_SELECT_CUH
#define JITPRIM_WARP_TILE_SELECT_CUH

#include "../warp/reduce.cuh"
#include "../warp/tile.cuh"

namespace jitprim {

// A bit for each position of a tile. Lane r holds those of row r.
struct Selection {
    u32 row_bits = 0;

    // The whole warp calls these.
    JITPRIM_DEVICE void set_row(u32 row, bool is_chosen) {
        const u32 bits = ballot(is_chosen);
        if (lane_index() == row)
            row_bits = bits;
    }

    JITPRIM_DEVICE u32 of_row(u32 row) const { return shuffle(row_bits, row); }

    template <u32 run>
    JITPRIM_DEVICE u32 of_own_run() const {
        const u32 first = lane_index() * run;
        return shuffle(row_bits, first / warp_lanes) >> first % warp_lanes & lanes_through(run - 1);
    }

    JITPRIM_DEVICE u32 count() const {
        u32 sum = count_ones(row_bits);
#pragma unroll
        for (u32 distance = 1; distance < warp_lanes; distance *= 2)
            sum += shuffle_xor(sum, distance);
        return sum;
    }
};

JITPRIM_DEVICE bool has_own_bit(u32 bits) {
    return (bits >> lane_index() & 1) != 0;
}

JITPRIM_DEVICE u32 ones_before_own_bit(u32 bits) {
    return count_ones(bits & lanes_through(lane_index()) >> 1);
}

// Calls `test(position, item)` once for each of the first `count` items.
template <class T, u32 run, class Test>
JITPRIM_DEVICE Selection select(WarpTile<T, run>& tile, u32 count, Test test) {
    Selection chosen;
#pragma unroll(smaller(run, 8U))
    for (u32 row = 0; row < run; ++row) {
        const u32 position = row * warp_lanes + lane_index();
        chosen.set_row(row, position < count && test(position, tile.in_row(row)));
    }
    return chosen;
}

// The keys that differ from the one before them. The tile begins at item `first` of `source`.
template <class T, u32 run, class Input, class Equal>
JITPRIM_DEVICE Selection select_heads(WarpTile<T, run>& keys, const Input& source, u64 first, u32 count, Equal& equal) {
    T before_tile{};
    if (first != 0 && count != 0)
        before_tile = source.at(first - 1);
    return select(keys, count, [&](u32 position, const T& key) {
        const T previous = pick(position == 0, before_tile, keys[larger(position, 1U) - 1]);
        return (first == 0 && position == 0) || !convert<bool>(equal(previous, key));
    });
}

// It begins and ends with the tile visible to the whole warp.
template <class T, u32 run>
JITPRIM_DEVICE void move_to_front(WarpTile<T, run>& tile, const Selection& chosen) {
    constexpr u32 rows_at_once = smaller(run, sizeof(T) <= 8 ? 4U : 1U);
    u32 kept = 0;
#pragma unroll(smaller(run / rows_at_once, 2U))
    for (u32 done = 0; done < run; done += rows_at_once) {
        T items[rows_at_once];
#pragma unroll
        for (u32 row = 0; row < rows_at_once; ++row)
            items[row] = tile.in_row(done + row);
        sync_warp();
#pragma unroll
        for (u32 row = 0; row < rows_at_once; ++row) {
            const u32 bits = chosen.of_row(done + row);
            if (has_own_bit(bits))
                tile[kept + ones_before_own_bit(bits)] = items[row];
            kept += count_ones(bits);
        }
    }
    sync_warp();
}

} // namespace jitprim

#endif
