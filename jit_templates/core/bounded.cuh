// Iterators and segments that stay within a length, and report what would have left it.
#ifndef JITPRIM_CORE_BOUNDED_CUH
#define JITPRIM_CORE_BOUNDED_CUH

#include "../core/bound.cuh"
#include "../core/iterators.cuh"
#include "../core/kernel.cuh"
#include "../core/segments.cuh"

namespace jitprim {

JITPRIM_DEVICE void report_if(bool is_fault, const Bound& bound) {
    store_if(is_fault, bound.fault, bound.length + 1);
}

// A read out of range gives item 0, so that operators still see only real items. A write out of range is dropped.
template <class Base>
struct Guarded {
    using Value = typename Base::Value;

    Base base;
    Bound bound;

    JITPRIM_DEVICE Value load(u64 index) const {
        const bool is_inside = index < bound.length;
        Value value{};
        if (bound.length != 0)
            value = base.load(is_inside ? index : 0);
        report_if(!is_inside, bound);
        return value;
    }

    JITPRIM_DEVICE void store(u64 index, const Value& value) const {
        if (index < bound.length)
            base.store(index, value);
        report_if(index >= bound.length, bound);
    }
};

// Loads an index as read-only memory. Each item's range report is a store that depends on the item's index, and the
// assembler never moves an ordinary load above a store. With ordinary loads, a thread could not have several indices in
// flight.
template <class Indices>
JITPRIM_DEVICE typename Indices::Value load_index(const Indices& indices, u64 index) {
    return indices.load(index);
}

template <class T>
JITPRIM_DEVICE T load_index(const Pointer<T>& indices, u64 index) {
    return load_unchanging(indices.data + static_cast<i64>(index));
}

// A negative index counts from the end.
template <class Base, class Indices>
struct BoundedGather {
    using Value = typename Base::Value;

    Guarded<Base> items;
    Indices indices;

    JITPRIM_DEVICE Value load(u64 index) const { return items.load(place(index)); }
    JITPRIM_DEVICE void store(u64 index, const Value& value) const { items.store(place(index), value); }

    JITPRIM_DEVICE u64 place(u64 index) const { return from_start(load_index(indices, index)); }

    JITPRIM_DEVICE u64 from_start(typename Indices::Value given) const {
        return static_cast<u64>(given) + (given < 0 ? items.bound.length : 0);
    }
};

template <class Segments, class Count>
struct BoundedSegments {
    using Offset = typename Segments::Offset;

    Segments segments;
    Bound host_bound;
    Count items;

    JITPRIM_DEVICE u64 length() const { return items.of(host_bound.length); }

    JITPRIM_DEVICE Offset begin(u64 segment, u32 further = 0) const { return segments.begin(segment, further); }
    JITPRIM_DEVICE Offset end(u64 segment, u32 further = 0) const { return segments.end(segment, further); }
    JITPRIM_DEVICE void prefetch(u64 segment) const { segments.prefetch(segment); }

    JITPRIM_DEVICE bool has_items_up_to(u64 end_item) const { return end_item <= length(); }

    // An empty segment is no fault wherever it lies, since cutting it loses nothing.
    JITPRIM_DEVICE ItemRange range(u64 segment) const {
        const Bound bound{length(), host_bound.fault};
        const Offset first = begin(segment);
        const Offset last = end(segment);
        const u64 cut_first = smaller(static_cast<u64>(larger<Offset>(first, 0)), bound.length);
        const u64 cut_last = smaller(static_cast<u64>(larger<Offset>(last, 0)), bound.length);
        const u64 count = first < last ? cut_last - cut_first : 0;
        report_if(first < last && count != static_cast<u64>(last) - first, bound);
        return {cut_first, count};
    }
};

template <class Segments, class Count>
inline constexpr bool meant_to_adjoin<BoundedSegments<Segments, Count>> = meant_to_adjoin<Segments>;

} // namespace jitprim

#endif
