// The default source of scratch.
#pragma once

#include <jitprim/plan.h>

namespace jitprim {

// A stream-ordered pool on the current device, which keeps 64 MiB when it is idle. It is not the device's own default
// pool, whose settings belong to the program.
jitprim_allocator default_pool();

} // namespace jitprim
