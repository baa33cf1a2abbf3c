// The partial result of an argmin or argmax. Host and device both include this.
#ifndef JITPRIM_CORE_LOCATED_VALUE_CUH
#define JITPRIM_CORE_LOCATED_VALUE_CUH

#include "../core/integers.cuh"

namespace jitprim {

// Of a range of items: its best value, that value's index in the range, and the range's length.
template <class T>
struct Located {
    T value;
    u64 index;
    u64 count;
};

} // namespace jitprim

#endif
