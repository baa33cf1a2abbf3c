// What reduce and segmented reduce share: their source and sink, and how they stream long ranges.
#pragma once

#include "algorithms/folding.hpp"
#include "grid/arrival_marks.cuh"

namespace jitprim {
namespace role {

constexpr IteratorRole index_out{"index_out"}; // It makes a minimum an argmin.

} // namespace role

// The table's rows after `in`. `results` is the reach of the two outputs.
template <class Args>
constexpr auto reduction_members(Reach (*results)(const Run&)) {
    return std::array{JITPRIM_MEMBER(out).writes(results), JITPRIM_MEMBER(index_out).writes(results),
                      JITPRIM_MEMBER(init)};
}

// For the kernels over rows, which know their counts and hold each item in a register of its own.
Folding folding_for_rows(SourceWriter& source);

// One of core/sink.cuh, for the output `out`.
Parameter spell_sink(const Request& request, Folding& folding);

// Adds the parameters `source`, `sink` and `op`, and the AccumulatorPolicy.
void write_reduction(SourceWriter& source, Folding& folding);

// The shape of a WarpTileReduce, or of a StagedReduce if `stages_structs`. A lane takes `vectors_per_lane` times
// `vector_items` items.
JITPRIM_POLICY(StreamingPolicy, vectors_per_lane, vector_items, stages_structs);

// Whether the items are an array of structs that a warp moves through shared memory.
bool stages_structs(const Request& request, const Folding& folding);

// If `takes_override`, the caller's items_per_thread shapes this tile. With 64 bytes per lane in flight, a full
// multiprocessor has more than the 48 KiB that hide an H200's latency.
StreamingPolicy choose_streaming_tile(SourceWriter& source, const Folding& folding, bool takes_override,
                                      u64 bytes_in_flight = 64);

inline u64 items_in(const StreamingPolicy& tile) {
    return u64{tile.vectors_per_lane} * tile.vector_items * warp_lanes;
}

// Refuses CCCL_GPU_TO_GPU where the bracketing matters. It is for kernels whose bracketing follows the number of
// multiprocessors, or the tuning.
void require_honoured_determinism(const Request& request, const Type& accumulator);

// `longest` is the most items that go into one result, or 0 if only the device knows.
void require_index_fits(const Run& run, u64 longest);

ArrivalMarks arrival_marks_at(std::byte* scratch);

} // namespace jitprim
