// Where a kernel finds a count that lies in device memory. Host and device both include this.
#ifndef JITPRIM_CORE_COUNT_PLACE_CUH
#define JITPRIM_CORE_COUNT_PLACE_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct CountPlace {
    const void* address;
    u64 row_items; // The integer at `address` counts rows of this many items.
    u64* fault;    // as in Bound
};

} // namespace jitprim

#endif
