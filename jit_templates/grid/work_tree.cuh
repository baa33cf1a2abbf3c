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

JITPRIM_DEVICE u64 total_work(const WorkTree& tree) {
    return tree.nodes[tree.level_begins[tree.levels - 1]];
}

struct WorkPlace {
    u32 leaf;
    u64 offset;
};

// Where `position` falls when the jobs are laid end to end. It must be below the total. The whole warp calls this.
JITPRIM_DEVICE WorkPlace find_work(const WorkTree& tree, u64 position) {
    u32 node = 0;
#pragma unroll 1
    for (u32 level = tree.levels - 1; level-- != 0;) {
        const u32 child = tree.level_begins[level] + node * warp_lanes + lane_index();
        const u64 size = child < tree.level_begins[level + 1] ? tree.nodes[child] : 0;
        const u64 end = warp_running_sum(size);
        const u32 passed = count_ones(ballot(end <= position));
        position -= shuffle(end - size, passed);
        node = node * warp_lanes + passed;
    }
    return {node, position};
}

} // namespace jitprim

#endif
