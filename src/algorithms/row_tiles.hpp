// The host side of the kernels that treat each row by itself: a warp takes one tile of consecutive rows.
#pragma once

#include "algorithms/rows.hpp"

namespace jitprim {

enum class Strips { one_a_warp, all_in_one_warp };

// Adds the parameter `launch` and the policies. `value_bytes` is the size of what the kernel makes of an item.
void write_row_tiles(SourceWriter& source, u64 value_bytes, Strips strips = Strips::one_a_warp);

// Runs kernel 0 over the call's `count` rows.
void enqueue_row_tiles(Run& run, Strips strips);

} // namespace jitprim
