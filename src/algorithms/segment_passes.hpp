// The host side of grid/segment_passes.cuh: how a segmented algorithm is tuned, divided and launched.
#pragma once

#include "algorithms/operands.hpp"
#include "algorithms/segments.hpp"
#include "jit/plan.hpp"
#include "runtime/scratch.hpp"

namespace jitprim {

struct SegmentTuning {
    u64 up_to_bytes;
    u32 items_per_lane;
    u32 segments_per_lane;
    u32 warps_per_block;
    u32 blocks_per_sm; // that take shares. At least these must fit, which caps the registers.
    // A warp does a batch of up to this many tiles at once. More would leave the last warps running alone.
    u32 light_batch_tiles = 16;
    u32 tiny_items = 0; // A lane folds segments of up to this length by itself.
};

// Adds all that the passes read to `policy`, which must have `accumulator_bytes`. `extra_bytes_per_segment` is the
// shared memory that the algorithm adds to each segment of a window.
void choose_segment_passes(Settings& policy, const OperandWriter& operands, const Request& request,
                           const SegmentTuning& tuning, u64 extra_bytes_per_segment = 0);

class SegmentPasses {
public:
    // Needs a current context.
    SegmentPasses(const Plan& plan, const Segments& segments);

    [[nodiscard]] const ScratchLayout& layout() const { return layout_; }

    // Runs kernel 0 of the plan over the batches, and then `share_kernels` over the shares. `arguments` lacks only the
    // launch.
    void enqueue(std::initializer_list<u32> share_kernels, Arguments& arguments, Scratch& scratch,
                 CUstream stream) const;

private:
    const Plan& plan_;
    u64 count_;
    u32 segments_per_batch_ = 0;
    u32 shares_ = 0; // 0 if no batch can be heavy

    ScratchLayout layout_;
    std::size_t nodes_ = 0;
    std::size_t splits_ = 0;
    std::size_t first_parts_ = 0;
    std::size_t last_parts_ = 0;
};

} // namespace jitprim
