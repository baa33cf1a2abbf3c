// Folds a tile of consecutive rows, column by column, starting again after each row that ends a segment.
//
// Each group of lanes folds a run of `rows_per_lane` rows in registers, and leaves the totals in shared memory. A scan
// over the groups then completes the first segment of each run. The cost hardly depends on where the segments end.
#ifndef JITPRIM_WARP_ROW_TILE_CUH
#define JITPRIM_WARP_ROW_TILE_CUH

#include "../core/row_folds.cuh"
#include "../warp/row_loads.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

// In shared memory, one per warp. If `keeps_all`, it has the running total at every row, and not only at the last ones.
template <class Input, class Policy, bool keeps_all>
struct RowTile {
    using Fold = RowFold<Input>;
    using Lane = RowLane<Policy>;
    using Iterator = decltype(Input::iterator);
    using Loads = RowLoads<Iterator, Policy>;
    static constexpr u32 run_rows = Policy::rows_per_lane;
    static constexpr u32 items = Lane::Columns::items;
    using Values = Vector<typename Fold::Value, items>;

    // Which row of the tile a lane loads in a step. Narrow rows are loaded side by side, and then change lanes.
    static JITPRIM_DEVICE u32 loaded_row(const Lane& lane, u32 step) {
        return is_staged ? step * lane.layout.groups + lane.group : lane.group * run_rows + step;
    }

    JITPRIM_DEVICE void clear_ends() { ends[lane_index()] = {}; }
    JITPRIM_DEVICE void mark_end(u32 row) { reinterpret_cast<u8*>(ends)[row] = 1; }
    JITPRIM_DEVICE bool is_end(u32 row) const { return reinterpret_cast<const u8*>(ends)[row] != 0; }

    // What a lane keeps between the two steps of a fold.
    struct Run {
        Values total; // the total of the rows after the run's last end
        u32 ends;     // a bit for each row
        bool follows; // Its first row continues the segment of the row before.
    };

    // The first step, after which the loads are free again. The tile has `rows` rows, and its first one continues
    // `carry` if `is_open`. `first_place` is that row's place, for an argmin.
    template <class Op>
    JITPRIM_DEVICE Run fold_runs(const Iterator& source, Loads& loads, const Lane& lane, u32 rows, u32 first_place,
                                 const Values& carry, bool is_open, Op& op) {
        const u32 first = lane.group * run_rows;
        // The last row counts as an end, so that its total is kept. So do the repeats of it that fill the tile.
        const u32 rows_before_last = smaller(larger(rows - 1, first) - first, run_rows);
        Run run{carry, ends_of(lane.group) | static_cast<u32>(u64{all_rows} >> rows_before_last << rows_before_last),
                first != 0 && first < rows && !is_end(first - 1)};
        const u32 kept = !lane.is_active ? 0 : keeps_all ? all_rows : run.ends;
        const u32 starts = run.ends << 1 | u32{first != 0 || !is_open};

        u32 slot = slot_in_run(lane, 0);
        Operands operands[run_rows];
        read_run(operands, source, loads, lane);
#pragma unroll
        for (u32 row = 0; row < run_rows; ++row) {
#pragma unroll
            for (u32 item = 0; item < items; ++item) {
                const auto value = Fold::value_of(operands[row].items[item], first_place + first + row);
                run.total.items[item] = Fold::after(run.total.items[item], value, (starts >> row & 1) != 0, op);
            }
            if ((kept >> row & 1) != 0)
                put(slot, run.total);
            slot = in_32_bits(slot + lane.layout.group_lanes);
        }
        return run;
    }

    // The second step. After it, the whole warp may call `at`.
    template <class Op>
    JITPRIM_DEVICE void join_runs(Run& run, const Lane& lane, Op& op) {
        const u32 group_lanes = lane.layout.group_lanes;
        if (lane.layout.groups > 1) {
            const u32 reach = lanes_from_head(run.ends != 0 || !run.follows);
#pragma unroll 1
            for (u32 distance = group_lanes; ballot(distance - group_lanes < reach) != 0; distance *= 2) {
                const Values left = shuffle_up(run.total, distance);
                if (distance - group_lanes < reach)
                    run.total = ByColumn<Op>{op}(left, run.total);
            }
            const Values before = shuffle_up(run.total, group_lanes);
            const u32 first_end = count_trailing_zeros(run.ends);
            const u32 stop = !run.follows ? 0 : smaller(first_end + 1, run_rows);
#pragma unroll 1
            for (u32 row = keeps_all ? 0 : first_end; row < stop; ++row)
                put(slot_in_run(lane, row), ByColumn<Op>{op}(before, get<Values>(slot_in_run(lane, row))));
        }
        sync_warp();
    }

