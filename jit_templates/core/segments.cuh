// The ways of saying where segments lie, behind one interface.
//
// `begin` and `end` give the raw offsets of segment `segment + further`. A kernel may use those to touch items only as
// far as `has_items_up_to` allows. `range` gives items that a kernel may always touch.
#ifndef JITPRIM_CORE_SEGMENTS_CUH
#define JITPRIM_CORE_SEGMENTS_CUH

#include "../core/intrinsics.cuh"
#include "../core/iterators.cuh"

namespace jitprim {

struct ItemRange {
    u64 first;
    u64 count;
};

// Loads item `first + further`. Loads from an array with the same `first` share most of the arithmetic on their
// addresses.
template <class Iterator>
JITPRIM_DEVICE typename Iterator::Value load_near(const Iterator& iterator, u64 first, u32 further) {
    if constexpr (is_same<Iterator, Pointer<typename Iterator::Value>>)
        return computed_once(iterator.from(first).data)[further];
    else
        return iterator.load(first + further);
}

// For segments whose items have no known end.
template <class Segments>
struct Unbounded {
    static JITPRIM_DEVICE bool has_items_up_to(u64 /*end_item*/) { return true; }

    // A hint to bring the segment's offset into the L2 cache. Only an array of CSR offsets takes it.
    static JITPRIM_DEVICE void prefetch(u64 /*segment*/) {}

    JITPRIM_DEVICE ItemRange range(u64 segment) const {
        const auto first = static_cast<const Segments*>(this)->begin(segment);
        const auto last = static_cast<const Segments*>(this)->end(segment);
        return {static_cast<u64>(first), first < last ? static_cast<u64>(last) - first : 0};
    }
};

template <class Begins, class Ends>
struct SegmentPairs : Unbounded<SegmentPairs<Begins, Ends>> {
    // Signed offsets may be negative, and no range of items reaches 2^63.
    using Offset = Choose<is_same<typename Begins::Value, u64> && is_same<typename Ends::Value, u64>, u64, i64>;

    Begins begins;
    Ends ends;

    JITPRIM_DEVICE Offset begin(u64 segment, u32 further = 0) const {
        return as_offset(load_near(begins, segment, further));
    }
    JITPRIM_DEVICE Offset end(u64 segment, u32 further = 0) const {
        return as_offset(load_near(ends, segment, further));
    }

    // If the other offsets have another type, a u64 of 2^63 or more must not turn negative.
    template <class Integer>
    static JITPRIM_DEVICE Offset as_offset(Integer given) {
        if constexpr (is_same<Integer, u64> && is_same<Offset, i64>)
            return static_cast<i64>(smaller(given, ~u64{0} / 2));
        else
            return static_cast<Offset>(given);
    }
};

template <class Offsets>
struct SegmentOffsets : Unbounded<SegmentOffsets<Offsets>> {
    using Offset = typename SegmentPairs<Offsets, Offsets>::Offset;

    Offsets offsets;

    JITPRIM_DEVICE Offset begin(u64 segment, u32 further = 0) const {
        return static_cast<Offset>(load_near(offsets, segment, further));
    }
    JITPRIM_DEVICE Offset end(u64 segment, u32 further = 0) const { return begin(segment + 1, further); }

    JITPRIM_DEVICE void prefetch(u64 segment) const {
        if constexpr (is_same<Offsets, Pointer<typename Offsets::Value>>)
            prefetch_line(offsets.address_of(segment));
    }
};

struct FixedSegments : Unbounded<FixedSegments> {
    using Offset = u64;

    u64 size;

    JITPRIM_DEVICE u64 begin(u64 segment, u32 further = 0) const { return (segment + further) * size; }
    JITPRIM_DEVICE u64 end(u64 segment, u32 further = 0) const { return begin(segment, further) + size; }
};

// Whether each segment's end is the next one's begin. They then adjoin, unless one is reversed or cut off.
template <class Segments>
constexpr bool meant_to_adjoin = is_same<Segments, FixedSegments>;
template <class Offsets>
inline constexpr bool meant_to_adjoin<SegmentOffsets<Offsets>> = true;

// Whether the segments have ends of their own, and those come from an iterator that is not an array.
template <class Segments>
constexpr bool computes_offsets = false;
template <class Begins, class Ends>
inline constexpr bool computes_offsets<SegmentPairs<Begins, Ends>> = !is_same<Ends, Pointer<typename Ends::Value>>;

// Whether the ends are the begins of the next segments, as far as their addresses tell. The compatible ABI takes CSR
// offsets as two arrays, one item apart.
template <class Segments>
JITPRIM_DEVICE bool ends_are_begins(const Segments& /*segments*/) {
    return meant_to_adjoin<Segments>;
}

template <class T>
JITPRIM_DEVICE bool ends_are_begins(const SegmentPairs<Pointer<T>, Pointer<T>>& pairs) {
    return pairs.ends.data == pairs.begins.data + 1;
}

} // namespace jitprim

#endif
