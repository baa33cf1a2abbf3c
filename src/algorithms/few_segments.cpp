#include "algorithms/few_segments.hpp"

#include "algorithms/reduction.hpp"
#include "algorithms/tuning.hpp"
#include "runtime/context.hpp"

#include <algorithm>
#include <bit>

namespace jitprim {
namespace {

constexpr Computed<FewSegmentsLaunch> launch_parameter{Role<FewSegmentsLaunch>{"few segments"}};

// `few_item_bytes` is 0 in a plan without the kernel.
JITPRIM_POLICY(FewSegmentsPolicy, few_item_bytes, few_warps, few_blocks_per_sm);

// The passes give narrow items blocks of one or two warps, which would be slow on a long piece. So this kernel has its
// own size of block.
constexpr u32 fewest_warps_per_block = 4;

// Beyond these sizes, the passes are quicker, since they share uneven segments out more evenly. Measured on sm_90.
constexpr u64 most_segments_per_multiprocessor = 48;
constexpr u64 most_bytes_per_multiprocessor = 2 << 20;

// Up to this many segments get a block each, since those blocks all run at once.
constexpr u64 resident_owners_per_multiprocessor = 10;
// More segments get a warp each if the pieces are small. If they are large, up to this many still get a block each.
constexpr u64 most_owners_per_multiprocessor = 32;

// What a block or a warp takes of one segment: a few tiles for each warp.
constexpr u64 smallest_piece_bytes_per_warp = 8 << 10;
constexpr u64 largest_piece_bytes_for_warp = 32 << 10;

// The average segment that is worth a block, if the blocks are all resident at once, and if they are not.
constexpr u64 fewest_bytes_for_resident_block = 4 << 10;
constexpr u64 fewest_bytes_for_later_block = 16 << 10;

// Every helper block reads all offsets, so the number of helpers is limited. A larger call can afford more.
constexpr u64 fewest_helpers_per_multiprocessor = 8;
constexpr u64 most_helpers_per_multiprocessor = 16;
constexpr u64 bytes_per_helper = 32 << 10;
constexpr u64 most_offsets_per_multiprocessor = 4096;
constexpr u64 items_per_offset_read = 8;

// The fewest items that a piece can have, if the helpers that this call affords must take all pieces.
u64 smallest_piece_for_helpers(const Segments& segments, u64 item_bytes, u64 multiprocessors) {
    const u64 length = segments.items();
    const u64 most_offsets = larger(most_offsets_per_multiprocessor * multiprocessors, length / items_per_offset_read);
    const u64 useful_helpers =
        std::clamp(length * item_bytes / bytes_per_helper, fewest_helpers_per_multiprocessor * multiprocessors,
                   most_helpers_per_multiprocessor * multiprocessors);
    const u64 helpers = smaller(useful_helpers, most_offsets / segments.count);
    // Each long segment ends with a partial piece, so there may be up to twice as many pieces as the items would fill.
    return std::bit_ceil(divide_up(2 * length, helpers));
}

// How the blocks share the segments. The launch has no segments if the passes would be quicker.
FewSegmentsLaunch share_out(const Run& run, const Segments& segments, bool has_helpers) {
    const u64 item_bytes = run.policy<FewSegmentsPolicy>().few_item_bytes;
    const u64 multiprocessors = multiprocessor_count(current_device());
    const u64 length = segments.items();
    if (run.call.has_counts() || segments.count == 0 ||
        segments.count > most_segments_per_multiprocessor * multiprocessors ||
        length > most_bytes_per_multiprocessor * multiprocessors / item_bytes)
        return {};

    const u64 sufficient_piece = smallest_piece_for_helpers(segments, item_bytes, multiprocessors);
    const bool fits_blocks = segments.count <= resident_owners_per_multiprocessor * multiprocessors;
    // A segment of up to a piece is not cut. If it has only a warp, a large piece would take that warp too long.
    const bool gives_warps = !fits_blocks && sufficient_piece * item_bytes <= largest_piece_bytes_for_warp;
    if (!gives_warps && segments.count > most_owners_per_multiprocessor * multiprocessors)
        return {};
    const u64 warps = run.policy<FewSegmentsPolicy>().few_warps;
    const u64 owned = gives_warps ? warps : 1;
    const u64 smallest_piece = smallest_piece_bytes_per_warp * warps / owned / item_bytes;
    const u64 piece_items = larger(std::bit_ceil(smallest_piece), sufficient_piece);
    // If no helpers are needed, the ordinary passes are one launch too, and give each segment at most one warp. This
    // kernel is quicker only if each segment gets a block, and the average segment is long enough to use it.
    const u64 fewest_bytes_for_block = fits_blocks ? fewest_bytes_for_resident_block : fewest_bytes_for_later_block;
    if (!has_helpers && (gives_warps || length * item_bytes < segments.count * fewest_bytes_for_block))
        return {};
    return {.segments = static_cast<u32>(segments.count),
            .owners = static_cast<u32>(divide_up(segments.count, owned)),
            .helpers = !has_helpers || length <= piece_items ? 0 : static_cast<u32>(divide_up(2 * length, piece_items)),
            .piece_shift = static_cast<u32>(std::countr_zero(piece_items))};
}

} // namespace

void write_few_segments(SourceWriter& source, const Folding& folding) {
    const Request& request = source.request();
    const bool knows_length = request.is_on(bounded_items) || !request.has(role::segments.begins);
    const bool has_kernel = knows_length && folding.widest_value() <= vector_bytes && !has_overrides(request) &&
                            !stages_structs(request, folding);
    const u64 item_bytes = request[role::in].fetcher().value.size;
    const auto block = source.policy<BlockPolicy>();
    const u32 warps = larger(block.warps_per_block, fewest_warps_per_block);
    source.add_policy(FewSegmentsPolicy{.few_item_bytes = has_kernel ? static_cast<u32>(item_bytes) : 0,
                                        .few_warps = warps,
                                        .few_blocks_per_sm = block.blocks_per_sm * block.warps_per_block / warps});
    if (!has_kernel)
        return;
    source.include("kernels/few_segments.cuh");
    source.parameter("few", launch_parameter.as("FewSegmentsLaunch"));
    source.kernel("jitprim_segmented_reduce_few", "FewSegments");
}

FewSegments::FewSegments(Run& run, const Segments& segments, ScratchLayout& layout) : run_(run), segments_(segments) {
    if (run.policy<FewSegmentsPolicy>().few_item_bytes == 0)
        return;
    // If the passes need no scratch, no segment is expected to be long, and helpers would have nothing to do.
    const bool has_helpers = layout.size() != 0;
    const u64 most_helpers = has_helpers ? most_helpers_per_multiprocessor * multiprocessor_count(current_device()) : 0;
    marks_ = layout.add(most_helpers * sizeof(u64));
    parts_ = layout.add(most_helpers * run.policy<AccumulatorPolicy>().accumulator_bytes);
    launch_ = share_out(run, segments, has_helpers);
}

void FewSegments::enqueue(u32 kernel) {
    segments_.set_parameter(run_);
    std::byte* const scratch = run_.acquire_scratch();
    launch_.marks = arrival_marks_at(scratch + marks_);
    launch_.parts = scratch + parts_;
    run_.set(launch_parameter, launch_);
    run_.launch(kernel, {.blocks = launch_.owners + launch_.helpers,
                         .threads_per_block = run_.policy<FewSegmentsPolicy>().few_warps * warp_lanes});
}

} // namespace jitprim
