#include "algorithms/list.hpp"
#include "algorithms/reduction.hpp"
#include "algorithms/segments.hpp"
#include "algorithms/sorting.hpp"
#include "algorithms/tuning.hpp"
#include "kernels/top_k_launch.cuh"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <bit>

namespace jitprim {
namespace role {

constexpr Role<uint64_t> k{"k"};
constexpr Role<bool> whole{"whole"};
constexpr Mode smallest{"smallest"};

} // namespace role
namespace {

Reach each_result(const Run& run) {
    return exactly((run.call[role::whole] ? 1 : run.call[role::segments.count]) * run.call[role::k]);
}

Reach each_key(const Run& run) {
    return each_result(run).most == 0 ? Reach{} : each_item(run);
}

using Args = jitprim_top_k_args;
constexpr auto members = table_of<Args>(
    JITPRIM_MEMBER(keys).required().reads(each_key), JITPRIM_MEMBER(count), JITPRIM_MEMBER(k),
    JITPRIM_MEMBER(keys_out).writes(each_result), JITPRIM_MEMBER(index_out).writes(each_result), segment_members<Args>,
    JITPRIM_MEMBER(whole), JITPRIM_MEMBER(smallest), JITPRIM_MEMBER(wide_positions));

constexpr Computed<TopKLaunch> launch_parameter{Role<TopKLaunch>{"launch"}};

enum Kernel : u32 { short_kernel, maxima_kernel, long_kernel };

// In each of its rounds, a block of the last kernel reads `round_loads` groups with each of its warps.
JITPRIM_POLICY(TopKPolicy, takes_smallest, has_offsets, has_quick_doubles, word_bytes, maxima_blocks, select_warps,
               select_blocks, round_loads);

constexpr u64 most_k = (u64{1} << 31) - 1;
constexpr u64 longest_with_narrow_positions = (u64{1} << 32) - (1 << 16) - 1;

// With this much shared memory, the lanes of a warp take 32 segments of about 40 floats in one round.
constexpr u32 staged_bytes_with_offsets = 5840;

u32 rank_bytes(const Request& request) {
    return larger(static_cast<u32>(request[role::keys].value.size), 4U);
}

// A thread of the kernel for the maxima needs registers for eight quads.
u32 maxima_blocks(u64 item_bytes) {
    return item_bytes <= 2 ? 3 : item_bytes <= 4 ? 2 : 1;
}

u32 round_groups(const TopKPolicy& policy) {
    return policy.select_warps * policy.round_loads;
}

// The list has room for all that a round reads, beside the candidates that earlier rounds have left.
u32 block_bytes(const TopKPolicy& policy, u32 k, u32 candidates_left) {
    return top_of_block_bytes(k, round_groups(policy) * group_items + candidates_left, round_groups(policy),
                              policy.word_bytes);
}

void design(SourceWriter& source, const Request& request) {
    require_number_keys(request);
    if (!request.has(role::keys_out) && !request.has(role::index_out))
        throw_invalid("keys_out or index_out must be given");
    Parts parts(source);
    source.include("kernels/top_k_long.cuh");
    source.parameter("keys", parts.input(role::keys));
    source.parameter("keys_out", parts.output(role::keys_out, role::keys));
    source.parameter("index_out", parts.numbers(role::index_out));
    write_counted_segments(source, true, {role::keys});
    source.parameter("launch", launch_parameter.as("TopKLaunch"));
    source.kernel("jitprim_top_k_of_short", "TopKOfShort");
    source.kernel("jitprim_top_k_maxima", "TopKMaxima");
    source.kernel("jitprim_top_k_of_long", "TopKOfLong");

    const bool is_wide = rank_bytes(request) == 8 || request.is_on(role::wide_positions);
    // Warps that wait for offsets need more blocks to hide that. Without offsets, more registers are worth more.
    const u32 blocks = is_wide ? 4 : request.has(role::segments.begins) ? 8 : 6;
    const BlockPolicy block = choose_block(source, {.warps_per_block = 4, .blocks_per_sm = blocks});
    TopKPolicy policy{.takes_smallest = request.is_on(role::smallest),
                      .has_offsets = request.has(role::segments.begins),
                      .has_quick_doubles = request.target == 80 || request.target == 90 || request.target == 100,
                      .word_bytes = is_wide ? 16U : 8U,
                      .maxima_blocks = maxima_blocks(request[role::keys].fetcher().value.size),
                      .select_warps = 16,
                      .select_blocks = 2,
                      .round_loads = is_wide ? 2U : 4U};
    while (block_bytes(policy, most_block_k, most_block_k) > most_dynamic_shared_bytes(request))
        (policy.round_loads > 1 ? policy.round_loads : policy.select_warps) /= 2;
    require_dynamic_shared_memory(
        request, u64{block.warps_per_block} *
                     larger(lane_results_bytes(most_lane_k) + staged_bytes_with_offsets,
                            top_of_warp_bytes(most_warp_k, warp_chunk_items, rank_bytes(request), policy.word_bytes)));
    source.add_policy(policy);
}

void check_sizes(const Run& run, const Segments& segments, u64 longest) {
    const u64 count = run.call[role::count];
    if (run.call[role::k] > most_k ||
        static_cast<double>(run.call[role::k]) * static_cast<double>(segments.count) > 0x1p60)
        throw_invalid("k is {}, past the limit of {}, or of 2^60 results in all", run.call[role::k], most_k);
    segments.require_within(count);
    if (longest > longest_with_narrow_positions && run.policy<TopKPolicy>().word_bytes < 16)
        throw_invalid("a segment may have {} items, which needs wide_positions", longest);
    require_index_fits(run, longest);
}

// A warp reads a segment more slowly than a block, so it takes only those that are short beside its share of all items.
u64 longest_for_warp(u64 items, u64 resident_warps) {
    return larger<u64>(items / (4 * resident_warps), 2048);
}

// Lanes take segments of one size if k is small enough, and if a warp's segments fit in its shared memory.
bool share_among_lanes(const Run& run, TopKLaunch& launch, u64 length) {
    const Items& keys = run.call[role::keys];
    const u32 lane_items = most_lane_items / (keys.value.size == 8 ? 2 : 1);
    if (launch.k > most_lane_k || length * lane_effort(launch.k) > u64{8} * lane_items)
        return false;
    const u64 bytes = length * keys.value.size;
    const bool is_aligned = keys.kind != IteratorKind::pointer || (keys.address() | bytes) % vector_bytes == 0;
    const auto vectors = static_cast<u32>(divide_up(bytes, vector_bytes) + !is_aligned);
    launch.lanes_per_segment = static_cast<u32>(std::bit_ceil(divide_up(length, lane_items)));
    launch.segments_per_warp = warp_lanes / launch.lanes_per_segment;
    const u32 room = most_dynamic_shared_bytes(run.request) / run.policy<BlockPolicy>().warps_per_block;
    const u32 staged_bytes = launch.segments_per_warp *
                             staged_vectors(vectors, static_cast<u32>(keys.value.size), launch.lanes_per_segment) *
                             vector_bytes;
    launch.warp_bytes = smaller(lane_results_bytes(launch.k) + staged_bytes, room / vector_bytes * vector_bytes);
    return true;
}

void enqueue_short(Run& run, TopKLaunch& launch, u64 longest, u64 resident_warps) {
    const u32 warps = run.policy<BlockPolicy>().warps_per_block;
    const auto& policy = run.policy<TopKPolicy>();
    const auto bytes_for = [&](u64 length) {
        return top_of_warp_bytes(smaller(launch.k, most_warp_k), length, rank_bytes(run.request), policy.word_bytes);
    };
    if (policy.has_offsets != 0) {
        // The whole warp takes its segments one after another, so a few segments are better spread over all warps.
        launch.segments_per_warp =
            static_cast<u32>(smaller<u64>(divide_up(launch.segments, 4 * resident_warps), warp_lanes));
        launch.lanes_per_segment = launch.k <= most_lane_k ? 1 : 0;
        launch.segments_ahead = static_cast<u32>(resident_warps * launch.segments_per_warp);
        launch.items_ahead =
            static_cast<u32>(smaller<u64>(launch.segments_ahead * divide_up(launch.items, launch.segments),
                                          2 * prefetch_distance(run.call[role::keys].value.size)));
        launch.warp_bytes = larger(bytes_for(warp_chunk_items),
                                   lane_results_bytes(smaller(launch.k, most_lane_k)) + staged_bytes_with_offsets);
    } else if (!share_among_lanes(run, launch, longest)) {
        launch.segments_per_warp = 1;
        launch.warp_bytes = bytes_for(larger<u64>(longest, 1));
    }
    run.launch(short_kernel, {.blocks = blocks_for(launch.segments, launch.segments_per_warp * warps),
                              .threads_per_block = warps * warp_lanes,
                              .shared_bytes = warps * launch.warp_bytes});
}

void enqueue_long(Run& run, TopKLaunch& launch) {
    const auto& policy = run.policy<TopKPolicy>();
    const bool has_offsets = policy.has_offsets != 0;
    // Where only the device knows how much work there is, the blocks that fit on the GPU take all of it.
    const bool is_unknown = has_offsets || run.call.has_counts();
    const u64 most_blocks = is_unknown ? 4 * multiprocessor_count(current_device()) : 1U << 30;
    if (launch.most_tiles != 0) {
        run.launch(maxima_kernel, {.blocks = static_cast<u32>(smaller(launch.most_tiles, most_blocks)),
                                   .threads_per_block = maxima_warps * warp_lanes,
                                   .overlaps_previous = has_offsets});
    }
    const u32 k = smaller(launch.k, most_block_k);
    launch.most_finalists = larger(std::bit_ceil(k), 64U);
    u32 left = 2 * launch.most_finalists;
    if (block_bytes(policy, k, left) > most_dynamic_shared_bytes(run.request))
        left = launch.most_finalists;
    launch.most_candidates = round_groups(policy) * group_items + left;
    run.launch(long_kernel, {.blocks = static_cast<u32>(smaller(launch.most_long_segments, most_blocks)),
                             .threads_per_block = policy.select_warps * warp_lanes,
                             .overlaps_previous = has_offsets || launch.most_tiles != 0,
                             .shared_bytes = block_bytes(policy, k, left)});
}

// The launch, without its addresses. It has no long segments if the first kernel does all the work.
TopKLaunch share_out(const Run& run, const Segments& segments, u64 longest, u64 resident_warps) {
    const u64 count = run.call[role::count];
    TopKLaunch launch{.items = count,
                      .segments = segments.count,
                      .longest_for_warp = longest_for_warp(count, resident_warps),
                      .k = static_cast<u32>(run.call[role::k]),
                      .is_whole = run.call[role::whole]};
    if (launch.k <= most_warp_k && longest <= launch.longest_for_warp)
        return launch;
    const bool may_be_short = segments.has_offsets && launch.k <= most_warp_k;
    launch.most_long_segments =
        may_be_short ? smaller(segments.count, count / launch.longest_for_warp) : segments.count;
    if (maxima_levels(longest, launch.k) == 0)
        return launch;
    launch.tiles_per_segment = static_cast<u32>(divide_up(longest, maxima_tile_items));
    launch.most_tiles = segments.has_offsets
                            ? count / maxima_tile_items + smaller(segments.count, count / longest_without_maxima)
                            : segments.count * launch.tiles_per_segment;
    return launch;
}

void enqueue(Run& run) {
    const u64 count = run.call[role::count];
    require_sortable_count(count);
    if (run.call[role::whole] &&
        (run.call.find(role::segments.begins) != nullptr || run.call[role::segments.count] != 0))
        throw_invalid("whole and segments cannot both be given");
    const Segments segments = run.call[role::whole] ? Segments::whole(count) : Segments(run, count);
    const u64 longest = segments.has_offsets ? count : segments.size;
    check_sizes(run, segments, longest);
    const auto& block = run.policy<BlockPolicy>();
    const u64 resident_warps =
        u64{multiprocessor_count(current_device())} * block.blocks_per_sm * block.warps_per_block;
    const TopKLaunch shared_out = share_out(run, segments, longest, resident_warps);
    const bool has_lists = segments.has_offsets && shared_out.most_long_segments != 0;

    ScratchLayout layout;
    const auto census = layout.add(has_lists ? sizeof(TopKCensus) : 0);
    const auto long_segments = layout.add(has_lists ? shared_out.most_long_segments * sizeof(LongSegment) : 0);
    const auto tiles = layout.add(has_lists ? shared_out.most_tiles * sizeof(MaximaTile) : 0);
    const auto group_maxima = layout.add(shared_out.most_tiles * group_items * rank_bytes(run.request));
    const auto tile_maxima = layout.add(shared_out.most_tiles * 4 * rank_bytes(run.request));
    if (!run.prepare(layout) || segments.count == 0 || shared_out.k == 0)
        return;

    segments.set_parameter(run);
    std::byte* const scratch = run.acquire_scratch();
    TopKLaunch& launch = run.set(launch_parameter, shared_out);
    launch.census = reinterpret_cast<TopKCensus*>(scratch + census);
    launch.long_segments = reinterpret_cast<LongSegment*>(scratch + long_segments);
    launch.tiles = reinterpret_cast<MaximaTile*>(scratch + tiles);
    launch.maxima[0] = scratch + group_maxima;
    launch.maxima[1] = scratch + tile_maxima;
    enqueue_zeroing(launch.census, has_lists ? sizeof(TopKCensus) : 0, run.stream);
    if (segments.has_offsets || launch.most_long_segments == 0)
        enqueue_short(run, launch, longest, resident_warps);
    if (launch.most_long_segments != 0)
        enqueue_long(run, launch);
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(top_k);

} // namespace jitprim
