// Folds values into bins with atomics, where their order cannot matter. Each block folds into a table in shared memory,
// and then folds that into the totals.
#ifndef JITPRIM_KERNELS_TALLY_CUH
#define JITPRIM_KERNELS_TALLY_CUH

#include "../block/bin_tables.cuh"
#include "../block/staged_edges.cuh"
#include "../core/binned.cuh"
#include "../core/kernel.cuh"
#include "../core/sink.cuh"
#include "../core/vectors.cuh"

namespace jitprim {

template <class Arguments, class Policy>
class Tally : public Kernel<Policy, Arguments> {
public:
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        if constexpr (Policy::has_edges != 0)
            arguments.keys.bins.check_edges(u64{block_index()} * threads + thread_index(),
                                            u64{block_count()} * threads);
        Tally(arguments).fold_all(arguments.count.of(arguments.tally.items));
    }

private:
    using Item = typename decltype(Arguments::keys)::Item;
    using Sample = typename decltype(Arguments::keys.samples.source)::Value;
    using Fold = AtomicFold<decltype(Arguments::op)>;
    using Total = typename Fold::Total;
    // The host gives each block fewer than 2^32 samples, so its counts need only 32 bits.
    using PartOp = Choose<Policy::has_values != 0, decltype(Arguments::op), BuiltinOperator<Builtin::plus, u32>>;
    using Part = typename AtomicFold<PartOp>::Total;
    static constexpr u32 threads = Policy::warps_per_block * warp_lanes;
    // For samples of one byte, the table counts each of the 256 values. The block looks up their bins only at the end.
    static constexpr bool counts_bytes = Policy::counts_bytes != 0;
    using Edges =
        Choose<Policy::has_edges != 0 && !counts_bytes, StagedEdges<decltype(Arguments::keys.bins), Sample>, NoEdges>;
    // The table of frequent bins is emptied after this many items per thread, since other bins may have become
    // frequent.
    static constexpr u32 items_between_drains = 64;

    explicit JITPRIM_DEVICE Tally(const Arguments& arguments)
        : arguments_(arguments), launch_(arguments.tally), bins_(counts_bytes ? 256 : arguments.keys.partitions.bins),
          all_(own_slice(launch_, bins_)), frequent_{dynamic_shared<Part>(), bins_, launch_.cache_bits},
          edges_(arguments.keys.bins, bins_, dynamic_shared<u8>() + launch_.edges_offset, launch_.edge_copies, threads),
          held_bin_(bins_) {}

    // Neighbouring blocks read the same samples, and each keeps those in its slice of the bins.
    static JITPRIM_DEVICE AllBins<PartOp, threads> own_slice(const TallyLaunch& launch, u32 bins) {
        if constexpr (counts_bytes)
            return {dynamic_shared<Part>(), 0, bins, launch.copies};
        const u32 first = block_index() % launch.slices * launch.slice_bins;
        return {dynamic_shared<Part>(), first, smaller(launch.slice_bins, bins - first), launch.copies};
    }

    JITPRIM_DEVICE u64 first_tile() const { return block_index() / launch_.slices; }
    JITPRIM_DEVICE u64 tile_step() const { return block_count() / launch_.slices; }

    JITPRIM_DEVICE bool has_all_bins() const {
        return counts_bytes || (!AtomicFold<PartOp>::retries_in_shared && launch_.copies != 0);
    }

    JITPRIM_DEVICE void fold_all(u64 items) {
        if (has_all_bins())
            all_.clear();
        else
            frequent_.clear();
        sync_block();
        // Items are read singly if there are no vector loads. Otherwise only those before and after the whole vectors
        // are.
        u64 head = 0;
        u64 skipped = 0;
        if constexpr (Policy::vector_items > 1) {
            if (launch_.reads_vectors != 0) {
                head = smaller<u64>(launch_.head_items, items);
                skipped = (items - head) / Policy::vector_items * Policy::vector_items;
                fold_vectors(head, skipped / Policy::vector_items);
            }
        }
        fold_singles(items - skipped, head, skipped);
        if (Policy::has_values != 0 && has_all_bins())
            all_.add(held_bin_, held_);
        drain();
    }

    JITPRIM_DEVICE void fold_vectors(u64 head, u64 vectors) {
        constexpr u32 vector_items = Policy::vector_items;
        constexpr u32 in_flight = Policy::loads_per_lane;
        const Item* const items = arguments_.keys.samples.source.items().data + head;
#pragma unroll 1
        for (u64 tile = first_tile() * in_flight * threads; tile < vectors; tile += tile_step() * in_flight * threads) {
            const auto last = static_cast<u32>(smaller<u64>(vectors - tile, in_flight * threads) - 1);
            const Item* const own = computed_once(items + tile * vector_items);
            Packed<Item, vector_items> loaded[in_flight];
#pragma unroll
            for (u32 row = 0; row < in_flight; ++row)
                loaded[row] =
                    load_packed<vector_items>(own + smaller(row * threads + thread_index(), last) * vector_items);
            const auto all = from_bytes<Vector<Item, in_flight * vector_items>>(loaded);
            const u32 rows = (last + threads - thread_index()) / threads;
            if constexpr (counts_bytes) {
#pragma unroll
                for (u32 item = 0; item < in_flight * vector_items; ++item) {
                    if (item / vector_items < rows)
                        all_.count(from_bytes<u8>(all.items[item]));
                }
            } else {
                fold(all.items, nullptr, rows * vector_items);
            }
            finish_tile(in_flight * vector_items);
        }
    }

