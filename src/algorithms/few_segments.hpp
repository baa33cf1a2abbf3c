// The host side of kernels/few_segments.cuh: a reduce of few segments in one launch.
#pragma once

#include "algorithms/folding.hpp"
#include "algorithms/segments.hpp"
#include "kernels/few_segments_launch.cuh"

namespace jitprim {

// Adds the kernel if the host will know the number of items. The kernel is left out for values of more than 16 bytes,
// for structs that pass through shared memory, and if the tuning is overridden.
void write_few_segments(SourceWriter& source, const Folding& folding);

class FewSegments {
public:
    // Adds its scratch to `layout`, even for a call that it does not serve, so that scratch for one call serves all
    // smaller ones.
    FewSegments(Run& run, const Segments& segments, ScratchLayout& layout);

    [[nodiscard]] bool serves() const { return launch_.segments != 0; }

    void enqueue(u32 kernel);

private:
    Run& run_;
    const Segments& segments_;
    FewSegmentsLaunch launch_{};
    std::size_t marks_ = 0;
    std::size_t parts_ = 0;
};

} // namespace jitprim
