// The length of an iterator, as a kernel gets it. Host and device both include this.
#ifndef JITPRIM_CORE_BOUND_CUH
#define JITPRIM_CORE_BOUND_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct Bound {
    u64 length;
    u64* fault; // In host memory. A kernel that meets an offset or index out of range stores length + 1 here.
};

} // namespace jitprim

#endif
