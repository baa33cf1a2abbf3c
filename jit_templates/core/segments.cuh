// The three ways of saying where segments lie, behind one interface.
#ifndef JITPRIM_CORE_SEGMENTS_CUH
#define JITPRIM_CORE_SEGMENTS_CUH

#include "../core/traits.cuh"

namespace jitprim {

template <class Begins, class Ends>
struct SegmentPairs {
    // Signed offsets may be negative, and no range of items reaches 2^63.
    using Offset = Choose<is_same<typename Begins::Value, u64> && is_same<typename Ends::Value, u64>, u64, i64>;

    Begins begins;
    Ends ends;

    JITPRIM_DEVICE Offset begin(u64 segment) const { return static_cast<Offset>(begins.load(segment)); }
    JITPRIM_DEVICE Offset end(u64 segment) const { return static_cast<Offset>(ends.load(segment)); }
};

template <class Offsets>
struct SegmentOffsets {
    using Offset = typename SegmentPairs<Offsets, Offsets>::Offset;

    Offsets offsets;

    JITPRIM_DEVICE Offset begin(u64 segment) const { return static_cast<Offset>(offsets.load(segment)); }
    JITPRIM_DEVICE Offset end(u64 segment) const { return begin(segment + 1); }
};

struct FixedSegments {
    u64 size;

    JITPRIM_DEVICE u64 begin(u64 segment) const { return segment * size; }
    JITPRIM_DEVICE u64 end(u64 segment) const { return begin(segment) + size; }
};

} // namespace jitprim

#endif
