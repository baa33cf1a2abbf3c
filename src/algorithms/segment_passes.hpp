// The host side of grid/segment_passes.cuh: how a segmented algorithm is tuned, divided and launched.
#pragma once

#include "algorithms/folding.hpp"
#include "algorithms/segments.hpp"
#include "algorithms/tuning.hpp"

namespace jitprim {

struct SegmentTuning {
    u64 up_to_bytes;
    u32 items_per_lane;
    u32 segments_per_lane;
    u32 warps_per_block = 4;
    u32 blocks_per_sm; // that take shares. At least these must fit, which caps the registers.
    // A warp does a batch of up to this many tiles at once. More would leave the last warps running alone.
    u32 light_batch_tiles = 16;
    u32 tiny_items = 0; // A lane folds segments of up to this length by itself.
};

// Adds the parameter `launch`, and all policies that the passes read but the AccumulatorPolicy.
// `extra_bytes_per_segment` is the shared memory that the algorithm adds to each segment of a window.
void write_segment_passes(SourceWriter& source, const Folding& folding, const SegmentTuning& tuning,
                          u64 extra_bytes_per_segment = 0);

class SegmentPasses {
public:
    SegmentPasses(Run& run, const Segments& segments);

    [[nodiscard]] const ScratchLayout& layout() const { return layout_; }

    // Runs kernel 0 of the plan over the batches, and then `share_kernels` over the shares.
    void enqueue(std::initializer_list<u32> share_kernels) const;

private:
    Run& run_;
    const Segments& segments_;
    BlockPolicy block_;
    u32 segments_per_batch_ = 0;
    u32 shares_ = 0; // 0 if no batch can be heavy

    ScratchLayout layout_;
    std::size_t nodes_ = 0;
    std::size_t splits_ = 0;
    std::size_t first_parts_ = 0;
    std::size_t last_parts_ = 0;
};

} // namespace jitprim
