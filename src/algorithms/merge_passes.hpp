// The kernels that merge sort and segmented sort share: writing their source, and launching them.
#pragma once

#include "algorithms/sorting.hpp"
#include "algorithms/tuning.hpp"
#include "kernels/merge_sort_launch.cuh"

namespace jitprim {

constexpr Computed<MergeSortLaunch> merge_launch{Role<MergeSortLaunch>{"launch"}};

// An algorithm's own kernel comes after these.
enum MergeKernel : u32 { first_runs_kernel, split_kernel, merge_kernel, further_kernel };

// Adds the three kernels, their policies, and all their parameters but `segments`.
void write_merge_kernels(SourceWriter& source, const Parameter& less, bool is_segmented);

// Whether the kernels make sure that no item is lost if the comparison is not a valid order.
bool checks_order(const Run& run);

// How many runs a pass merges into one.
u32 runs_merged(const Run& run);

u32 tile_items(const Run& run);
u32 first_run_items(const Run& run);

// The shared memory for `teams` MergeTiles.
u32 merge_shared_bytes(const Run& run, u32 threads, u32 teams = 1);

struct MergeGrids {
    u32 first_run_blocks;
    u32 merge_blocks;
    u64 tiles;
};

// `launch` lies in the run's arguments.
void enqueue_merge_passes(Run& run, MergeSortLaunch& launch, const MergeGrids& grids);

} // namespace jitprim
