#include "algorithms/segment_tiles.hpp"

#include "algorithms/rows.hpp"
#include "jit/spell_iterators.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"
#include "runtime/range_faults.hpp"

namespace jitprim {
namespace {

constexpr Computed<SegmentTilesLaunch> launch_parameter{Role<SegmentTilesLaunch>{"launch"}};

// Slot 0 of a tile lies at a multiple of `line_items` in memory. The kernel that lays out begins and ends follows
// `describing_kernel`.
JITPRIM_POLICY(CutPolicy, line_items, leaves_whole_segments, has_pairs, has_rows, describing_kernel);

constexpr u32 cutting_threads = CuttingBlock::warps_per_block * warp_lanes;
constexpr u64 segments_per_laying_block = 512;
constexpr u64 most_laying_blocks = 1024;

// Up to these limits, it is quicker for each block to find its own tile than to wait for earlier launches.
constexpr u64 most_segments_to_lay_out_in_block = 4096;
constexpr u64 most_blocks_of_only_launch = 1024;

} // namespace

Reach each_item_in_tiles(const Run& run) {
    if (run.call.find(role::segments.begins) == nullptr)
        return in_segments(run);
    return run.call[role::segments.count] == 0 && !run.call[role::zeroes_gaps] ? Reach{} : each_item(run);
}

bool needs_columns(const Request& request) {
    return has_rows(request) || request.has(role::segments.ends);
}

u32 choose_run_length(SourceWriter& source, u64 item_bytes, u64 most_bytes, bool is_down_column) {
    constexpr u32 longest = 28;
    const auto suits = [&](u32 length) {
        const u64 bytes = length * item_bytes;
        return length % 2 == 1 ? is_down_column || item_bytes % vector_bytes == 0 || length < 8
                               : !is_down_column && bytes % (2 * vector_bytes) != 0;
    };
    auto length = static_cast<u32>(std::clamp<u64>(most_bytes / item_bytes, 1, longest));
    while (!suits(length))
        --length;
    length = source.request().value_or(overrides::items, length);
    if (length == 0 || length >= warp_lanes)
        throw_invalid("env.tuning.{} is {}, and must be below {}", overrides::items.name, length, warp_lanes);
    return source.add_policy(TilePolicy{length}).items_per_lane;
}

void write_segment_tiles(SourceWriter& source, const TileNeeds& needs) {
    const Request& request = source.request();
    source.include("grid/segment_cuts.cuh");
    write_segments(source, false);
    write_segment_count(source, needs.items);
    source.parameter("count", spell_count(source, needs.items));
    source.parameter("launch", launch_parameter.as("SegmentTilesLaunch"));

    if (has_rows(request)) {
        require_room_for_rows(role::out.name, request[role::out]);
        choose_row_policy(source, {.value_bytes = needs.value_bytes, .bytes_in_flight = 1, .keeps_order = true});
    } else {
        source.add_policy(RowPolicy{.pieces_per_lane = 1, .piece_items = 1});
    }
    // A small tile has no slots to spare for whole lines.
    const u32 vector_items = items_per_step(static_cast<u32>(needs.item_bytes));
    const u32 line_items = items_per_block(source) >= 32 * warp_lanes ? warp_lanes : vector_items;
    source.add_policy(CutPolicy{.line_items = needs.has_columns ? 1 : line_items,
                                .leaves_whole_segments = needs.leaves_whole_segments,
                                .has_pairs = request.has(role::segments.ends),
                                .has_rows = has_rows(request),
                                .describing_kernel = source.kernel_count()});
    source.kernel("jitprim_describe_tiles", "DescribeTiles");
    if (request.has(role::segments.ends))
        source.kernel("jitprim_lay_out_segments", "LayOutSegments");
}

TileStrips cut_into_strips(const Run& run, u64 most_columns) {
    if (run.policy<CutPolicy>().has_rows == 0)
        return {.width = 1, .count = 1, .columns = 1};
    const RowLayout rows = lay_out_rows(run);
    const u32 piece_items = run.policy<RowPolicy>().piece_items;
    const u64 pieces = divide_up(rows.width, piece_items);
    const u32 strips = blocks_for(pieces, static_cast<u32>(larger<u64>(most_columns / piece_items, 1)));
    return {.width = rows.width,
            .count = strips,
            .columns = piece_items * static_cast<u32>(strips == 0 ? 1 : divide_up(pieces, strips)),
            .is_aligned = rows.is_aligned};
}

SegmentTiles::SegmentTiles(Run& run, const Segments& segments, const TileShape& shape, ScratchLayout& layout)
    : run_(run), segments_(segments) {
    const u64 items = run.call[role::count];
    if (larger(items, segments.count) >> 62 != 0)
        throw_invalid("the count of items or of segments passes 2^62");
    segments.require_within(items);
    launch_.segments = segments.count;
    launch_.strips = shape.strips;
    launch_.zeroes_gaps = run.call[role::zeroes_gaps];
    if (shape.strips.count == 0)
        return;

    // Besides the items, the slots must hold the padding from the start of the first item's line, and one position
    // after the last item.
    const u32 most_items = shape.slots - run.policy<CutPolicy>().line_items;
    if (segments.has_offsets)
        count_ragged_tiles(shape, most_items);
    else
        count_even_tiles(most_items);
    const bool is_simple =
        segments.has_offsets ? count() == 1 && segments.count <= most_segments_to_lay_out_in_block : !may_cut();
    launch_.is_only_launch = is_simple && u64{count()} * shape.strips.count <= most_blocks_of_only_launch;
    if (has_table()) {
        table_ = layout.add(count() * sizeof(SegmentTile));
        const u64 offset_bytes = segments.has_offsets ? segments.count * sizeof(u64) : 0;
        const u64 tile_bytes = larger<u64>((items * shape.item_bytes + offset_bytes) / count(), 4096);
        launch_.tiles_ahead = prefetch_distance(tile_bytes) * 2;
    }
    if (run.policy<CutPolicy>().has_pairs != 0 && count() != 0) {
        laying_blocks_ =
            static_cast<u32>(smaller(divide_up(segments.count, segments_per_laying_block), most_laying_blocks));
        laid_out_ = layout.add((segments.count + 1) * sizeof(u64));
        const u32 warps =
            larger(laying_blocks_ * CuttingBlock::warps_per_block, run.policy<BlockPolicy>().warps_per_block);
        warp_sums_ = layout.add(warps * sizeof(u64));
    }
}

void SegmentTiles::count_ragged_tiles(const TileShape& shape, u32 most_items) {
    const u64 items = run_.call[role::count];
    const bool has_gaps = launch_.zeroes_gaps != 0 && items != 0 && run_.policy<CutPolicy>().has_pairs == 0;
    if (segments_.count == 0 && !has_gaps)
        return;
    const u64 work = items + segments_.count / offsets_per_item + 1;
    launch_.slack = work <= most_items ? 0 : smaller(shape.most_slack, most_items / 2);
    launch_.step = most_items - launch_.slack;
    launch_.tiles = blocks_for(work, launch_.step);
}

void SegmentTiles::count_even_tiles(u32 most_items) {
    if (segments_.size == 0)
        return;
    launch_.step = most_items;
    launch_.segments_per_tile = static_cast<u32>(larger<u64>(most_items / segments_.size, 1));
    launch_.tiles_per_segment = blocks_for(segments_.size, most_items);
    launch_.tiles = blocks_for(divide_up(segments_.count, launch_.segments_per_tile) * launch_.tiles_per_segment, 1);
}

void SegmentTiles::set_parameters(std::byte* scratch, const Items& aligned) {
    const u64 items = run_.call[role::count];
    segments_.set_parameter(run_);
    launch_.items = segments_.has_offsets ? bound_of(items, RangeFault::offset) : Bound{items};
    launch_.order_fault = segments_.has_offsets ? bound_of(0, RangeFault::order).fault : nullptr;
    launch_.table = reinterpret_cast<SegmentTile*>(scratch + table_);
    launch_.warp_sums = reinterpret_cast<u64*>(scratch + warp_sums_);
    launch_.laid_out = reinterpret_cast<u64*>(scratch + laid_out_);
    // The phase decides how floats are grouped. It depends only on the address within a vector, so aligned copies of an
    // array give the same bits.
    if (aligned.kind == IteratorKind::pointer)
        launch_.phase = static_cast<u32>(aligned.address() % vector_bytes / aligned.value.size);
    in_arguments_ = &run_.set(launch_parameter, launch_);
}

void SegmentTiles::enqueue(u32 kernel, u32 shared_bytes) const {
    const u32 blocks = blocks_for(u64{count()} * launch_.strips.count, 1);
    const u32 describing_kernel = run_.policy<CutPolicy>().describing_kernel;
    if (laying_blocks_ != 0 && launch_.is_only_launch == 0) {
        for (u64* const laid_out : {static_cast<u64*>(nullptr), launch_.laid_out}) {
            in_arguments_->laid_out = laid_out;
            run_.launch(describing_kernel + 1, {.blocks = laying_blocks_, .threads_per_block = cutting_threads});
        }
    }
    if (has_table()) {
        run_.launch(describing_kernel,
                    {.blocks = blocks_for(count(), CuttingBlock::warps_per_block * tiles_per_cutting_warp),
                     .threads_per_block = cutting_threads});
    }
    run_.launch(kernel, {.blocks = blocks,
                         .threads_per_block = threads_in(run_.policy<BlockPolicy>()),
                         .overlaps_previous = has_table(),
                         .shared_bytes = shared_bytes});
}

} // namespace jitprim
