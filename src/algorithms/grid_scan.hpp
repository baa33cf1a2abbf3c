// The host side of grid/grid_scan.cuh: how a one-pass algorithm is tuned and launched.
#pragma once

#include "jit/arguments.hpp"
#include "jit/plan.hpp"
#include "runtime/scratch.hpp"

#include <vector>

namespace jitprim {

struct GridScanTypes {
    std::vector<Type> in_tiles; // what each item keeps in shared memory
    u64 total_bytes;            // of what the look-back carries
    u64 fetched_bytes;          // an item, from all inputs
};

void choose_grid_scan(Settings& policy, const Request& request, const GridScanTypes& types);

class GridScanPass {
public:
    // No items still take one tile.
    GridScanPass(const Plan& plan, u64 items);

    [[nodiscard]] const ScratchLayout& layout() const { return layout_; }

    // Runs kernel 0 of the plan. `arguments` lacks only the launch. Needs a current context.
    void enqueue(Arguments& arguments, Scratch& scratch, CUstream stream) const;

private:
    const Plan& plan_;
    u64 items_;
    u32 tiles_;
    u64 words_;
    ScratchLayout layout_;
};

} // namespace jitprim
