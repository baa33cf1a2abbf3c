// Folds values into bins with any operator, in the order of the items and with no atomics.
//
// Each block takes an equal share of the work, and has one table of totals in shared memory. Its warps combine the
// items of one bin within each row of 32, and then take turns at the table. A last kernel joins the blocks' tables.
// If the bins do not fit in one table, a stable sort first brings the items of each partition of the bins together.
#ifndef JITPRIM_KERNELS_FOLD_IN_TURNS_CUH
#define JITPRIM_KERNELS_FOLD_IN_TURNS_CUH

#include "../core/binned.cuh"
#include "../core/kernel.cuh"
#include "../core/sink.cuh"
#include "../warp/fold_peers.cuh"
#include "../warp/reduce.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct FindPartitions : Kernel<BlockShape<join_warps, 1>, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const TurnsLaunch& launch = arguments.turns;
        const Partitions& partitions = arguments.keys.partitions;
        wait_for_previous_kernel();
        admit_next_kernel();
        const u32 partition = block_index() * join_warps * warp_lanes + thread_index();
        const auto lies_before = [&](u64 item) { return launch.sorted_keys[item] >> partitions.slot_bits < partition; };
        if (partition <= partitions.count)
            launch.starts[partition] = count_leading(arguments.count.of(launch.items), lies_before);
    }
};

template <class Arguments, class Policy>
class FoldInTurns : public Kernel<BlockShape<turn_warps, 2>, Arguments> {
public:
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const TurnsLaunch& launch = arguments.turns;
        const Partitions& partitions = arguments.keys.partitions;
        wait_for_previous_kernel();
        admit_next_kernel();
        const u64 items = arguments.count.of(launch.items);
        const FoldInTurns table(arguments);
        const u64 border = table.first_item_of(block_index() + lane_index() % 2, items);
        const u64 end = shuffle(border, 1);
#pragma unroll 1
        for (u64 begin = shuffle(border, 0); begin < end;) {
            const u32 partition = table.is_sorted() ? launch.sorted_keys[begin] >> partitions.slot_bits : 0;
            const u64 start = table.is_sorted() ? launch.starts[partition] : 0;
            const u64 stop = table.is_sorted() ? launch.starts[partition + 1] : items;
            if (thread_index() == 0 && begin == start)
                launch.blocks_of[partition].first = block_index();
            if (thread_index() == 0 && stop <= end)
                launch.blocks_of[partition].last = block_index();
            table.clear();
            sync_block();
            table.fold(begin, smaller(stop, end));
            sync_block();
            table.store(u64{block_index() + partition} * partitions.partition_bins);
            begin = stop;
        }
    }

