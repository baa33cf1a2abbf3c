// Gives each item of a block's tile the total of its segment, at a cost that does not depend on where the segments
// begin.
//
// Each thread has a run of consecutive items in registers. It walks forward, and at each head it stores the total of
// the segment that ends there. A scan over the runs completes the first total of each run. The thread then walks back,
// and hands each item its total.
#ifndef JITPRIM_BLOCK_RUN_TOTALS_CUH
#define JITPRIM_BLOCK_RUN_TOTALS_CUH

#include "../warp/scan.cuh"

namespace jitprim {

// In shared memory. All threads of the block call `join`, each for one run.
template <class T, u32 warps>
struct RunJoiner {
    // The totals of the segment that ends at a run's first head, and of the one that holds its last item.
    struct Totals {
        T first;
        T last;
    };

    // `lead` is the total of the items before the run's first head. `tail` is the total from the run's last head on, or
    // of the whole run if it has no head. The block's first run must begin with a head.
    template <class Op>
    JITPRIM_DEVICE Totals join(const T& lead, T tail, u32 heads, Op& op) {
        const u32 warp = warp_index();
        const u32 lane = lane_index();
        const u32 lanes_with_heads = ballot(heads != 0);
        tail = warp_scan<unroll_for<T, 5>>(tail, op, lanes_from_head(heads != 0 || lane == 0));
        if (lane == warp_lanes - 1) {
            warp_tails[warp] = tail;
            warp_heads[warp] = lanes_with_heads;
        }
        T first = shuffle_up(tail, 1);
        sync_block();

        if (lane == count_trailing_zeros(lanes_with_heads) && warp != 0) {
            u32 earlier = warp - 1;
            first = lane == 0 ? warp_tails[earlier] : op(warp_tails[earlier], first);
#pragma unroll 1
            while (warp_heads[earlier] == 0)
                first = op(warp_tails[--earlier], first);
        }
        if (heads != 0) {
            if (heads % 2 == 0)
                first = op(first, lead);
            firsts[thread_index()] = first;
        }
        u32 later_warp = warp;
        u32 later_lanes = lanes_with_heads & ~lanes_through(lane);
#pragma unroll 1
        while (later_lanes == 0 && later_warp + 1 < warps)
            later_lanes = warp_heads[++later_warp];
        sync_block();
        const u32 next_with_heads = later_warp * warp_lanes + count_trailing_zeros(later_lanes);
        return {first, firsts[later_lanes != 0 ? next_with_heads : thread_index()]};
    }

private:
    T firsts[warps * warp_lanes];
    T warp_tails[warps];
    u32 warp_heads[warps];
};

// A bit for each position of a run.
struct RunBits {
    u32 heads; // Positions that hold no item are heads too, so that no operator sees what lies there.
    u32 held;  // the positions that hold an item
    u32 own;   // the positions whose whole segment lies in the tile
};

// Finds the segments' totals for one thread's run of items.
template <class T, u32 run_length, u32 slot_stride, class Joiner>
struct RunTotals {
    Joiner& joiner;
    T* slots; // The slot of a head gets the total of the segment that ends before it.
    RunBits bits;
    bool is_busy; // false if the whole warp has neither items nor a total to give

    JITPRIM_DEVICE bool has_item(u32 position) const { return (bits.held >> position & 1) != 0; }
    JITPRIM_DEVICE bool has_result(u32 position) const { return (bits.own >> position & 1) != 0; }
    JITPRIM_DEVICE const T& total_before(u32 head) const { return slots[head * slot_stride]; }

    // The whole block calls this. It returns what `spread` takes.
    template <class ValueAt, class Op>
    JITPRIM_DEVICE T fold(ValueAt value_at, Op& op) const {
        const u32 heads = as_new(bits.heads);
        T total{};
        if (is_busy) {
            total = value_at(0);
#pragma unroll
            for (u32 position = 1; position < run_length; ++position) {
                const T value = value_at(position);
                if ((heads >> position & 1) != 0) {
                    slots[position * slot_stride] = total;
                    total = value;
                } else {
                    total = op(total, value);
                }
            }
        }
        T& first_slot = slots[smaller(count_trailing_zeros(heads), run_length - 1) * slot_stride];
        const auto totals = joiner.join(first_slot, total, heads, op);
        if (heads != 0)
            first_slot = totals.first;
        return totals.last;
    }

    // Calls use(position, total of its segment), from the last position down.
    template <class Use>
    JITPRIM_DEVICE void spread(T total, Use use) const {
        if (!is_busy)
            return;
        const u32 heads = as_new(bits.heads);
#pragma unroll
        for (u32 left = run_length; left != 0; --left) {
            use(left - 1, total);
            if (left != 1 && (heads >> (left - 1) & 1) != 0)
                total = total_before(left - 1);
        }
    }
};

} // namespace jitprim

#endif
