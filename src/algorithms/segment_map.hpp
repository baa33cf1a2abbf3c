// The host side of grid/segment_map.cuh, which segmented transform and softmax are built on.
#pragma once

#include "algorithms/segment_tiles.hpp"

namespace jitprim {

template <class Args>
constexpr auto segment_map_members = join_members(
    JITPRIM_MEMBER(in).required().reads(each_item_in_tiles, InPlace::items).or_rows(),
    JITPRIM_MEMBER(out).required().writes(each_item_in_tiles, InPlace::items).or_rows(), segment_tile_members<Args>);

struct SegmentMapSteps {
    std::string_view name; // the algorithm's name, from which its kernels get theirs
    std::string_view type; // the struct of steps in device code
    u64 slot_bytes;
    u64 total_bytes;
};

// Adds the kernels, their policies, and all parameters but `source` and those of the steps.
void write_segment_map(SourceWriter& source, const SegmentMapSteps& steps);

void enqueue_segment_map(Run& run);

} // namespace jitprim
