// The two tables in shared memory into which a block folds its values with atomics, before it folds the table into the
// totals in global memory. All threads of the block call each function, and a bin of `bins` or more stands for none.
#ifndef JITPRIM_BLOCK_BIN_TABLES_CUH
#define JITPRIM_BLOCK_BIN_TABLES_CUH

#include "../core/atomic_fold.cuh"
#include "../warp/fold_peers.cuh"

namespace jitprim {

// A table of all bins, or of a slice of them. If there is room, it has several copies of each bin, so that the lanes of
// a warp seldom have a bank conflict. With a copy for each lane, they never do.
template <class Op, u32 threads>
struct AllBins {
    using Fold = AtomicFold<Op>;
    using Part = typename Fold::Total;

    Part* parts; // has one extra bin, which takes all samples outside the slice
    u32 first_bin;
    u32 bins;
    u32 copies;

    JITPRIM_DEVICE void clear() const {
#pragma unroll 1
        for (u32 index = thread_index(); index < (bins + 1) * copies; index += threads)
            parts[index] = Fold::identity();
    }

    JITPRIM_DEVICE void add(u32 bin, Part value) const {
        if (bin - first_bin < bins)
            Fold::into_shared(part_of(bin - first_bin), value);
    }

    // The extra bin saves a branch here. The hardware serves lanes that add 1 to the same address all at once.
    JITPRIM_DEVICE void count(u32 bin) const {
        Fold::into_shared(part_of(smaller(bin - first_bin, bins)), 1);
    }

    JITPRIM_DEVICE Part* part_of(u32 number) const {
        const u32 bytes = number * (copies * u32{sizeof(Part)}) + (lane_index() & (copies - 1)) * u32{sizeof(Part)};
        return reinterpret_cast<Part*>(reinterpret_cast<u8*>(parts) + bytes);
    }

    // Calls take(bin, part) for each bin that got any value.
    template <class Take>
    JITPRIM_DEVICE void drain(Take take) const {
#pragma unroll 1
        for (u32 bin = thread_index(); bin < bins; bin += threads) {
            // Each lane begins at another copy, to stay in a bank of its own.
            Part part = Fold::identity();
#pragma unroll 1
            for (u32 copy = 0; copy < copies; ++copy)
                part = Op{}(part, parts[bin * copies + ((copy + bin) & (copies - 1))]);
            if (!Fold::is_identity(part))
                take(first_bin + bin, part);
        }
    }
};

// A hash table for a block that has no room for all bins. Atomics on one address in global memory run one at a time, so
// a frequent bin would hold up the whole GPU. The first bin that hashes to a slot keeps it until the table is drained.
// A frequent bin is likely to be that first one.
template <class Op, u32 threads>
struct FrequentBins {
    using Fold = AtomicFold<Op>;
    using Part = typename Fold::Total;

    Part* parts;
    u32 bins;
    u32 slot_bits;

    JITPRIM_DEVICE void clear() const {
#pragma unroll 1
        for (u32 slot = thread_index(); slot < 1U << slot_bits; slot += threads) {
            parts[slot] = Fold::identity();
            owners()[slot] = nobody;
        }
    }

    // Returns whether the table has dealt with the value. It leaves the first value of each bin to the caller, so that
    // a bin that occurs only once costs a single atomic.
    JITPRIM_DEVICE bool add(u32 bin, Part value) const {
        const u32 slot = bin * 0x9e3779b1 >> (32 - slot_bits);
        u32 owner = *static_cast<const volatile u32*>(owners() + slot);
        if (owner == nobody && bin < bins)
            owner = compare_and_swap(owners() + slot, nobody, bin);
        const bool is_hit = owner == bin && bin < bins;
        bool folds = is_hit;
        if constexpr (Fold::retries_in_shared) {
            if (const u32 hits = ballot(is_hit); (hits & (hits - 1)) != 0) {
                Op op;
                const u32 peers = lanes_with_same(is_hit ? slot : nobody);
                Part total = value;
                folds = fold_peers(total, is_hit ? peers : 0, op);
                value = total;
            }
        }
        if (folds)
            Fold::into_shared(parts + slot, value);
        return is_hit || bin >= bins;
    }

    // This leaves the table clear.
    template <class Take>
    JITPRIM_DEVICE void drain(Take take) const {
#pragma unroll 2
        for (u32 slot = thread_index(); slot < 1U << slot_bits; slot += threads) {
            if (const Part part = parts[slot]; !Fold::is_identity(part)) {
                take(owners()[slot], part);
                parts[slot] = Fold::identity();
            }
            owners()[slot] = nobody;
        }
    }

private:
    static constexpr u32 nobody = ~0U;

    JITPRIM_DEVICE u32* owners() const {
        return reinterpret_cast<u32*>(parts + (1U << slot_bits));
    }
};

} // namespace jitprim

#endif
