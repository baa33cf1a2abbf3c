// Sources for the kernels that sort or fold items by their bins. They have the members of a Source.
#ifndef JITPRIM_CORE_BINNED_CUH
#define JITPRIM_CORE_BINNED_CUH

#include "../core/bins.cuh"
#include "../core/source.cuh"
#include "../kernels/binning_launch.cuh"

namespace jitprim {

// Items that lie in rows with gaps between them. `rows.stride` is the length of a gap.
template <class Fetcher>
struct AcrossGaps {
    using Value = typename Fetcher::Value;

    const Fetcher& fetcher;
    const ViewAxis& rows;

    JITPRIM_DEVICE Value load(u64 index) const {
        if (rows.stride != 0)
            index += (multiply_high(2 * index, rows.reciprocal) >> rows.shift) * rows.stride;
        return fetcher.load(index);
    }
};

// The items of a source as they are fetched, before any transform, so that a sort moves the raw items.
template <class Input, bool may_have_gaps>
struct Fetched {
    using Item = typename Input::Item;
    using Value = Item;
    static constexpr bool is_pointer = Input::is_pointer && !may_have_gaps;
    static constexpr bool has_transform = false;

    Input source;
    ViewAxis rows;

    JITPRIM_DEVICE auto items() const {
        if constexpr (may_have_gaps)
            return AcrossGaps<typename Input::Fetcher>{source.items(), rows};
        else
            return source.items();
    }
    JITPRIM_DEVICE Value map(const Item& item) const { return item; }
    JITPRIM_DEVICE Value at(u64 index) const { return items().load(index); }
};

// The key of each sample, as Partitions describes it. `Samples` is a Fetched.
template <class Samples, class Bins>
struct BinKeys {
    using Item = typename Samples::Item;
    using Value = u32;
    static constexpr bool is_pointer = Samples::is_pointer;
    static constexpr bool has_transform = true;

    Samples samples;
    Bins bins;
    Partitions partitions;

    JITPRIM_DEVICE auto items() const { return samples.items(); }

    // Gives `partitions.bins` or more for a sample in no bin.
    JITPRIM_DEVICE u32 bin_of(const Item& item) const { return bins.of(samples.source.map(item), partitions.bins); }

    JITPRIM_DEVICE u32 partition_of(u32 bin) const {
        return multiply_high(2 * bin, partitions.reciprocal) >> partitions.shift;
    }

    JITPRIM_DEVICE u32 map(const Item& item) const {
        const u32 bin = bin_of(item);
        const u32 key = bin + partition_of(bin) * ((1U << partitions.slot_bits) - partitions.partition_bins);
        return bin < partitions.bins ? key : partitions.partition_bins;
    }
    JITPRIM_DEVICE u32 at(u64 index) const { return map(items().load(index)); }
};

// As the operator of a TransformInput, this gives each index's group, or the number of groups for one out of range.
struct GroupOfIndex {
    IndexedBins groups;

    JITPRIM_DEVICE const GroupOfIndex& instance() const { return *this; }

    template <class Index>
    JITPRIM_DEVICE u32 operator()(Index index) const {
        return groups.of(index, static_cast<u32>(groups.bound.length));
    }
};

// Item i is i.
template <class T>
struct alignas(8) Positions {
    using Value = T;

    JITPRIM_DEVICE T load(u64 index) const { return static_cast<T>(index); }
};

// How many of the first `count` positions meet a condition that holds for all up to some position.
template <class Condition>
JITPRIM_DEVICE u64 count_leading(u64 count, Condition holds_at) {
    u64 found = 0;
#pragma unroll 1
    for (; count != 0; count /= 2) {
        const u64 step = count - count / 2;
        found += holds_at(found + step - 1) ? step : 0;
    }
    return found;
}

} // namespace jitprim

#endif
