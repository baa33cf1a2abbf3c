#include "algorithms/list.hpp"
#include "algorithms/parts.hpp"
#include "algorithms/rows.hpp"
#include "algorithms/segment_tiles.hpp"

namespace jitprim {
namespace {

using Args = jitprim_repeat_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(in).required().reads(each_segment).or_rows(),
                   JITPRIM_MEMBER(out).required().writes(each_item_in_tiles).or_rows(), segment_tile_members<Args>);

JITPRIM_POLICY(RepeatPolicy, has_columns);

// Measured on sm_90. For rows, a run holds only the numbers of their segments.
constexpr u64 run_bytes = 112;
constexpr u64 run_bytes_for_rows = 48;
constexpr BlockPolicy tuned_block{.warps_per_block = 8, .blocks_per_sm = 5};
constexpr BlockPolicy block_for_narrow_items{.warps_per_block = 4, .blocks_per_sm = 12};

void design(SourceWriter& source, const Request& request) {
    Parts parts(source);
    const u64 result_bytes = parts.type(role::out).size;
    const bool has_columns = needs_columns(request) || result_bytes > vector_bytes;
    source.include(has_columns ? "kernels/repeat_rows.cuh" : "kernels/repeat.cuh");
    source.parameter("source", parts.input(role::in));
    source.parameter("results", parts.output(role::out, role::in));
    source.kernel("jitprim_repeat_tiles", has_columns ? "RepeatRows" : "Repeat");
    source.add_policy(RepeatPolicy{has_columns});

    const u64 held_bytes = has_columns ? sizeof(u32) : result_bytes;
    const u32 run_length = choose_run_length(source, held_bytes, has_columns ? run_bytes_for_rows : run_bytes, false);
    const BlockPolicy block = choose_block(source, held_bytes <= 2 ? block_for_narrow_items : tuned_block);
    const u64 thread_bytes = run_length * held_bytes + round_up(run_length, sizeof(u32));
    require_shared_memory(block, warp_lanes * thread_bytes + 2 * vector_bytes, 2 * cache_line_bytes);
    write_segment_tiles(
        source,
        {.items = {role::out}, .item_bytes = result_bytes, .value_bytes = result_bytes, .has_columns = has_columns});
}

TileShape shape_of_tiles(const Run& run) {
    const u64 result_bytes = run.call[role::out].value.size;
    if (run.policy<RepeatPolicy>().has_columns == 0)
        return {.slots = items_per_block(run), .item_bytes = result_bytes};
    constexpr u64 tile_bytes = 64 << 10;
    const TileStrips strips =
        cut_into_strips(run, u64{threads_in(run.policy<BlockPolicy>())} * run.policy<RowPolicy>().piece_items);
    const u64 rows = std::clamp<u64>(tile_bytes / (strips.columns * result_bytes), 8, items_per_block(run) - 1);
    return {.slots = static_cast<u32>(rows + 1), .strips = strips};
}

void enqueue(Run& run) {
    const Segments segments(run, unbounded);
    ScratchLayout layout;
    SegmentTiles tiles(run, segments, shape_of_tiles(run), layout);
    if (!run.prepare(layout) || tiles.count() == 0)
        return;
    tiles.set_parameters(run.acquire_scratch(), run.call[role::out]);
    tiles.enqueue(0, 0);
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(repeat);

} // namespace jitprim
