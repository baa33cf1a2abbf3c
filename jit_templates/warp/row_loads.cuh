// A lane's place among the rows and columns of its warp, and the loads that it has in flight.
#ifndef JITPRIM_WARP_ROW_LOADS_CUH
#define JITPRIM_WARP_ROW_LOADS_CUH

#include "../core/row_adapters.cuh"
#include "../core/source.cuh"
#include "../warp/row_layout.cuh"
#include "../warp/shuffle.cuh"

namespace jitprim {

template <class Policy>
struct RowLane {
    using Columns = LaneColumns<Policy::pieces_per_lane, Policy::piece_items>;

    const RowLayout& layout;
    u32 group;
    u32 place; // the lane's index in its group
    // False for the lanes after the last whole group. They repeat the first group's loads, and store nothing.
    bool is_active;
    Columns columns;

    JITPRIM_DEVICE RowLane(const RowLayout& given, u32 strip, u32 lane = lane_index()) : layout(given) {
        group = lane / layout.group_lanes;
        place = lane - group * layout.group_lanes;
        is_active = group < layout.groups;
        group = in_32_bits(is_active ? group : 0);
        columns = columns_in(strip);
    }

    JITPRIM_DEVICE Columns columns_in(u32 strip) const {
        const u32 strip_columns = layout.group_lanes * Columns::items;
        const u64 first = u64{strip} * strip_columns;
        return {first, static_cast<u32>(smaller<u64>(strip_columns, layout.width - first)),
                place * Columns::piece_items, layout.group_lanes * Columns::piece_items};
    }

    JITPRIM_DEVICE u32 tile_rows() const { return layout.groups * Policy::rows_per_lane; }
};

// A tile of consecutive rows, which the groups take in turn.
template <class Policy>
struct RowsInTurn {
    const RowLane<Policy>& lane;
    u64 first;
    u32 count;

    JITPRIM_DEVICE RowsInTurn(const RowLane<Policy>& given, u32 tile, u64 all_rows)
        : lane(given), first(u64{tile} * lane.tile_rows()),
          count(static_cast<u32>(smaller<u64>(larger(all_rows, first) - first, lane.tile_rows()))) {}

    JITPRIM_DEVICE bool is_own(u32 step) const {
        return lane.is_active && step * lane.layout.groups + lane.group < count;
    }

    // The number of the lane's row in a step. Past the end, this gives the last row again.
    JITPRIM_DEVICE RowNumber operator()(u32 step) const {
        return {first, smaller(step * lane.layout.groups + lane.group, count - 1)};
    }
};

// The lane's `rows_per_lane` rows of an iterator. `row_at(k)` gives the number of the k-th.
template <class Iterator, class Policy>
struct RowLoads {
    using Columns = typename RowLane<Policy>::Columns;
    using Access = RowAccess<Iterator, Columns>;
    using Fetched = typename Access::Fetched;
    static constexpr u32 count = Policy::rows_per_lane;

    typename Access::Key keys[count];
    Fetched rows[count];

    template <class RowAt>
    JITPRIM_DEVICE void load_keys(const Iterator& it, RowAt row_at) {
        if constexpr (Access::has_keys) {
#pragma unroll
            for (u32 row = 0; row < count; ++row)
                keys[row] = Access::key(it, row_at(row));
        }
    }

    // The branch on alignment stands outside the loop. Inside it, the branch would make each load wait for the one
    // before.
    template <class RowAt>
    JITPRIM_DEVICE void fetch(const Iterator& it, RowAt row_at, const Columns& columns, bool is_aligned) {
        RowNumber numbers[count];
#pragma unroll
        for (u32 row = 0; row < count; ++row)
            numbers[row] = row_at(row);
        if (Columns::piece_items == 1 || is_aligned)
            fetch_all<true>(it, numbers, columns);
        else
            fetch_all<false>(it, numbers, columns.worked_out_anew());
    }

    // Called instead of a fetch, to tell the compiler that the old rows need not be kept in registers.
    JITPRIM_DEVICE void forget_rows() {
#pragma unroll
        for (u32 row = 0; row < count; ++row)
            rows[row] = {};
    }

    JITPRIM_DEVICE typename Iterator::Value item(const Iterator& it, u32 row, u32 item) const {
        return Access::item(it, rows[row], item);
    }

private:
    template <bool is_aligned>
    JITPRIM_DEVICE void fetch_all(const Iterator& it, const RowNumber* numbers, const Columns& columns) {
#pragma unroll
        for (u32 row = 0; row < count; ++row)
            rows[row] = Access::template fetch<is_aligned>(it, numbers[row], keys[row], columns);
    }
};

} // namespace jitprim

#endif
