// Where the levels of a work tree lie. The host lays it out, and work_tree.cuh uses it.
#ifndef JITPRIM_GRID_WORK_TREE_LAYOUT_CUH
#define JITPRIM_GRID_WORK_TREE_LAYOUT_CUH

#include "../core/integers.cuh"

namespace jitprim {

struct WorkTree {
    static constexpr u32 level_bits = 5;
    static constexpr u32 max_levels = 5;
    static constexpr u32 max_leaves = 1U << 22;
    // Up to this many leaves get no level above them. They then need no zeroing, which would cost more than adding them
    // up.
    static constexpr u32 max_flat_leaves = warp_lanes * warp_lanes;

    u64* nodes;
    u32 levels;                       // The leaves are level 0. There is no root: readers add up the last level.
    u32 level_begins[max_levels + 1]; // The entry after the last level's is the number of nodes.
};

JITPRIM_PORTABLE WorkTree lay_out_work_tree(u32 leaves) {
    WorkTree tree{};
    for (u32 width = leaves;; width = static_cast<u32>(divide_up(width, warp_lanes))) {
        tree.level_begins[tree.levels + 1] = tree.level_begins[tree.levels] + width;
        ++tree.levels;
        if (width <= warp_lanes || leaves <= WorkTree::max_flat_leaves)
            return tree;
    }
}

} // namespace jitprim

#endif
