// A segmented reduce of few segments, in one launch. That saves the passes' 10 to 20 microseconds of setting up.
//
// Each segment has a block or a warp, which reduces it unless it is long. The other blocks are helpers: each finds,
// from all offsets, a piece of a long segment. The helper that stores a segment's last missing part joins them.
#ifndef JITPRIM_KERNELS_FEW_SEGMENTS_CUH
#define JITPRIM_KERNELS_FEW_SEGMENTS_CUH

#include "../block/reduce.cuh"
#include "../core/kernel.cuh"
#include "../core/segments.cuh"
#include "../core/sink.cuh"
#include "../grid/last_arrival.cuh"
#include "../kernels/few_segments_launch.cuh"
#include "../warp/range_reduce.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct FewSegments : Kernel<BlockShape<Policy::few_warps, Policy::few_blocks_per_sm>, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const FewSegmentsLaunch& launch = arguments.few;
        const bool is_helper = block_index() >= launch.owners;
        const bool takes_block = is_helper || launch.owners == launch.segments;
        const u32 helper = block_index() - launch.owners;
        const u32 own_warp = warp_index();

        // Each warp of an owner block reads the ranges of all the block's segments. So all its warps take the same
        // branch.
        Piece piece{takes_block ? block_index() : block_index() * warps + own_warp};
        ItemRange range{};
        if (const u32 seen = takes_block ? block_index() : block_index() * warps + lane_index() % warps;
            !is_helper && seen < launch.segments)
            range = arguments.segments.range(seen);
        u32 shift = launch.piece_shift;
        const bool has_long_segment = ballot(pieces_of(range, shift) != 0) != 0;
        range = shuffle(range, own_warp);
        if (is_helper || has_long_segment) {
            // There can be more pieces than helpers if segments overlap, or if the host expected no long segment. All
            // blocks then agree on larger pieces.
#pragma unroll 1
            while (find_piece(arguments, helper, shift) > launch.helpers)
                ++shift;
            if (is_helper)
                piece = shuffle(memory().found, 0);
            if (is_helper ? piece.pieces == 0 : pieces_of(range, shift) != 0)
                return;
        }
        if (is_helper) {
            range = arguments.segments.range(piece.segment);
            const u64 skipped = u64{helper - piece.first_helper} << shift;
            range = {range.first + skipped, smaller(range.count - skipped, u64{1} << shift)};
        }

        auto op = arguments.op.instance();
        Value total = reduce_range(arguments.source, range, takes_block, op);
        if (is_helper) {
            if (thread_index() == 0)
                static_cast<Value*>(launch.parts)[helper] = total;
            if (!memory().arrival.arrive(launch.marks.words + piece.first_helper, launch.marks.mark,
                                         helper - piece.first_helper, piece.pieces) ||
                own_warp != 0)
                return;
            total = warp_reduce_parts<Value>(launch.parts, piece.first_helper, piece.pieces, op);
        }
        if ((takes_block ? thread_index() : lane_index()) == 0 && piece.segment < launch.segments)
            write_segment(arguments, piece.segment, total, range.count != 0, op);
    }

private:
    using Value = typename decltype(Arguments::source)::Value;
    static constexpr u32 warps = Policy::few_warps;
    static constexpr u32 threads = warps * warp_lanes;

    // A long segment, and the helpers that its pieces fall to.
    struct Piece {
        u32 segment;
        u32 first_helper;
        u32 pieces;
    };

    struct Memory {
        BlockReduce<Value, warps> reducer;
        u32 warp_pieces[warps];
        Piece found;
        LastArrival arrival;
    };

    static JITPRIM_DEVICE Memory& memory() {
        return block_shared<Memory>();
    }

    // Gives 0 for a segment that is not long.
    static JITPRIM_DEVICE u32 pieces_of(const ItemRange& range, u32 shift) {
        const auto later_pieces = static_cast<u32>((larger<u64>(range.count, 1) - 1) >> shift);
        return later_pieces + (later_pieces != 0);
    }

    // The threads take the segments in turn. Every helper does this, so it must be quick where no segment is long: a
    // thread loads several offsets at once, and checks their ranges only if some lie a piece or more apart.
    static JITPRIM_DEVICE u32 count_own_pieces(const Arguments& arguments, u32 shift) {
        constexpr u32 in_flight = 4;
        const auto& segments = arguments.segments;
        const u32 count = arguments.few.segments;
        u32 pieces = 0;
#pragma unroll 1
        for (u32 first = thread_index(); first < count; first += in_flight * threads) {
            u64 raw_lengths = 0;
#pragma unroll
            for (u32 one = 0; one < in_flight; ++one) {
                const u32 segment = smaller(first + one * threads, count - 1);
                raw_lengths |= static_cast<u64>(segments.end(segment)) - static_cast<u64>(segments.begin(segment));
            }
            if (raw_lengths >> shift == 0)
                continue;
#pragma unroll 1
            for (u32 segment = first; segment < smaller(first + in_flight * threads, count); segment += threads)
                pieces += pieces_of(segments.range(segment), shift);
        }
        return pieces;
    }

    // Sets `found` to the segment that `helper` has a piece of, or to an empty Piece. Returns the number of pieces of
    // all segments.
    static JITPRIM_DEVICE u32 find_piece(const Arguments& arguments, u32 helper, u32 shift) {
        const FewSegmentsLaunch& launch = arguments.few;
        const u32 own = count_own_pieces(arguments, shift);
        auto add = [](u32 left, u32 right) { return left + right; };
        u32 before = warp_scan<1>(own, add, lane_index()) - own;
        const u32 own_warp = warp_index();
        if (lane_index() == warp_lanes - 1)
            memory().warp_pieces[own_warp] = before + own;
        if (thread_index() == 0)
            memory().found = {};
        sync_block();

        u32 all_pieces = 0;
#pragma unroll
        for (u32 warp = 0; warp < warps; ++warp) {
            before += warp == own_warp ? all_pieces : 0;
            all_pieces += memory().warp_pieces[warp];
        }
#pragma unroll 1
        for (u32 segment = thread_index(); segment < launch.segments && helper - before < own; segment += threads) {
            const u32 pieces = pieces_of(arguments.segments.range(segment), shift);
            if (helper - before < pieces)
                memory().found = {segment, before, pieces};
            before += pieces;
        }
        sync_block();
        return all_pieces;
    }

    // The first thread of the block or warp gets the result, if there are items.
    template <class Input, class Op>
    static JITPRIM_DEVICE Value reduce_range(const Input& source, const ItemRange& range, bool takes_block, Op& op) {
        constexpr u32 tile_items = Policy::vectors_per_lane * Policy::vector_items * warp_lanes;
        const u64 per_warp =
            takes_block ? (range.count + warps * tile_items - 1) / (warps * tile_items) * tile_items : range.count;
        const u64 skipped = (takes_block ? warp_index() : 0) * per_warp;
        Value total{};
        if (skipped < range.count) {
            total = warp_reduce_long_range<Policy::vectors_per_lane, Policy::vector_items>(
                source, range.first + skipped, smaller(per_warp, range.count - skipped), op);
        }
        if (!takes_block)
            return total;
        return memory().reducer.reduce(total, op, count_ones(ballot(lane_index() * per_warp < range.count)));
    }
};

} // namespace jitprim

#endif