private:
    using Values = decltype(Arguments::values);
    using Total = typename decltype(Values::source)::Value;
    static constexpr u32 threads = turn_warps * warp_lanes;
    static constexpr u32 rows = Policy::rows_per_turn;

    explicit JITPRIM_DEVICE FoldInTurns(const Arguments& arguments)
        : arguments_(arguments), slots_(arguments.keys.partitions.partition_bins), totals_(dynamic_shared<Total>()),
          used_(reinterpret_cast<u8*>(totals_ + slots_)), warp_(warp_index()) {}

    JITPRIM_DEVICE bool is_sorted() const {
        return Policy::may_sort != 0 && arguments_.turns.sorted_keys != nullptr;
    }

    // The blocks take equal shares of the work. Clearing and storing a partition's table counts as work too. Otherwise
    // skewed data would leave one block with all the partitions that have few items.
    JITPRIM_DEVICE u64 first_item_of(u32 block, u64 items) const {
        if (!is_sorted())
            return smaller(block * round_up(divide_up(items, block_count()), warp_lanes), items);
        const u64* const starts = arguments_.turns.starts;
        const u64 partitions = arguments_.keys.partitions.count;
        const u64 table_work = slots_ / 2; // counted in items
        const u64 work = block * divide_up(items + partitions * table_work, block_count());
        const u64 passed = count_leading(
            partitions, [&](u64 number) { return starts[number + 1] + (number + 1) * table_work <= work; });
        return smaller(work - passed * table_work, starts[smaller(passed + 1, partitions)]);
    }

    JITPRIM_DEVICE void clear() const {
#pragma unroll 1
        for (u32 slot = thread_index(); slot < slots_; slot += threads) {
            if constexpr (Policy::starts_from_zero != 0)
                totals_[slot] = Total{};
            else
                used_[slot] = 0;
        }
    }

    JITPRIM_DEVICE void store(u64 first) const {
#pragma unroll 1
        for (u32 slot = thread_index(); slot < slots_; slot += threads) {
            if (is_used(slot))
                static_cast<Total*>(arguments_.turns.tables)[first + slot] = totals_[slot];
            if constexpr (Policy::starts_from_zero == 0)
                arguments_.turns.used[first + slot] = used_[slot];
        }
    }

    JITPRIM_DEVICE bool is_used(u32 slot) const {
        return Policy::starts_from_zero != 0 || used_[slot] != 0;
    }

    // The turn goes round the warps, once for each tile. Warp w waits at barrier w + 1.
    JITPRIM_DEVICE void fold(u64 begin, u64 end) const {
        auto op = arguments_.op.instance();
#pragma unroll 1
        for (u64 tile = begin; tile < end; tile += rows * threads) {
            u32 slots[rows];
            Total values[rows];
            load(tile, static_cast<u32>(smaller<u64>(end - tile, rows * threads)), slots, values);
            u32 peers[rows];
            find_peers(slots, arguments_.keys.partitions.slot_bits, peers);
#pragma unroll
            for (u32 row = 0; row < rows; ++row) {
                if (!fold_peers(values[row], slots[row] < slots_ ? peers[row] : 0, op))
                    slots[row] = slots_;
            }
            if (warp_ != 0 || tile != begin)
                wait_for_turn(warp_ + 1);
#pragma unroll
            for (u32 row = 0; row < rows; ++row) {
                if (const u32 slot = slots[row]; slot < slots_) {
                    if (is_used(slot))
                        values[row] = op(totals_[slot], values[row]);
                    totals_[slot] = values[row];
                    if constexpr (Policy::starts_from_zero == 0)
                        used_[slot] = 1;
                }
                sync_warp();
            }
            if (warp_ + 1 != turn_warps || end - tile > rows * threads)
                give_turn_to((warp_ + 1) % turn_warps + 1);
        }
    }

    // A lane past the tile's `count` items reads the last one again, and gets no slot.
    JITPRIM_DEVICE void load(u64 tile, u32 count, u32 (&slots)[rows], Total (&values)[rows]) const {
        const u32 own = warp_ * rows * warp_lanes + lane_index();
        const auto index = [&](u32 row) { return tile + smaller(own + row * warp_lanes, count - 1); };
        typename Values::Item items[rows];
        if (is_sorted()) {
            const u32 mask = (1U << arguments_.keys.partitions.slot_bits) - 1;
#pragma unroll
            for (u32 row = 0; row < rows; ++row) {
                slots[row] = arguments_.turns.sorted_keys[index(row)] & mask;
                items[row] = static_cast<const typename Values::Item*>(arguments_.turns.sorted_values)[index(row)];
            }
        } else {
            typename decltype(Arguments::keys)::Item samples[rows];
#pragma unroll
            for (u32 row = 0; row < rows; ++row) {
                samples[row] = arguments_.keys.items().load(index(row));
                items[row] = arguments_.values.at(index(row));
            }
#pragma unroll
            for (u32 row = 0; row < rows; ++row)
                slots[row] = arguments_.keys.bin_of(samples[row]);
        }
#pragma unroll
        for (u32 row = 0; row < rows; ++row) {
            slots[row] = own + row * warp_lanes < count ? slots[row] : slots_;
            values[row] = arguments_.values.source.map(items[row]);
        }
    }

    const Arguments& arguments_;
    u32 slots_;
    Total* totals_;
    u8* used_;
    u32 warp_;
};

// Joins the blocks' tables. A few lanes work together on each bin.
template <class Arguments, class Policy>
struct JoinTables : Kernel<BlockShape<join_warps, 1>, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const TurnsLaunch& launch = arguments.turns;
        const Partitions& partitions = arguments.keys.partitions;
        wait_for_previous_kernel();
        const u64 thread = u64{block_index()} * join_warps * warp_lanes + thread_index();
        const u32 lanes = launch.lanes_per_bin;
        const u32 lane = thread_index() & (lanes - 1);
        const auto bin = static_cast<u32>(thread >> count_trailing_zeros(lanes));
        const u64 items = arguments.count.of(launch.items);
        if constexpr (Policy::has_edges != 0) {
            if (items != 0)
                arguments.keys.bins.check_edges(thread, u64{block_count()} * join_warps * warp_lanes);
        }

        Join join{arguments.op.instance()};
        Part part{};
        const u32 partition = arguments.keys.partition_of(bin);
        if (bin < partitions.bins && items != 0 &&
            (launch.starts == nullptr || launch.starts[partition] != launch.starts[partition + 1])) {
            const BlockRange blocks = launch.blocks_of[partition];
            const u32 each = ((blocks.last - blocks.first) >> count_trailing_zeros(lanes)) + 1;
            const u32 first = blocks.first + lane * each;
#pragma unroll(unroll_for <Total, 4>)
            for (u32 block = first; block < smaller(first + each, blocks.last + 1); ++block)
                part = join(part, part_at(launch, u64{block} * partitions.partition_bins + bin));
        }
        part = warp_fold<1>(part, join, lanes - 1 - lane, lanes);
        if (bin < partitions.bins && lane == 0)
            arguments.sink.write(bin, part.total, part.is_used, join.op);
    }

private:
    using Total = typename decltype(Arguments::values.source)::Value;

    struct Part {
        Total total;
        bool is_used;
    };

    struct Join {
        decltype(decltype(Arguments::op){}.instance()) op;

        JITPRIM_DEVICE Part operator()(const Part& left, const Part& right) {
            if (left.is_used && right.is_used)
                return {op(left.total, right.total), true};
            return pick(left.is_used, left, right);
        }
    };

    static JITPRIM_DEVICE Part part_at(const TurnsLaunch& launch, u64 slot) {
        return {static_cast<const Total*>(launch.tables)[slot],
                Policy::starts_from_zero != 0 || launch.used[slot] != 0};
    }
};

} // namespace jitprim

#endif
