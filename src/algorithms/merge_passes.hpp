// The kernels that merge sort and segmented sort share: writing their source, and launching them.
#pragma once

#include "algorithms/sorting.hpp"
#include "jit/plan.hpp"
#include "kernels/merge_sort_launch.cuh"

namespace jitprim {

// An algorithm's own kernel comes after these.
enum MergeKernel : u32 { first_runs_kernel, split_kernel, merge_kernel, further_kernel };

// Names the alias `Arguments` and the three kernels, and returns their policy. `segments` is empty for one segment.
Settings write_merge_kernels(SourceWriter& source, const Request& request, const std::string& less,
                             const std::string& segments);

u32 merge_tile_items(const Settings& policy);
u32 first_run_items(const Settings& policy);

// For a MergeTile of each of `teams`.
u32 merge_shared_bytes(const Plan& plan, const MergeSortLaunch& launch, u32 threads, u32 teams = 1);

struct MergeGrids {
    u32 first_run_blocks;
    u32 merge_blocks;
    u64 tiles;
};

// `launch` lies in `arguments`.
void enqueue_merge_passes(const Plan& plan, Arguments& arguments, MergeSortLaunch& launch, const MergeGrids& grids,
                          CUstream stream);

} // namespace jitprim
