// The tree of look_back.cuh, for a kernel in which each lane of a group has a tree of its own. Such a kernel also runs
// the steps of a look-back at different times.
//
// With so many trees, the readers would swamp the few cache lines that they all poll. So the words of 32 siblings lie
// side by side, where one request serves many lanes.
#ifndef JITPRIM_GRID_COLUMN_LOOK_BACK_CUH
#define JITPRIM_GRID_COLUMN_LOOK_BACK_CUH

#include "../grid/look_back.cuh"

namespace jitprim {

// One tile's way up its tree.
template <class T>
struct ColumnLookBack {
    static constexpr u32 level_bits = LookBackMemory::level_bits;

    u64* words; // zeros at first
    u32 tiles;
    u32 tile;

    JITPRIM_DEVICE u32 left_siblings(u32 level) const { return (tile >> level * level_bits) % warp_lanes; }

    // Whether the tile is the last one under its node of the level, and has a successor.
    JITPRIM_DEVICE bool completes(u32 level) const {
        return tile + 1 != tiles && (u64{tile} + 1) % (u64{1} << level * level_bits) == 0;
    }

    // One thread calls this.
    JITPRIM_DEVICE void publish(u32 level, const T& total) const {
        Published<T>::template publish<warp_lanes>(family(level) + left_siblings(level), total);
    }

    // Waits for the left siblings, of which there must be some. A warp calls this, and lane 0 gets their total.
    template <class Op>
    JITPRIM_DEVICE T gather(u32 level, Op& op) const {
        const u64* const node = family(level) + lane_index();
        Published<T> read{};
#pragma unroll 1
        for (bool is_missing = lane_index() < left_siblings(level);; pause()) {
            if (is_missing)
                is_missing = !read.template try_read<warp_lanes>(node);
            if (ballot(is_missing) == 0)
                return warp_reduce(read.value(), op, left_siblings(level));
        }
    }

private:
    JITPRIM_DEVICE u64* family(u32 level) const {
        return words + u64{family_of(tile >> level * level_bits, level, tiles)} * Published<T>::words * warp_lanes;
    }
};

} // namespace jitprim

#endif
