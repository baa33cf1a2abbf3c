// Lets every warp of a grid find its equal share of work whose size only the device knows.
//
// The leaves hold the sizes of jobs, and each node the sum of its 32 children. Integer sums do not depend on the order
// of the atomics that build them, so the shares, and with them the result's bits, are the same in every run.
#ifndef JITPRIM_GRID_WORK_TREE_CUH
#define JITPRIM_GRID_WORK_TREE_CUH

#include "../grid/work_tree_layout.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

// A warp calls this once for every leaf. All levels above the leaves must start as zeros.
JITPRIM_DEVICE void record_work(const WorkTree& tree, u32 leaf, u64 size) {
    const u32 level = lane_index();
    if (level == 0)
        tree.nodes[leaf] = size;
    else if (size != 0 && level < tree.levels)
        atomic_add(&tree.nodes[tree.level_begins[level] + (leaf >> level * WorkTree::level_bits)], size);
}

// The work of a node, or 0 past the level's end. This has no branch, which would make the assembler guard every later
// shuffle against divergence.
JITPRIM_DEVICE u64 node_work(const WorkTree& tree, u32 level, u32 node) {
    const u32 index = tree.level_begins[level] + node;
    const u32 last = tree.level_begins[level + 1] - 1;
    const u64 size = tree.nodes[smaller(index, last)];
    return index <= last ? size : 0;
}

// The last level is read in rows of 32 nodes, and each lane adds up its column.
JITPRIM_DEVICE u64 column_work(const WorkTree& tree) {
    constexpr u32 rows_in_flight = 4;
    const u32 level = tree.levels - 1;
    u64 sum = 0;
#pragma unroll 1
    for (u32 first = 0; first < tree.level_begins[level + 1] - tree.level_begins[level];) {
#pragma unroll
        for (u32 row = 0; row < rows_in_flight; ++row, first += warp_lanes)
            sum += node_work(tree, level, first + lane_index());
    }
    return sum;
}

struct WorkPlace {
    u32 leaf;
    u64 offset;
};

// Where `position` falls when the jobs are laid end to end, column by column. It must be below the total. The whole
// warp calls this, each lane with its column_work().
JITPRIM_DEVICE WorkPlace find_work(const WorkTree& tree, u64 column, u64 position) {
    u64 size = column;
    // Lane k has the size of node first + k * stride.
    u32 first = 0;
    u32 stride = 1;
#pragma unroll 1
    for (u32 steps_left = larger(tree.levels - 1, 1U);;) {
        const u64 end = warp_running_sum(size);
        const u32 passed = count_ones(ballot(end <= position));
        position -= shuffle(end - size, passed);
        first += passed * stride;
        if (steps_left == 0)
            return {first, position};
        // In a flat tree, go on to the column's leaves. In any other tree, a column is one node, so go on to its
        // children.
        if (tree.levels == 1)
            stride = warp_lanes;
        else
            first *= warp_lanes;
        size = node_work(tree, --steps_left, first + lane_index() * stride);
    }
}

} // namespace jitprim

#endif
