// The kernels that fold values into bins, which histogram and scatter-reduce share: writing their source, and launching
// them. Where the order of the values cannot matter they use atomics, and else they fold in turns.
#pragma once

#include "algorithms/radix_passes.hpp"
#include "kernels/binning_launch.cuh"

namespace jitprim {

constexpr u64 most_bins = (u64{1} << 31) - 1;

// Samples that lie in rows, with gaps between them that must not be read.
struct GappedRows {
    u64 length = 1;
    u64 gap = 0;
};

struct BinningParts {
    IteratorRole samples;
    Parameter bins;                     // one of core/bins.cuh
    u32 edge_bytes = 0;                 // the size of an edge in shared memory, if the bins have edges
    std::optional<IteratorRole> values; // Without them, each sample counts 1.
    Parameter value_source;             // a Source that gives each value as a total
    Type total;
    Parameter op;
    u32 op_kind = CCCL_STATELESS; // the kind, if `op` is a built-in
    Parameter sink;
    bool totals_are_results = false; // The sink would only copy each total into the array `out`.
    bool needs_use = false;          // The sink must know whether a bin has any value, even for a sum.
    bool may_have_gaps = false;
};

// Adds all kernels, parameters and policies.
void write_binning(SourceWriter& source, const BinningParts& parts);

class Binning {
public:
    // If the samples are contiguous from `address` on, they may be read in vectors.
    struct Job {
        u64 items;
        u64 bins;
        GappedRows rows;
        u64 address;
    };

    Binning(const Run& run, const Job& job, ScratchLayout& layout);

    // If not `may_count`, no sample lies in a bin, and none is read.
    void enqueue(Run& run, bool may_count = true) const;

private:
    void lay_out_turns(const Run& run, ScratchLayout& layout);
    void enqueue_turns(Run& run, std::byte* scratch, u64 items) const;
    void enqueue_atomics(Run& run, std::byte* scratch, u64 items) const;

    struct Sorting {
        RadixPasses passes;
        SpareArrays keys;
        SpareArrays values;
        std::size_t starts;
    };

    Job job_;
    Partitions partitions_{};
    bool takes_turns_ = false;
    u32 blocks_ = 0;
    std::optional<Sorting> sorting_;
    std::size_t totals_ = 0;
    std::size_t used_ = 0;
    std::size_t blocks_of_ = 0;
};

} // namespace jitprim
