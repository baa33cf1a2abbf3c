// Argmin and argmax within a tile. The best item's slot says where it lies, so no lengths need adding up.
#ifndef JITPRIM_WARP_TILE_LOCATE_CUH
#define JITPRIM_WARP_TILE_LOCATE_CUH

#include "../core/located.cuh"
#include "../warp/segment_totals.cuh"

namespace jitprim {

template <class Iterator, class T>
struct SlotFold<LocatingSource<Iterator, T>> {
    using Values = Source<Iterator, T>;

    struct alignas(larger<u32>(sizeof(T), sizeof(u32)) * 2) Total {
        T value;
        u32 slot;
    };

    static JITPRIM_DEVICE Total of(const Values& source, const HeldItem<Values>& item, u32 slot) {
        return {map_held(source, item), slot};
    }

    template <class Op>
    static JITPRIM_DEVICE Total join(Op& /*op*/, const Total& left, const Total& right) {
        const bool right_wins = Op::beats(right.value, left.value);
        return {pick(right_wins, right.value, left.value), right_wins ? right.slot : left.slot};
    }

    static JITPRIM_DEVICE Located<T> finish(const Total& best, u32 begin, u32 end) {
        return {best.value, best.slot - begin, end - begin};
    }
};

} // namespace jitprim

#endif
