// The host side of grid/segment_passes.cuh: how a segmented algorithm is tuned, divided and launched.
#pragma once

#include "algorithms/folding.hpp"
#include "algorithms/segments.hpp"
#include "algorithms/tuning.hpp"
#include "grid/segment_passes_launch.cuh"

namespace jitprim {

struct SegmentTuning {
    u64 up_to_bytes;
    u32 items_per_lane;
    u32 segments_per_lane;
    u32 warps_per_block = 4;
    u32 blocks_per_sm; // for the passes over the shares. At least this many must fit, which caps the registers.
    // A warp does a batch of up to this many tiles at once. More would leave the last warps running alone.
    u32 light_batch_tiles = 16;
    // A small call lowers that limit, but not below this. Fewer tiles take less time than a pass over the shares does.
    u32 always_light_tiles = 6;
    // For every this many segments after a batch, the batch may have one more tile and still be light. Choose the
    // number so that the other warps need longer for those segments than one warp needs for a tile.
    u32 segments_per_further_tile = 128 << 10;
    // Where the host knows the number of items, it gives a batch about this many tiles.
    u32 usual_batch_tiles = light_batch_tiles / 2;
    // The same for segments of one size, which need no offsets.
    u32 one_size_batch_tiles = 0;     // 0 for as many as are light
    u32 streamed_bytes_per_lane = 64; // in flight, inside a long segment
    u32 tiny_items = 0;               // A lane folds segments of up to this length by itself.
};

// Adds the parameter `launch`, and all policies that the passes read but the AccumulatorPolicy.
// `extra_bytes_per_segment` is the shared memory that the algorithm adds to each segment of a window.
void write_segment_passes(SourceWriter& source, const Folding& folding, const SegmentTuning& tuning,
                          u64 extra_bytes_per_segment = 0);

class SegmentPasses {
public:
    SegmentPasses(Run& run, const Segments& segments);

    [[nodiscard]] ScratchLayout& layout() { return layout_; }

    // The nodes of the tree of deferred work, or 0 if no batch can be heavy.
    [[nodiscard]] u32 most_tree_nodes() const { return most_tree_nodes_; }

    // More segments than one tree holds go in rounds, which bounds the scratch. Returns false after the last.
    bool start_round();

    // Runs kernel 0 of the plan over the round's batches, and then `share_kernels` over its shares.
    void enqueue_round(std::initializer_list<u32> share_kernels);

    // These two are valid once a round has started.
    [[nodiscard]] std::byte* scratch() const { return scratch_; }
    [[nodiscard]] const WorkTree& deferred() const { return launch_->deferred; }

private:
    Run& run_;
    const Segments& segments_;
    BlockPolicy block_;
    u32 segments_per_batch_ = 0;
    u32 light_items_ = 0;
    u32 shares_ = 0; // 0 if no batch can be heavy
    u32 most_tree_nodes_ = 0;
    SegmentPassesLaunch* launch_ = nullptr;

    ScratchLayout layout_;
    std::byte* scratch_ = nullptr;
    std::size_t nodes_ = 0;
    std::size_t splits_ = 0;
    std::size_t first_parts_ = 0;
    std::size_t last_parts_ = 0;
};

} // namespace jitprim
