// What the host tells the kernels that fold values into bins, for histogram and scatter-reduce. Host and device both
// include this.
#ifndef JITPRIM_KERNELS_BINNING_LAUNCH_CUH
#define JITPRIM_KERNELS_BINNING_LAUNCH_CUH

#include "../core/integers.cuh"
#include "../core/view_axis.cuh"

namespace jitprim {

// The bins, cut into partitions whose totals fit in shared memory. A sample's key has the number of its partition in
// its high bits, and its slot in that partition in its low bits. A sample in no bin has the slot `partition_bins`.
struct alignas(8) Partitions {
    u32 bins;
    u32 count;
    u32 partition_bins;
    u32 slot_bits;
    u32 reciprocal; // With `shift`, this divides by `partition_bins`.
    u32 shift;
};

struct TallyLaunch {
    u64 items;
    void* totals;   // the result itself, or an array in scratch
    u32 head_items; // the items before the first vector boundary
    u32 reads_vectors;
    u32 slices;
    u32 slice_bins;
    u32 copies;       // the copies of each bin in shared memory, or 0 if the bins do not fit there
    u32 cache_bits;   // With no copies, shared memory has 2^cache_bits slots for frequent bins.
    u32 edge_copies;  // the copies of each edge in shared memory, or 0
    u32 edges_offset; // where the edges lie in shared memory
};

// Each warp needs a barrier for its turn, and a block has 15 to spare.
constexpr u32 turn_warps = 15;
constexpr u32 join_warps = 8;

// The blocks that have items of a partition.
struct BlockRange {
    u32 first;
    u32 last;
};

struct TurnsLaunch {
    u64 items;
    // The next three are null if there is only one partition, which needs no sort.
    const u32* sorted_keys;
    const void* sorted_values;
    u64* starts; // where each partition starts in the sorted arrays, and where the last ends
    BlockRange* blocks_of;
    // Block b leaves its totals of partition p in table b + p. Blocks and partitions increase together, so no two pairs
    // get the same table.
    void* tables;
    u8* used;          // whether each slot of the tables has a total
    u32 lanes_per_bin; // in the kernel that joins the tables
};

} // namespace jitprim

#endif
