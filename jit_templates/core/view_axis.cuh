// One axis of a view, as a kernel gets it. Host and device both include this.
#ifndef JITPRIM_CORE_VIEW_AXIS_CUH
#define JITPRIM_CORE_VIEW_AXIS_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct ViewAxis {
    u64 length;
    u64 stride;
    // An index divided by the length is the high word of (2 * index) * reciprocal, shifted right.
    u64 reciprocal;
    u64 shift;
};

} // namespace jitprim

#endif
