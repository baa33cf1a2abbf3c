// Reading tuning tables, and fitting their rows to an architecture and to the caller's overrides.
#pragma once

#include "jit/request.hpp"
#include "runtime/launch.hpp"

#include <algorithm>

namespace jitprim {

// A row of the table of a kernel in which each thread holds a few items.
struct TileTuning {
    u64 up_to_bytes; // of an item, or of a key
    u32 items_per_thread;
    u32 warps_per_block;
    u32 blocks_per_sm; // that must fit, which caps the registers
};

// The first row whose `up_to_bytes` covers the value. A table's last row covers every size.
template <class Table>
const auto& row_for(const Table& table, u64 value_bytes) {
    return *std::ranges::find_if(table, [&](const auto& row) { return value_bytes <= row.up_to_bytes; });
}

// The roles of the overrides among a request's modes. They are the members of jitprim_tuning.
namespace overrides {
constexpr std::string_view threads = "threads_per_block";
constexpr std::string_view items = "items_per_thread";
constexpr std::string_view blocks = "blocks_per_multiprocessor";
} // namespace overrides

// Adds `warps_per_block` and `blocks_per_sm`: the overrides, or else a table's, as far as the target holds them.
// `fixed_warps`, if not 0, takes the place of the table's block.
void choose_block(Settings& policy, const Request& request, u32 warps_per_block, u32 blocks_per_sm,
                  u32 fixed_warps = 0);

u32 threads_per_block(const Settings& policy);

// The policy's `blocks_per_sm`, and `extra` more if the target has the most shared memory and nothing is overridden.
u32 blocks_with_extra(const Settings& policy, const Request& request, u32 extra);

// Throws if a grid cannot have that many.
u32 blocks_for(u64 count, u32 items_per_block);

// The override, or else `tuned`.
u32 choose_items_per_thread(const Request& request, u32 tuned, u32 most);
void require_items_per_thread(u32 items, u32 most);

// Throws if an override would change the bits that CCCL_GPU_TO_GPU fixes.
void require_tile_kept_for_determinism(const Request& request);

// An upper bound on the size of a WarpTile.
u64 tile_bytes(const Type& value, u32 items_per_lane);

// Only overrides can take a block past the limit of static shared memory.
void require_shared_memory(const Settings& policy, u64 bytes_per_warp, u64 further_bytes = 0);

// The most dynamic shared memory that a block has on every GPU that runs the target's code.
u32 most_dynamic_shared_bytes(const Request& request);
void require_dynamic_shared_memory(const Request& request, u64 bytes);

// How many items, or tiles, of this size a kernel prefetches ahead on the current device.
u32 prefetch_distance(u64 bytes_each);

// Whether kernels for this request can wait for the kernel before them, and so start early.
bool can_overlap_launches(const Request& request);

} // namespace jitprim
