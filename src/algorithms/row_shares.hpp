// The host side of grid/row_shares.cuh: how segments of rows are shared out, and the passes around the main one.
#pragma once

#include "algorithms/rows.hpp"
#include "algorithms/segments.hpp"
#include "algorithms/tuning.hpp"
#include "grid/row_shares_launch.cuh"

namespace jitprim {

// The sizes of what a RowFold folds within a share, and of what it leaves for the join.
struct RowValues {
    u64 value_bytes;
    u64 total_bytes;
    bool has_places = false;
};

// The kernels of a plan, in order. Segments of one size need no kernel that measures them, so their own kernel has that
// number.
enum class RowKernel : u8 { shares, join, measure, fixed_size = measure };

// Adds the parameter `launch` and the policies. Call it after the algorithm's two kernels: the main one, and the one
// that joins parts.
void write_row_shares(SourceWriter& source, const RowValues& values);

// The shared memory of a RowTile.
u64 row_tile_bytes(const RowPolicy& policy, u64 value_bytes);

struct ShareCosts {
    u32 segment_work = 1;       // what a segment costs beside its rows, counted in rows
    u32 waves = 1;              // the shares for each resident warp, where offsets give the lengths
    bool avoids_splits = false; // A cut inside a segment costs more than a last wave that is partly empty.
    bool never_splits = false;  // for a kernel that takes whole segments, and so needs no scratch
};

class RowShares {
public:
    // `rows` bounds the segments, or is `unbounded`.
    RowShares(Run& run, const Segments& segments, u64 rows, const ShareCosts& costs);

    [[nodiscard]] const ScratchLayout& layout() const { return layout_; }
    [[nodiscard]] u64 count() const { return launch_.shares; }
    [[nodiscard]] bool is_split() const { return launch_.is_split != 0; }

    // Sets the arguments, and measures the segments if need be. Returns null if there is nothing to do.
    RowSharesLaunch* start();

    void enqueue_shares();
    void enqueue_join();
    void enqueue(RowKernel kernel, u64 warps, Launch shape = {});

private:
    Run& run_;
    const Segments& segments_;
    RowSharesLaunch launch_{};
    u32 resident_blocks_ = 0; // on each multiprocessor
    bool has_launched_ = false;

    ScratchLayout layout_;
    std::size_t nodes_ = 0;
    std::size_t cuts_ = 0;
    std::size_t open_parts_ = 0;
    std::size_t closing_parts_ = 0;
};

} // namespace jitprim
