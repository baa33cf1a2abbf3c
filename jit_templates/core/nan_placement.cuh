// Where a radix sort puts NaNs. Host and device both include this.
#ifndef JITPRIM_CORE_NAN_PLACEMENT_CUH
#define JITPRIM_CORE_NAN_PLACEMENT_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct NanPlacement {
    // How many bit patterns move from the bottom of the order to its top. To put all NaNs above infinity, that is the
    // number of the type's negative NaNs. To sort by bits, it is 0.
    u64 moved_to_top;
};

} // namespace jitprim

#endif
