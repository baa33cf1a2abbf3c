// The tile scan of argmin and argmax. It keeps bare values, as a plain minimum does, and one bit an item that says
// whether the item beat all before it. The best item's position is then that of the last such bit.
#ifndef JITPRIM_WARP_TILE_LOCATE_CUH
#define JITPRIM_WARP_TILE_LOCATE_CUH

#include "../core/located.cuh"
#include "../warp/tile_scan.cuh"

namespace jitprim {

template <class T, u32 items_per_lane>
struct TileScan<Located<T>, items_per_lane> {
    JITPRIM_DEVICE void set_in_row(u32 row, const LocatedInTile<T>& item) { values.set_in_row(row, item.value); }

    template <class Op>
    JITPRIM_DEVICE void scan(u32 heads, const Located<T>& carry, bool has_carry, Op& /*op*/) {
        const u32 lane = lane_index();
        Vector<T, items_per_lane> own = values.own_run();
        if (lane == 0) {
            heads |= 1;
            earlier = {carry.value, carry.index, has_carry ? carry.count : 0};
        }
        u32 records = heads | 1;
#pragma unroll
        for (u32 item = 1; item < items_per_lane; ++item) {
            const bool is_record = ((heads >> item & 1) != 0) | Op::beats(own.items[item], own.items[item - 1]);
            own.items[item] = pick(is_record, own.items[item], own.items[item - 1]);
            records |= is_record ? 1U << item : 0;
        }

        auto choose = [](Best left, Best right) { return better<Op>(left, right); };
        const Best best = warp_scan<5>(Best{own.items[items_per_lane - 1], lane * items_per_lane + last_of(records)},
                                       choose, lanes_from_head(heads != 0));
        own.items[items_per_lane - 1] = best.value;
        values.own_run() = own;
        marks[lane] = best.position << 16 | records;
    }

    template <class Op>
    JITPRIM_DEVICE Located<T> total_through(u32 position, u32 head, Op& op) {
        const u32 lane = position / items_per_lane;
        const u32 run_begin = lane * items_per_lane;
        const bool ends_run = position % items_per_lane == items_per_lane - 1;
        const u32 mark = marks[lane];
        Best best{values[position],
                  ends_run ? mark >> 16 : run_begin + last_of(mark & ((2U << position % items_per_lane) - 1))};
        if (head < run_begin && !ends_run)
            best = better<Op>({values[run_begin - 1], marks[lane - 1] >> 16}, best);

        Located<T> total{best.value, best.position - head, position + 1 - head};
        if (head == 0 && earlier.count != 0)
            total = op(earlier, total);
        return total;
    }

private:
    struct Best {
        T value;
        u32 position;
    };

    template <class Op>
    static JITPRIM_DEVICE Best better(Best left, Best right) {
        return pick(Op::beats(right.value, left.value), right, left);
    }

    static JITPRIM_DEVICE u32 last_of(u32 bits) {
        return 31 - count_leading_zeros(bits);
    }

    WarpTile<T, items_per_lane> values;
    // By lane: the bits of its run, and above them the best position up to the run's end.
    u32 marks[warp_lanes];
    // The part of the first segment before this tile, with a count of 0 if there is none.
    Located<T> earlier;
};

} // namespace jitprim

#endif
