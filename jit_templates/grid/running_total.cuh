// How a block of the ring learns the total before each of its tiles: one warp follows the totals of all tiles.
//
// The tiles form groups of a fixed size. The warp reads a whole group in one trip to the L2 cache, and carries the
// total of all earlier groups. So the bracketing follows from the tile's number and not from timing, and no total waits
// for another block's look-back.
#ifndef JITPRIM_GRID_RUNNING_TOTAL_CUH
#define JITPRIM_GRID_RUNNING_TOTAL_CUH

#include "../grid/look_back_layout.cuh"
#include "../grid/published.cuh"
#include "../warp/reduce.cuh"

namespace jitprim {

// In the registers of one warp.
template <class Steps>
struct RunningTotal {
    using TileTotal = typename Steps::TileTotal;
    using Total = typename Steps::Total;

    // One thread calls this for each tile but the last.
    static JITPRIM_DEVICE void publish(const LookBackMemory& memory, u32 tile, const TileTotal& total) {
        Node::template publish<warp_lanes>(node_at(memory, tile / tiles_per_lane, tile % tiles_per_lane), total);
    }

    // Within one sequence, each call must name a later tile than the call before. Lane 0 gets the result, which is
    // Total{} for tile 0.
    JITPRIM_DEVICE Total total_before(const LookBackMemory& memory, u32 tile, Steps& steps) {
        auto join = [&](const TileTotal& left, const TileTotal& right) { return steps.join(left, right); };
        if (memory.first_column != first_column) {
            *this = {};
            first_column = memory.first_column;
        }
#pragma unroll 1
        for (;;) {
            const u32 wanted = smaller(tile - group * group_tiles, group_tiles);
            if (wanted == 0)
                return carry;
            const u32 own_count = smaller(wanted - smaller(wanted, lane_index() * tiles_per_lane), tiles_per_lane);
            await(memory, own_count);
            TileTotal total = nodes[0].value();
#pragma unroll
            for (u32 own = 1; own < tiles_per_lane; ++own) {
                if (own < own_count)
                    total = join(total, nodes[own].value());
            }
            Total result = Steps::widen(warp_reduce(total, join, (wanted + tiles_per_lane - 1) / tiles_per_lane));
            if (group != 0 && lane_index() == 0)
                result = steps.join(carry, result);
            if (wanted < group_tiles)
                return result;
            carry = result;
            ++group;
            known = 0;
        }
    }

private:
    using Node = Published<TileTotal>;
    static constexpr u32 tiles_per_lane = group_tiles_per_lane(sizeof(TileTotal));
    static constexpr u32 group_tiles = tiles_per_lane * warp_lanes;

    // A column is the nodes that one lane reads. The words of 32 columns lie side by side, so that the reads coalesce.
    static JITPRIM_DEVICE u64* node_at(const LookBackMemory& memory, u32 column, u32 own) {
        column += memory.first_column;
        return memory.words + LookBackMemory::counter_words +
               (u64{column / warp_lanes} * tiles_per_lane + own) * Node::words * warp_lanes + column % warp_lanes;
    }

    // Reads until each lane knows its first `count` nodes. Other nodes that have arrived by then are kept, which saves
    // a later tile a trip to the cache.
    JITPRIM_DEVICE void await(const LookBackMemory& memory, u32 count) {
#pragma unroll 1
        while (ballot(known < count) != 0) {
            u32 arrived = 0;
#pragma unroll
            for (u32 own = 0; own < tiles_per_lane; ++own)
                arrived |= u32{nodes[own].template try_read<warp_lanes>(
                               node_at(memory, group * warp_lanes + lane_index(), own))}
                           << own;
            known = count_trailing_zeros(~arrived);
        }
    }

    u32 first_column = 0; // identifies the sequence that the other members describe
    Total carry{};        // the total of all groups before `group`
    u32 group = 0;
    Node nodes[tiles_per_lane]{};
    u32 known = 0; // how many of `nodes` have arrived, from the first on
};

} // namespace jitprim

#endif
