// The shape of the kernels that sort a few keys by counting. Host and device both include this.
#ifndef JITPRIM_KERNELS_FEW_KEYS_LAUNCH_CUH
#define JITPRIM_KERNELS_FEW_KEYS_LAUNCH_CUH

#include "../core/integers.cuh"

namespace jitprim {

constexpr u32 few_keys_warps = 16;
constexpr u32 few_keys_per_warp = 4;
constexpr u32 few_keys_per_block = few_keys_warps * few_keys_per_warp;

// Shared memory has room for all keys, and for a table with two words for each of the block's own.
constexpr u32 few_keys_table_bytes = few_keys_per_block * 2 * sizeof(u32);

} // namespace jitprim

#endif