    // Folds the items that are read singly. Those from number `head` on lie `skipped` items further on in the input.
    JITPRIM_DEVICE void fold_singles(u64 count, u64 head, u64 skipped) {
        constexpr u32 in_flight = Policy::vector_items > 1 ? 2 : unroll_for<Item, Policy::loads_per_lane>;
#pragma unroll 1
        for (u64 tile = first_tile() * in_flight * threads; tile < count; tile += tile_step() * in_flight * threads) {
            const auto last = static_cast<u32>(smaller<u64>(count - tile, in_flight * threads) - 1);
            Item items[in_flight];
            Part values[in_flight];
#pragma unroll
            for (u32 row = 0; row < in_flight; ++row) {
                u64 index = tile + smaller(row * threads + thread_index(), last);
                index += index >= head ? skipped : 0;
                items[row] = load_once(arguments_.keys.items(), index);
                if constexpr (Policy::has_values != 0)
                    values[row] = arguments_.values.source.map(load_once(arguments_.values.items(), index));
            }
            fold(items, values, (last + threads - thread_index()) / threads);
            finish_tile(in_flight);
        }
    }

    // The items should not push the totals out of the L2 cache.
    template <class Fetcher>
    static JITPRIM_DEVICE auto load_once(const Fetcher& fetcher, u64 index) {
        return fetcher.load(index);
    }

    template <class T>
    static JITPRIM_DEVICE T load_once(const Pointer<T>& fetcher, u64 index) {
        if constexpr (is_storage<T>)
            return fetcher.load(index);
        else
            return from_bytes<T>(load_last_use(reinterpret_cast<const Unsigned<sizeof(T)>*>(fetcher.data) + index));
    }

    // Only the first `used` items count.
    template <u32 count>
    JITPRIM_DEVICE void fold(const Item (&items)[count], const Part* values, u32 used) {
        u32 bins[count];
        find_bins(items, bins);
#pragma unroll
        for (u32 one = 0; one < count; ++one)
            bins[one] = one < used ? bins[one] : bins_;
        if (has_all_bins()) {
#pragma unroll
            for (u32 one = 0; one < count; ++one) {
                if constexpr (Policy::has_values != 0)
                    hold(bins[one], values[one]);
                else
                    all_.count(bins[one]);
            }
            return;
        }
#pragma unroll
        for (u32 one = 0; one < count; ++one) {
            const Part value = Policy::has_values != 0 ? values[one] : Part{1};
            if (!frequent_.add(bins[one], value))
                fold_into_total(bins[one], value);
        }
    }

    template <u32 count>
    JITPRIM_DEVICE void find_bins(const Item (&items)[count], u32 (&bins)[count]) const {
        if constexpr (!is_same<Edges, NoEdges>) {
            if (launch_.edge_copies != 0) {
                Sample samples[count];
#pragma unroll
                for (u32 one = 0; one < count; ++one)
                    samples[one] = arguments_.keys.samples.source.map(items[one]);
                return edges_.find(samples, bins);
            }
        }
#pragma unroll
        for (u32 one = 0; one < count; ++one)
            bins[one] = counts_bytes ? from_bytes<u8>(items[one]) : arguments_.keys.bin_of(items[one]);
    }

    // Additions to one address run one at a time, so a thread first combines consecutive values that have the same bin.
    // For plain counts, the hardware combines them by itself.
    JITPRIM_DEVICE void hold(u32 bin, Part value) {
        if (bin != held_bin_)
            all_.add(held_bin_, held_);
        held_ = bin == held_bin_ ? PartOp{}(held_, value) : value;
        held_bin_ = bin;
    }

    JITPRIM_DEVICE void finish_tile(u32 items_per_thread) {
        since_drain_ += items_per_thread;
        if (has_all_bins() || since_drain_ < items_between_drains)
            return;
        since_drain_ = 0;
        drain();
        sync_block();
    }

    JITPRIM_DEVICE void drain() const {
        sync_block();
        const auto take = [&](u32 bin, Part part) {
            if constexpr (counts_bytes)
                bin = arguments_.keys.bin_of(from_bytes<Item>(static_cast<u8>(bin)));
            if (!counts_bytes || bin < arguments_.keys.partitions.bins)
                fold_into_total(bin, part);
        };
        if (has_all_bins())
            all_.drain(take);
        else
            frequent_.drain(take);
    }

    JITPRIM_DEVICE void fold_into_total(u32 bin, Part part) const {
        Fold::into_global(static_cast<Total*>(launch_.totals) + bin, static_cast<Total>(part));
    }

    const Arguments& arguments_;
    const TallyLaunch& launch_;
    u32 bins_;
    AllBins<PartOp, threads> all_;
    FrequentBins<PartOp, threads> frequent_;
    Edges edges_;
    u32 held_bin_;
    Part held_{};
    u32 since_drain_ = 0;
};

// Initialises the totals, for operators whose identity is not all zeros.
template <class Arguments, class Policy>
struct StartTotals : Kernel<BlockShape<join_warps, 1>, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        using Fold = AtomicFold<decltype(Arguments::op)>;
        if (const u32 bin = block_index() * join_warps * warp_lanes + thread_index();
            bin < arguments.keys.partitions.bins)
            static_cast<typename Fold::Total*>(arguments.tally.totals)[bin] = Fold::identity();
    }
};

// Turns the totals into results, where the two differ.
template <class Arguments, class Policy>
struct FinishTotals : Kernel<BlockShape<join_warps, 1>, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        using Total = typename AtomicFold<decltype(Arguments::op)>::Total;
        auto op = arguments.op.instance();
        if (const u32 bin = block_index() * join_warps * warp_lanes + thread_index();
            bin < arguments.keys.partitions.bins)
            arguments.sink.write(bin, static_cast<const Total*>(arguments.tally.totals)[bin], true, op);
    }
};

} // namespace jitprim

#endif
