// The last pass of a segmented scan: the steps of a plain scan, over each long segment.
#ifndef JITPRIM_KERNELS_LONG_SEGMENT_SCAN_CUH
#define JITPRIM_KERNELS_LONG_SEGMENT_SCAN_CUH

#include "../grid/long_segments.cuh"
#include "../kernels/scan.cuh"

namespace jitprim {

template <class Policy>
struct AsRingPolicy : Policy {
    static constexpr u32 items_per_lane = Policy::ring_items_per_lane;
    static constexpr u32 warps_per_block = Policy::ring_warps;
    static constexpr u32 blocks_per_sm = 1;
};

template <class Arguments, class Policy, class Ring = AsRingPolicy<Policy>>
using LongSegmentScan = TileRing<ScanSteps<Arguments, Ring>, Arguments, Ring, ListedSequences<Arguments, Ring>>;

} // namespace jitprim

#endif
