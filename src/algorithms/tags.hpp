// What tells one algorithm's blobs from another's. No value may ever change.
#pragma once

#include "core/integers.cuh"

// The algorithms of the compatible ABI have its tags, which end at 12.
#include <cccl/c/serialization.h>

namespace jitprim {

enum OwnTag : u32 { warp_reduce_tag = 101, segmented_scan_tag, select_tag, reduce_by_key_tag };

} // namespace jitprim
