// A team folds consecutive items that lie in shared memory, in order, with the steps of grid/segment_map.cuh.
#ifndef JITPRIM_BLOCK_SPAN_FOLD_CUH
#define JITPRIM_BLOCK_SPAN_FOLD_CUH

#include "../block/span_transfer.cuh"
#include "../warp/reduce.cuh"

namespace jitprim {

// Joins the totals of the first `count` lanes. Every lane gets the result.
template <class Steps, class Total>
JITPRIM_DEVICE Total join_lanes(Steps& steps, const Total& own, u32 count) {
    auto join = [&](const Total& left, const Total& right) { return steps.join(left, right); };
    return shuffle(warp_reduce(own, join, count), 0);
}

template <class Steps, class Total>
JITPRIM_DEVICE Total join_few(Steps& steps, const Total* totals, u32 count) {
    return join_lanes(steps, totals[lane_index() < count ? lane_index() : 0], count);
}

// Every thread of the team gets the total. Whole warps must call this. If a team has several warps, the whole block
// must, and `warp_totals` needs room for the block's warps. A team's size is a power of two, or that of the block.
template <class Steps, u32 most_slots, class Total = typename Steps::Total>
JITPRIM_DEVICE Total fold_span(Steps& steps, const typename Steps::Item* slots, const Span& span,
                               const Team<most_slots>& team, Total* warp_totals) {
    // Each thread takes an odd number of vectors, which avoids bank conflicts.
    constexpr u32 width = slots_per_vector<typename Steps::Item>;
    const u32 first_vector = span.begin / width;
    const u32 vectors = span.begin == span.end ? 0 : (span.end + width - 1) / width - first_vector;
    const u32 team_bits = 31 - count_leading_zeros(team.threads);
    const u32 per_thread = (vectors + team.threads - 1) >> team_bits | 1;
    const u32 first = (first_vector + team.thread * per_thread) * width;
    const u32 end = vectors == 0 ? 0 : smaller(first + per_thread * width, span.end);
    Total total = Steps::no_total();
#pragma unroll 1
    for (u32 slot = first; slot < end; slot += width) {
        const auto items = read_slots<width>(slots + slot);
        if (width == 1 || (slot >= span.begin && slot + width <= end))
            steps.append(total, slot != first, items, 0, width);
        else
            steps.append(total, slot != first, items, larger(span.begin, slot) - slot, end - slot);
    }

    const u32 team_lanes = smaller(team.threads, warp_lanes);
    const u32 own_lane = lane_index() & (team_lanes - 1);
    const u32 later_lanes = ballot(first < end) >> lane_index() >> 1;
    auto join = [&](const Total& left, const Total& right) { return steps.join(left, right); };
    total =
        warp_fold<1>(total, join, smaller(count_trailing_zeros(~later_lanes), team_lanes - 1 - own_lane), team_lanes);
    if (most_slots != 0 || team.threads <= warp_lanes)
        return shuffle(total, lane_index() - own_lane);

    if (lane_index() == 0)
        warp_totals[thread_index() / warp_lanes] = total;
    const u32 warps = count_ones(ballot(lane_index() * warp_lanes * per_thread < vectors));
    sync_block();
    return join_few(steps, warp_totals + (thread_index() - team.thread) / warp_lanes, warps);
}

} // namespace jitprim

#endif
