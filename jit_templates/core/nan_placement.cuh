// Where a radix sort puts NaNs. Both sides include this.
#ifndef JITPRIM_CORE_NAN_PLACEMENT_CUH
#define JITPRIM_CORE_NAN_PLACEMENT_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct NanPlacement {
    // The number of negative NaNs that the keys' type has, to put all NaNs above infinity. Or 0, to sort by bits.
    u64 moved_to_top;
};

} // namespace jitprim

#endif
