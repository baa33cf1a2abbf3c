// The host side of grid/grid_scan.cuh: how a one-pass algorithm is tuned and launched.
#pragma once

#include "algorithms/roles.hpp"

#include <vector>

namespace jitprim {

struct GridScanTypes {
    std::vector<Type> in_tiles; // what each item keeps in shared memory
    u64 total_bytes;            // of what the look-back carries. The kernel asserts that it is right.
    u64 fetched_bytes;          // an item, from all inputs
};

// Adds the parameter `launch`, and the policies of the frame.
void write_grid_scan(SourceWriter& source, const GridScanTypes& types);

// Over the call's `count` items. No items still take one tile.
class GridScanPass {
public:
    explicit GridScanPass(Run& run);

    [[nodiscard]] const ScratchLayout& layout() const { return layout_; }

    // Runs kernel 0 of the plan.
    void enqueue() const;

private:
    Run& run_;
    u32 tiles_;
    u64 words_;
    ScratchLayout layout_;
};

// The whole run of an algorithm that writes how many items it has kept to `counts`.
void enqueue_compaction(Run& run, IteratorRole counts);

} // namespace jitprim
