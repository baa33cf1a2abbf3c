// The host side of grid/tile_ring.cuh: which calls the ring suits, and how it is sized and launched.
#pragma once

#include "algorithms/one_pass.hpp"
#include "grid/one_pass_launch.cuh"

namespace jitprim {

// `ring_items_per_lane` and `ring_warps` are the ring kernel's `items_per_lane` and `warps_per_block`. They have names
// of their own, since the other kernels of the same plan may need other values.
JITPRIM_POLICY(RingPolicy, ring_items_per_lane, ring_warps, workspace_bytes, stage_bytes, most_stages, loads_in_flight);

bool suits_ring(const Request& request, const OnePassTypes& types);

// Adds the RingPolicy and the OnePassPolicy.
RingPolicy write_ring(SourceWriter& source, const OnePassTypes& types);

u32 ring_tile_items(const Run& run);
u32 ring_blocks(u32 tiles);

// For up to `launch.look_back.tiles`. It sets `launch.stages`.
Launch shape_ring(const Run& run, u32 kernel, OnePassLaunch& launch);

// Runs kernel 0 on all tiles. It first clears the `words` of the look-back.
void enqueue_ring(Run& run, OnePassLaunch& launch, u64 words);

} // namespace jitprim
