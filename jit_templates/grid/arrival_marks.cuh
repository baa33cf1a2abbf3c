// The memory of a LastArrival. Host and device both include this.
#ifndef JITPRIM_GRID_ARRIVAL_MARKS_CUH
#define JITPRIM_GRID_ARRIVAL_MARKS_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct ArrivalMarks {
    u64* words; // one for each block
    u64 mark;   // new for each call, so that what the scratch held before cannot pass for it
};

} // namespace jitprim

#endif
