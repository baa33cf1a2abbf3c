// Reading tuning tables, and fitting their rows to an architecture and to the caller's overrides.
#pragma once

#include "jit/source.hpp"
#include "runtime/launch.hpp"

#include <algorithm>

namespace jitprim {

// `blocks_per_sm` must fit on a multiprocessor, which caps the registers.
JITPRIM_POLICY(BlockPolicy, warps_per_block, blocks_per_sm);
JITPRIM_POLICY(TilePolicy, items_per_lane);

inline u32 threads_in(const BlockPolicy& block) {
    return block.warps_per_block * warp_lanes;
}

// For a SourceWriter or a Run whose plan has both policies.
template <class Planned>
u32 items_per_block(const Planned& planned) {
    return threads_in(planned.template policy<BlockPolicy>()) * planned.template policy<TilePolicy>().items_per_lane;
}

// A row of the table of a kernel in which each lane holds a few items.
struct TileTuning {
    u64 up_to_bytes; // of an item, or of a key
    u32 items_per_lane;
    BlockPolicy block;
};

// The first row whose `up_to_bytes` covers the value. A table's last row covers every size.
template <class Table>
const auto& row_for(const Table& table, u64 value_bytes) {
    return *std::ranges::find_if(table, [&](const auto& row) { return value_bytes <= row.up_to_bytes; });
}

// The members of jitprim_tuning.
namespace overrides {
constexpr Mode threads{"threads_per_block"};
constexpr Mode items{"items_per_thread"};
constexpr Mode blocks{"blocks_per_multiprocessor"};
} // namespace overrides

// These targets have 228 KiB of shared memory per multiprocessor.
inline bool has_large_shared_memory(u32 target) {
    return target == 90 || target / 10 == 10;
}

bool has_overrides(const Request& request);

// Adds the block: the overrides, or else `tuned`, as far as the target holds it. `fixed_warps`, if not 0, takes the
// place of the tuned number of warps.
BlockPolicy choose_block(SourceWriter& source, const BlockPolicy& tuned, u32 fixed_warps = 0);

// The block's `blocks_per_sm`, and `extra` more if the target has the most shared memory and nothing is overridden.
u32 blocks_with_extra(const SourceWriter& source, u32 extra);

// The blocks for `count` items. Throws if a grid cannot have that many.
u32 blocks_for(u64 count, u32 items_per_block);

// The override, or else `tuned`. It must be a power of two.
u32 choose_items_per_lane(const Request& request, u32 tuned, u32 most);

// Throws if an override would change the bits that CCCL_GPU_TO_GPU fixes.
void require_tile_kept_for_determinism(const Request& request);

// An upper bound on the size of a WarpTile.
u64 tile_bytes(u64 item_bytes, u32 items_per_lane);
inline u64 tile_bytes(const Type& value, u32 items_per_lane) {
    return tile_bytes(value.size, items_per_lane);
}

// Only overrides can take a block past the limit of static shared memory.
void require_shared_memory(const BlockPolicy& block, u64 bytes_per_warp, u64 further_bytes = 0);

// The most dynamic shared memory that a block has on every GPU that runs the target's code.
u32 most_dynamic_shared_bytes(const Request& request);
void require_dynamic_shared_memory(const Request& request, u64 bytes);

// How many items, or tiles, of this size a kernel prefetches ahead on the current device.
u32 prefetch_distance(u64 bytes_each);

} // namespace jitprim
