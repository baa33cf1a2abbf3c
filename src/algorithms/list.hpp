// The list of algorithms. A line here gives an algorithm its two entry points, its blobs and its reflection.
#pragma once

#include "jit/algorithm.hpp"

#include <cccl/c/serialization.h>
#include <jitprim/jitprim.h>

// Each has its name, and the tag of its blobs, which may never change. Those that only jitprim has count from 101.
#define JITPRIM_ALGORITHMS(X)                                                                                          \
    X(reduce, CCCL_SERIALIZATION_ALGO_REDUCE)                                                                          \
    X(segmented_reduce, CCCL_SERIALIZATION_ALGO_SEGMENTED_REDUCE)                                                      \
    X(scan, CCCL_SERIALIZATION_ALGO_SCAN)                                                                              \
    X(transform, CCCL_SERIALIZATION_ALGO_TRANSFORM)                                                                    \
    X(for_each, CCCL_SERIALIZATION_ALGO_FOR)                                                                           \
    X(binary_search, CCCL_SERIALIZATION_ALGO_BINARY_SEARCH)                                                            \
    X(histogram, CCCL_SERIALIZATION_ALGO_HISTOGRAM)                                                                    \
    X(three_way_partition, CCCL_SERIALIZATION_ALGO_THREE_WAY_PARTITION)                                                \
    X(unique_by_key, CCCL_SERIALIZATION_ALGO_UNIQUE_BY_KEY)                                                            \
    X(radix_sort, CCCL_SERIALIZATION_ALGO_RADIX_SORT)                                                                  \
    X(merge_sort, CCCL_SERIALIZATION_ALGO_MERGE_SORT)                                                                  \
    X(segmented_sort, CCCL_SERIALIZATION_ALGO_SEGMENTED_SORT)                                                          \
    X(segmented_transform, 120)                                                                                        \
    X(softmax, 121)                                                                                                    \
    X(repeat, 122)                                                                                                     \
    X(segmented_select, 123)                                                                                           \
    X(warp_reduce, 101)                                                                                                \
    X(segmented_scan, 102)                                                                                             \
    X(reduce_each_row, 110)                                                                                            \
    X(select, 103)                                                                                                     \
    X(reduce_by_key, 104)                                                                                              \
    X(top_k, 130)                                                                                                      \
    X(group_by, 131)                                                                                                   \
    X(scatter_reduce, 132)

// An algorithm's host file ends with this. The file defines `members`, `design` and `enqueue` before it.
#define JITPRIM_DEFINE_ALGORITHM(name) const Algorithm name##_algorithm = {#name, name##_tag, members, design, enqueue}

namespace jitprim {

#define JITPRIM_DECLARE(name, tag)                                                                                     \
    constexpr u32 name##_tag = tag;                                                                                    \
    extern const Algorithm name##_algorithm;
JITPRIM_ALGORITHMS(JITPRIM_DECLARE)
#undef JITPRIM_DECLARE

#define JITPRIM_ADDRESS(name, tag) &name##_algorithm,
inline constexpr std::array all_algorithms{JITPRIM_ALGORITHMS(JITPRIM_ADDRESS)};
#undef JITPRIM_ADDRESS

} // namespace jitprim
