// Counts that only the device knows. The host lays a launch out for a bound, and `of(bound)` gives the real count.
#ifndef JITPRIM_CORE_COUNTS_CUH
#define JITPRIM_CORE_COUNTS_CUH

#include "../core/count_place.cuh"
#include "../core/intrinsics.cuh"

namespace jitprim {

// Each call of `of` reads memory, so a kernel keeps the result. No kernel of the run writes that memory.
template <class Integer>
struct DeviceCount {
    static constexpr bool is_on_device = true;

    CountPlace place;

    // Only block 0 reports a count that is out of range, since stores to the host are slow.
    JITPRIM_DEVICE u64 of(u64 bound) const {
        const Integer given = load_unchanging(static_cast<const Integer*>(place.address));
        const auto rows = static_cast<u64>(larger<Integer>(given, 0));
        const bool is_too_large = multiply_high(rows, place.row_items) != 0 || rows * place.row_items > bound;
        store_if((is_too_large || static_cast<u64>(given) != rows) && block_index() == 0, place.fault, bound + 1);
        return is_too_large ? bound : rows * place.row_items;
    }
};

// The number of segments, from that of their CSR offsets.
template <class Count>
struct CountOfOffsets {
    static constexpr bool is_on_device = true;

    Count offsets;

    JITPRIM_DEVICE u64 of(u64 bound) const { return larger<u64>(offsets.of(bound + 1), 1) - 1; }
};

// The number of segments of one size, from that of their items. Items left over after the last whole segment are
// reported.
template <class Count>
struct CountOfItems {
    static constexpr bool is_on_device = true;

    Count items;
    u64 size;

    JITPRIM_DEVICE u64 of(u64 bound) const {
        const u64 count = items.of(bound * size);
        const u64 segments = size == 0 ? bound : count / size;
        store_if(segments * size != count && block_index() == 0, items.place.fault, bound * size + 1);
        return segments;
    }
};

} // namespace jitprim

#endif
