// Where a radix sort puts NaNs. Host and device both include this.
#ifndef JITPRIM_CORE_NAN_PLACEMENT_CUH
#define JITPRIM_CORE_NAN_PLACEMENT_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct NanPlacement {
    // To put all NaNs above infinity, this is the number of negative NaNs that the keys' type has. To sort by bits, it
    // is 0.
    u64 moved_to_top;
};

} // namespace jitprim

#endif
