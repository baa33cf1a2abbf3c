// Histogram. Where the bins fit in shared memory, each block counts there and adds its counts to the result at the end.
#ifndef JITPRIM_KERNELS_HISTOGRAM_CUH
#define JITPRIM_KERNELS_HISTOGRAM_CUH

#include "../core/bins.cuh"
#include "../core/kernel.cuh"
#include "../core/source.cuh"
#include "../core/vectors.cuh"
#include "../kernels/histogram_launch.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct Histogram : Kernel<Policy, Arguments> {
    using Item = typename decltype(Arguments::samples)::Item;
    using Result = typename decltype(Arguments::results)::Value;
    using Counter = Choose<is_float<Result>, double, Result>;
    using Total = Wrapping<Counter>;
    // No block gets 2^32 samples.
    using Part = Choose<Policy::has_weights != 0, Total, u32>;
    static constexpr u32 threads = Policy::warps_per_block * warp_lanes;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const u32 bins = arguments.launch.bins;
        auto* const totals = static_cast<Total*>(arguments.launch.counters);
        if constexpr (Policy::has_edges != 0)
            arguments.bins.check_edges(u64{block_index()} * threads + thread_index(), u64{block_count()} * threads);
        if (arguments.launch.counts_in_shared == 0) {
            count_in_result(arguments, totals);
            return;
        }
        Part* const parts = dynamic_shared<Part>();
#pragma unroll 1
        for (u32 bin = thread_index(); bin < bins; bin += threads)
            parts[bin] = 0;
        sync_block();
        for_each_bin(arguments, [&](u32 bin, Part weight) { atomic_add(parts + bin, weight); });
        sync_block();
#pragma unroll 1
        for (u32 bin = thread_index(); bin < bins; bin += threads) {
            if (parts[bin] != 0)
                atomic_add(totals + bin, static_cast<Total>(parts[bin]));
        }
    }

private:
    // Atomics on one address queue up, so a thread gathers what it sees of one bin in a row.
    static JITPRIM_DEVICE void count_in_result(const Arguments& arguments, Total* totals) {
        u32 held_bin = 0;
        Part held = 0;
        const auto flush = [&] {
            if (held != 0)
                atomic_add(totals + held_bin, static_cast<Total>(held));
        };
        for_each_bin(arguments, [&](u32 bin, Part weight) {
            if (bin != held_bin) {
                flush();
                held = 0;
            }
            held_bin = bin;
            held += weight;
        });
        flush();
    }

    template <class Add>
    static JITPRIM_DEVICE void for_each_bin(const Arguments& arguments, Add add) {
        HistogramLaunch launch = arguments.launch;
        if constexpr (decltype(Arguments::count)::is_on_device) {
            launch.row_items = arguments.count.of(launch.row_items);
            if (launch.row_items == 0)
                return;
            if constexpr (Policy::vector_items > 1)
                launch.find_vectors(launch.head_items, Policy::vector_items);
        }
        const auto count = [&](const Item& item, Part weight) {
            if (const u32 bin = arguments.bins.of(arguments.samples.map(item), launch.bins); bin < launch.bins)
                add(bin, weight);
        };
        const u64 thread = u64{block_index()} * threads + thread_index();
        const u64 step = u64{block_count()} * threads;
        if constexpr (Policy::vector_items > 1) {
            if (thread < launch.head_items)
                count(arguments.samples.items().load(thread), 1);
            for_each_in_vectors(arguments, launch, thread, step, count);
        }
        for_each_single(arguments, launch, launch.first_single + thread, step, count);
    }

    template <class Count>
    static JITPRIM_DEVICE void for_each_in_vectors(const Arguments& arguments, const HistogramLaunch& launch,
                                                   u64 thread, u64 step, Count count) {
        constexpr u32 vector_items = Policy::vector_items;
        const Item* const first = arguments.samples.items().data + launch.head_items;
        const u64 end = (launch.first_single - launch.head_items) / vector_items;
#pragma unroll 1
        for (u64 vector = thread; vector < end; vector += Policy::vectors_per_lane * step) {
            Packed<Item, vector_items> loaded[Policy::vectors_per_lane];
#pragma unroll
            for (u32 row = 0; row < Policy::vectors_per_lane; ++row)
                loaded[row] = load_packed<vector_items>(first + smaller(vector + row * step, end - 1) * vector_items);
#pragma unroll
            for (u32 row = 0; row < Policy::vectors_per_lane; ++row) {
                if (vector + row * step >= end)
                    break;
                const auto items = from_bytes<Vector<Item, vector_items>>(loaded[row]);
#pragma unroll
                for (u32 item = 0; item < vector_items; ++item)
                    count(items.items[item], 1);
            }
        }
    }

    // `first` and `step` count samples, without the padding between rows.
    template <class Count>
    static JITPRIM_DEVICE void for_each_single(const Arguments& arguments, const HistogramLaunch& launch, u64 first,
                                               u64 step, Count count) {
        constexpr u32 in_flight = unroll_for<Item, 4>;
        const u64 rows_per_step = step / launch.row_items;
        const u64 columns_per_step = step - rows_per_step * launch.row_items;
        u64 row = first / launch.row_items;
        u64 column = first - row * launch.row_items;
#pragma unroll 1
        while (row < launch.rows) {
            Item items[in_flight];
            Part weights[in_flight];
            u32 loaded = 0;
            u64 index = 0;
#pragma unroll
            for (u32 one = 0; one < in_flight; ++one) {
                if (row < launch.rows) {
                    index = row * launch.row_stride + column;
                    ++loaded;
                }
                items[one] = arguments.samples.items().load(index);
                weights[one] =
                    Policy::has_weights ? static_cast<Part>(convert<Counter>(arguments.weights.load(index))) : 1;
                column += columns_per_step;
                row += rows_per_step + (column >= launch.row_items);
                column -= column >= launch.row_items ? launch.row_items : 0;
            }
#pragma unroll
            for (u32 one = 0; one < in_flight; ++one) {
                if (one < loaded)
                    count(items[one], weights[one]);
            }
        }
    }
};

template <class Arguments, class Policy>
struct RoundCounters : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const u32 bin = block_index() * Policy::warps_per_block * warp_lanes + thread_index();
        if (bin < arguments.launch.bins)
            store_converted(arguments.results, bin, static_cast<const double*>(arguments.launch.counters)[bin]);
    }
};

} // namespace jitprim

#endif