    // The lane's columns of the total of a segment's rows up to `row`.
    JITPRIM_DEVICE Values at(const Lane& lane, u32 row) const {
        return get<Values>(slot_of(lane, row));
    }

private:
    using Operands = Vector<typename Fold::Operand, items>;
    static constexpr bool is_staged = Policy::stages_rows != 0;
    static constexpr u32 all_rows = ~0U >> (32 - run_rows);
    // A spare row after each run keeps the groups in different banks.
    static constexpr u32 run_slots = run_rows + (run_rows > 1);
    static constexpr u32 slots = run_slots * warp_lanes;

    alignas(larger<u64>(alignof(Values), vector_bytes)) u8 bytes[slots * sizeof(Values)];
    Packed<u8, run_rows> ends[warp_lanes]; // a byte for each row

    JITPRIM_DEVICE u32 ends_of(u32 group) const {
        const Packed<u8, run_rows> flags = ends[group];
        u32 bits = 0;
#pragma unroll
        for (u32 word = 0; word < (run_rows + 3) / 4; ++word)
            bits |= flags.words[word] * 0x01020408U >> 24 << 4 * word; // gathers the low bits of four bytes
        return bits;
    }

    JITPRIM_DEVICE void read_run(Operands* operands, const Iterator& source, Loads& loads, const Lane& lane) {
        // Rows change lanes either as they were fetched or as operands, whichever is smaller.
        constexpr bool stages_fetched = is_staged && sizeof(typename Loads::Fetched) < sizeof(Operands);
        if constexpr (stages_fetched)
            change_lanes(loads.rows, lane);
#pragma unroll
        for (u32 row = 0; row < run_rows; ++row) {
#pragma unroll
            for (u32 item = 0; item < items; ++item)
                operands[row].items[item] = Fold::operand_of(loads.item(source, row, item));
        }
        if constexpr (is_staged && !stages_fetched)
            change_lanes(operands, lane);
    }

    template <class T>
    JITPRIM_DEVICE void change_lanes(T* rows, const Lane& lane) {
#pragma unroll
        for (u32 step = 0; step < run_rows; ++step) {
            if (lane.is_active)
                put(slot_of(lane, loaded_row(lane, step)), rows[step]);
        }
        sync_warp();
#pragma unroll
        for (u32 row = 0; row < run_rows; ++row)
            rows[row] = get<T>(slot_in_run(lane, row));
        sync_warp();
    }

    static JITPRIM_DEVICE u32 slot_of(const Lane& lane, u32 row) {
        return (row + (run_rows > 1 ? row / run_rows : 0)) * lane.layout.group_lanes + lane.place;
    }

    static JITPRIM_DEVICE u32 slot_in_run(const Lane& lane, u32 row) {
        return in_32_bits(lane.group * run_slots * lane.layout.group_lanes + lane.place) +
               row * lane.layout.group_lanes;
    }

    // In shared memory, a value is split into planes, each as wide as one access. Within a plane, consecutive slots lie
    // side by side.
    template <class T>
    static constexpr u32 plane_bytes = dividing_power(sizeof(T), vector_bytes);

    template <class T>
    JITPRIM_DEVICE void put(u32 slot, const T& value) {
        if constexpr (is_large<T>) {
            reinterpret_cast<T*>(bytes)[slot] = value;
        } else {
            Packed<u8, plane_bytes<T>> planes[sizeof(T) / plane_bytes<T>];
            copy_bytes(planes, value);
#pragma unroll
            for (u32 plane = 0; plane < sizeof(T) / plane_bytes<T>; ++plane)
                store_packed<plane_bytes<T>>(bytes + (plane * slots + slot) * plane_bytes<T>, planes[plane]);
        }
    }

    template <class T>
    JITPRIM_DEVICE T get(u32 slot) const {
        if constexpr (is_large<T>) {
            return reinterpret_cast<const T*>(bytes)[slot];
        } else {
            Packed<u8, plane_bytes<T>> planes[sizeof(T) / plane_bytes<T>];
#pragma unroll
            for (u32 plane = 0; plane < sizeof(T) / plane_bytes<T>; ++plane)
                planes[plane] = load_packed<plane_bytes<T>>(bytes + (plane * slots + slot) * plane_bytes<T>);
            return from_bytes<T>(planes);
        }
    }
};

} // namespace jitprim

#endif
