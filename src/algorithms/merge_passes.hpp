// What merge sort and segmented sort share: their tiles, and the kernel that sorts the first runs.
#pragma once

#include "algorithms/sorting.hpp"
#include "algorithms/tuning.hpp"
#include "kernels/merge_sort_launch.cuh"

namespace jitprim {

constexpr Computed<MergeSortLaunch> merge_launch{Role<MergeSortLaunch>{"launch"}};

// The kernels' numbers in a plan. In both sorts, kernel 0 sorts the first runs and kernel 1 merges.
enum MergeKernel : u32 { first_runs_kernel, merge_kernel, split_kernel, delivery_kernel };
enum SegmentedSortKernel : u32 { short_segments_kernel = merge_kernel + 1, few_segmented_keys_kernel };

// Adds the kernel that sorts the first runs, the policies, and all parameters but `segments`. Returns whether the
// passes must merge four runs at once.
bool write_first_runs(SourceWriter& source, const Parameter& less, bool is_segmented);

// Whether the kernels make sure that no item is lost if the comparison is not a valid order.
bool checks_order(const Run& run);

// How many runs a pass merges into one.
u32 runs_merged(const Run& run);

u32 tile_items(const Run& run);
u32 first_run_items(const Run& run);

// The shared memory for `teams` MergeTiles.
u32 merge_shared_bytes(const Run& run, u32 threads, u32 teams = 1);

void enqueue_first_runs(Run& run, u32 blocks);

} // namespace jitprim
