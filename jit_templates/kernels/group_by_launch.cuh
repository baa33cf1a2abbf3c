// What the host tells the kernels that find the groups in sorted keys. Host and device both include this.
#ifndef JITPRIM_KERNELS_GROUP_BY_LAUNCH_CUH
#define JITPRIM_KERNELS_GROUP_BY_LAUNCH_CUH

#include "../core/integers.cuh"

namespace jitprim {

constexpr u32 group_by_warps = 8;

// A warp reads this many rows of 32 keys at once.
constexpr u32 group_by_rows = 8;

// Writes at random places in a large inverse would each cost a trip to memory. So its entries are first dealt out to
// this many windows of the inverse, each of which then stays in the L2 cache while it is written.
constexpr u32 inverse_windows = 128;
constexpr u32 inverse_entries_per_thread = 4;

struct alignas(8) InverseEntry {
    u32 position;
    u32 group;
};

struct GroupByLaunch {
    u64 items;
    u64* heads; // how many groups begin in each warp's share of the keys
    u64 groups; // if the keys are indices

    // These are null for an inverse that is written at once.
    InverseEntry* entries;
    u32* window_sizes;  // how many entries each window has so far; zeros at first
    u32* first_entries; // where each block's entries begin in each window
    u32 window_bits;    // A position, shifted right by this, is its window.
};

} // namespace jitprim

#endif
