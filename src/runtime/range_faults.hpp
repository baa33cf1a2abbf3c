// How a kernel tells the host of an offset or an index that is out of range, or of a histogram's edges that decrease,
// with no wait and no trap. The kernel stores into host memory that the device can reach, and a later call reads that.
#pragma once

#include "core/bound.cuh"

namespace jitprim {

enum class RangeFault : u32 { offset, index, out_begin, edge, count, order, group };

// What a kernel in the current context needs to keep within `length` items.
Bound bound_of(u64 length, RangeFault kind);

// Throws JITPRIM_ERROR_OUT_OF_RANGE, once, if a kernel on the current device has stored a fault.
void report_range_faults();

} // namespace jitprim
