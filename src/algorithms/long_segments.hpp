// The host side of grid/long_segments.cuh: the list of the segments that a segmented scan leaves to the ring of tiles.
#pragma once

#include "algorithms/segment_passes.hpp"
#include "grid/long_segments_launch.cuh"

namespace jitprim {

// Adds the parameter `others`. If `may_use_ring` and the ring suits the types, it adds the ring's kernel too.
void write_long_segments(SourceWriter& source, const Folding& folding, bool may_use_ring);

class LongSegments {
public:
    // Adds its scratch to that of the passes.
    LongSegments(Run& run, SegmentPasses& passes, const Segments& segments);

    // These go before and after the passes of a round.
    void enqueue_start(const SegmentPasses& passes);
    void enqueue_ring(u32 kernel) const;

private:
    Run& run_;
    LongSegmentsLaunch* launch_ = nullptr;
    u64 most_short_items_ = ~u64{0};
    u32 most_tiles_ = 0; // 0 if the ring does not run
    u32 most_segments_ = 0;

    std::size_t list_ = 0;
    std::size_t claims_ = 0;
    std::size_t ring_words_ = 0;
    std::size_t tree_ = 0;
};

} // namespace jitprim
