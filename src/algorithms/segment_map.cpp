#include "algorithms/segment_map.hpp"

#include "algorithms/rows.hpp"
#include "grid/segment_map_launch.cuh"
#include "jit/spell_iterators.hpp"
#include "runtime/context.hpp"

#include <bit>

namespace jitprim {
namespace {

constexpr Computed<SegmentMapLaunch> map_parameter{Role<SegmentMapLaunch>{"map"}};

enum Kernel : u32 { tiles_kernel, join_kernel, parts_kernel, whole_kernel };

// `shared_bytes` is what a block of the tiles needs.
JITPRIM_POLICY(SegmentMapPolicy, shared_bytes, item_bytes, total_bytes, has_columns, has_whole_kernel);

// The numbers in this file are measured on sm_90.
constexpr u64 run_bytes = 112;        // of items in registers
constexpr u64 run_shared_bytes = 224; // of the slots, which may be wider
constexpr BlockPolicy tuned_block{.warps_per_block = 8, .blocks_per_sm = 4};

// An upper bound on the size of the kernel's struct.
u64 tile_shared_bytes(const Request& request, const SegmentMapSteps& steps, u64 widest, u64 warps, u64 run_length) {
    const u64 marks = round_up(run_length, sizeof(u32));
    u64 thread_bytes = marks + steps.slot_bytes;
    if (needs_columns(request))
        thread_bytes += 2 * steps.slot_bytes + larger(dividing_power(static_cast<u32>(steps.slot_bytes), 128), 8U);
    if (request.has(role::segments.ends))
        thread_bytes += marks + run_length * sizeof(u32) + 1;
    const u64 warp_bytes = round_up(warp_lanes * run_length * widest, cache_line_bytes) + warp_lanes * thread_bytes +
                           steps.slot_bytes + steps.total_bytes + sizeof(u32);
    return warps * warp_bytes + 5 * limits::alignment;
}

// Rows are cut into strips of up to a cache line. They are as narrow as a sector where that lets a tile hold a segment
// of a known size, and wider where there are too few rows to fill a block.
TileStrips strips_for_tiles(const Run& run, const Segments& segments) {
    constexpr u64 sector_bytes = 32;
    const u64 threads = threads_in(run.policy<BlockPolicy>());
    const u64 run_length = run.policy<TilePolicy>().items_per_lane;
    const Items& out = run.call[role::out];
    const u64 sector_columns = larger<u64>(sector_bytes / out.value.size, 1);
    const auto columns_holding = [&](u64 rows) { return threads / (rows / run_length + 1); };
    u64 columns = 4 * sector_columns;
    if (!segments.has_offsets && columns_holding(segments.size) >= sector_columns)
        columns = smaller(columns, columns_holding(segments.size));
    columns = larger(columns, columns_holding(run.call[role::count] + segments.count / offsets_per_item + 1));
    TileStrips strips = cut_into_strips(run, smaller(columns, columns_holding(3)));
    strips.runs = static_cast<u32>(threads / strips.columns);
    return strips;
}

TileShape shape_of_tiles(const Run& run, const Segments& segments) {
    const auto& policy = run.policy<SegmentMapPolicy>();
    if (policy.has_columns == 0)
        return {items_per_block(run), items_per_block(run) / 16, policy.item_bytes};
    const TileStrips strips = strips_for_tiles(run, segments);
    const u32 rows = strips.runs * run.policy<TilePolicy>().items_per_lane;
    return {rows, rows / 8, strips.width * policy.item_bytes, strips};
}

// How a team or a cluster holds each segment whole. It has no blocks if the segments do not suit that.
Launch lay_out_whole_segments(const Run& run, const Segments& segments, SegmentMapLaunch& map) {
    constexpr u64 shortest_bytes = 256; // Shorter segments share tiles.
    constexpr u64 block_bytes = 48 << 10;
    constexpr u32 smallest_team = 4;
    const auto& policy = run.policy<SegmentMapPolicy>();
    const u64 thread_bytes = policy.item_bytes < 4 ? 128 : 64;
    const u32 threads = threads_in(run.policy<BlockPolicy>());
    const u64 most_blocks = run.request.target >= 90 ? most_cluster_blocks : 1;
    // A multiprocessor needs two blocks, so that one loads while the other stores.
    const u64 room = most_dynamic_shared_bytes(run.request) / 2 - (2 << 10);
    const u64 bytes = segments.size * policy.item_bytes;
    if (segments.size > most_blocks * room / policy.item_bytes || bytes < shortest_bytes)
        return {};

    map.cluster_blocks = static_cast<u32>(smaller(divide_up(bytes, smaller(block_bytes, room)), most_blocks));
    map.block_items = static_cast<u32>(round_up(divide_up(segments.size, map.cluster_blocks), warp_lanes));
    const u32 fewest_threads = larger(smallest_team, static_cast<u32>(divide_up(threads * bytes, room)));
    map.team_threads =
        smaller(std::bit_ceil(larger(static_cast<u32>(divide_up(bytes, thread_bytes)), fewest_threads)), threads);
    // Aligning to whole lines takes extra slots, which pays only for a team that stores a line at once.
    const u32 line_bytes = smaller(map.team_threads * vector_bytes / 2, cache_line_bytes);
    map.line_items = std::bit_floor(larger(line_bytes / policy.item_bytes, 1U));
    const u64 held_items = smaller<u64>(map.block_items, segments.size) + map.line_items - 1;
    map.team_slots = static_cast<u32>(round_up(held_items, larger(items_per_step(policy.item_bytes), 4U)));
    const u32 teams = threads / map.team_threads;
    const u32 shared_bytes = teams * map.team_slots * policy.item_bytes;
    // Wide items need so few instructions per byte that memory is the only limit. Memory slows down with more bytes in
    // flight than this.
    constexpr u32 bytes_in_flight = 78 << 10;
    const bool is_light = policy.item_bytes >= 4 && map.cluster_blocks == 1;
    return {.blocks = blocks_for(divide_up(segments.count, teams) * map.cluster_blocks, 1),
            .threads_per_block = threads,
            .resident_blocks = is_light ? larger(static_cast<u32>(divide_up(bytes_in_flight, shared_bytes)), 5U) : 0,
            .shared_bytes = shared_bytes,
            .cluster_blocks = map.cluster_blocks};
}

// The parts of rows need no shared memory, so a block takes a piece for each of its threads.
TileStrips strips_for_parts(const Run& run, const TileShape& shape) {
    constexpr u64 slice_bytes = 64 << 10;
    TileStrips strips =
        cut_into_strips(run, u64{threads_in(run.policy<BlockPolicy>())} * run.policy<RowPolicy>().piece_items);
    const u64 strip_bytes = u64{shape.slots} * strips.columns * run.policy<SegmentMapPolicy>().item_bytes;
    strips.runs = static_cast<u32>(divide_up(strip_bytes, slice_bytes));
    return strips;
}

// How each thread takes a piece of a whole segment of rows. It has no blocks if the segments do not suit that.
Launch lay_out_whole_columns(const Run& run, const Segments& segments, const TileStrips& strips) {
    constexpr u64 most_rows = 16;
    const u32 threads = threads_in(run.policy<BlockPolicy>());
    if (segments.size > most_rows || 2 * strips.columns <= threads * run.policy<RowPolicy>().piece_items)
        return {};
    return {.blocks = blocks_for(segments.count * strips.count, 1), .threads_per_block = threads};
}

void enqueue_left_parts(Run& run, u64 totals, const SegmentMapLaunch& map, u32 tiles) {
    const auto& policy = run.policy<SegmentMapPolicy>();
    const u32 threads = threads_in(run.policy<BlockPolicy>());
    run.launch(join_kernel,
               {.blocks = blocks_for(totals, threads), .threads_per_block = threads, .overlaps_previous = true});
    const u64 resident = u64{multiprocessor_count(current_device())} * 6;
    const u64 slices = policy.has_columns != 0 ? u64{map.part_strips.count} * map.part_strips.runs : 1;
    run.launch(parts_kernel, {.blocks = static_cast<u32>(smaller(tiles * slices, resident)),
                              .threads_per_block = threads,
                              .overlaps_previous = true,
                              .shared_bytes = policy.has_columns != 0 ? 0 : items_per_block(run) * policy.item_bytes});
}

} // namespace

void write_segment_map(SourceWriter& source, const SegmentMapSteps& steps) {
    const Request& request = source.request();
    const bool has_columns = needs_columns(request);
    const u64 item_bytes = request[role::in].fetcher().value.size;
    const u64 held_bytes = larger(item_bytes, request[role::out].value.size);
    const u64 widest = larger(held_bytes, steps.slot_bytes);
    // With begins and ends, the number of each row's segment takes shared memory too.
    const u64 position_bytes = widest + (request.has(role::segments.ends) ? sizeof(u32) : 0);
    const u32 run_length = choose_run_length(
        source, held_bytes, smaller(run_bytes, run_shared_bytes / position_bytes * held_bytes), has_columns);
    BlockPolicy block = tuned_block;
    const u64 room = larger<u64>(most_static_shared_bytes, most_dynamic_shared_bytes(request) / 3);
    while (block.warps_per_block > 1 &&
           tile_shared_bytes(request, steps, widest, block.warps_per_block, run_length) > room)
        block.warps_per_block /= 2;
    block = choose_block(source, block);
    const u64 shared_bytes = tile_shared_bytes(request, steps, widest, block.warps_per_block, run_length);
    require_dynamic_shared_memory(request, shared_bytes);

    const bool has_whole_kernel =
        !request.has(role::segments.begins) && widest <= 2 * vector_bytes && std::has_single_bit(block.warps_per_block);
    source.add_policy(SegmentMapPolicy{.shared_bytes = static_cast<u32>(shared_bytes),
                                       .item_bytes = static_cast<u32>(item_bytes),
                                       .total_bytes = static_cast<u32>(steps.total_bytes),
                                       .has_columns = has_columns,
                                       .has_whole_kernel = has_whole_kernel});
    source.parameter("results", spell_output(source, role::out).parameter);
    source.parameter("map", map_parameter.as("SegmentMapLaunch"));
    const auto add_kernel = [&](std::string_view name, std::string_view frame) {
        source.kernel(fmt::format("jitprim_{}_{}", steps.name, name),
                      fmt::format("WithSteps<{}, {}>::Kernel", frame, steps.type));
    };
    source.include(has_columns ? "grid/column_map.cuh" : "grid/segment_map.cuh");
    add_kernel("tiles", has_columns ? "MapColumnTiles" : "MapTiles");
    add_kernel("join", "JoinParts");
    add_kernel("parts", has_columns ? "MapColumnParts" : "MapParts");
    if (has_whole_kernel && has_columns) {
        add_kernel("whole", "MapWholeColumns");
    } else if (has_whole_kernel) {
        source.include("grid/whole_segments.cuh");
        add_kernel("whole", "MapWholeSegments");
    }
    write_segment_tiles(source, {.items = {role::in, role::out},
                                 .item_bytes = item_bytes,
                                 .value_bytes = steps.slot_bytes,
                                 .has_columns = has_columns,
                                 .leaves_whole_segments = !has_columns});
}

void enqueue_segment_map(Run& run) {
    const auto& policy = run.policy<SegmentMapPolicy>();
    const Segments segments(run, unbounded);
    const TileShape shape = shape_of_tiles(run, segments);
    ScratchLayout layout;
    SegmentTiles tiles(run, segments, shape, layout);
    SegmentMapLaunch map{.part_strips = strips_for_parts(run, shape)};
    Launch whole{};
    // Every thread of a team joins totals several times. For wide totals, such as a softmax's in double, that costs
    // more than a tile does.
    const bool prefers_tiles = policy.has_columns == 0 && policy.total_bytes >= 16 && !tiles.may_cut();
    if (policy.has_whole_kernel != 0 && !prefers_tiles)
        whole = policy.has_columns != 0 ? lay_out_whole_columns(run, segments, map.part_strips)
                                        : lay_out_whole_segments(run, segments, map);
    if (whole.blocks != 0)
        layout = {};
    const u64 cuts = whole.blocks == 0 && tiles.may_cut() ? tiles.count() : 0;
    const u64 totals = cuts * shape.strips.width;
    const auto totals_before = layout.add(totals * policy.total_bytes);
    const auto totals_after = layout.add(totals * policy.total_bytes);
    const auto parts = layout.add(2 * cuts * sizeof(LeftPart));
    const auto part_count = layout.add(cuts == 0 ? 0 : sizeof(u32));
    if (!run.prepare(layout) || tiles.count() == 0)
        return;

    std::byte* const scratch = run.acquire_scratch();
    const Items& in = run.call[role::in].fetcher();
    tiles.set_parameters(scratch, in.kind == IteratorKind::pointer ? in : run.call[role::out]);
    if (cuts != 0) {
        map.totals_before = scratch + totals_before;
        map.totals_after = scratch + totals_after;
        map.parts = reinterpret_cast<LeftPart*>(scratch + parts);
        map.part_count = reinterpret_cast<u32*>(scratch + part_count);
    }
    run.set(map_parameter, map);
    if (whole.blocks != 0)
        return run.launch(whole_kernel, whole);
    tiles.enqueue(tiles_kernel, policy.shared_bytes);
    if (cuts != 0)
        enqueue_left_parts(run, totals, map, tiles.count());
}

} // namespace jitprim
