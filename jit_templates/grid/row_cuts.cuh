// Cuts segments of rows into shares of equal work, although the host does not know their lengths.
//
// Work is counted in rows, and each segment adds a little, so that long runs of empty ones are shared out too. The work
// before a segment follows from its offset. Only segments with begins and ends need a pass that measures them.
#ifndef JITPRIM_GRID_ROW_CUTS_CUH
#define JITPRIM_GRID_ROW_CUTS_CUH

#include "../core/bounded.cuh"
#include "../grid/row_shares_launch.cuh"
#include "../grid/work_tree.cuh"

namespace jitprim {

JITPRIM_DEVICE u32 warp_in_grid(const RowSharesLaunch& launch) {
    return block_index() * launch.block_warps + warp_index();
}

constexpr u32 half_warp_lanes = warp_lanes / 2;

// The first index below `count` for which `is_past` holds, or else `count`. Each half of the warp searches by itself.
// If one test holds only where another does, its result is never the lower one, even on unsorted data.
template <class IsPast>
JITPRIM_DEVICE u64 search_in_halves(u64 count, IsPast is_past) {
    const u32 lane = lane_index() % half_warp_lanes;
    const u32 own_half = lane_index() < half_warp_lanes ? 0xffff : 0xffff0000;
    u64 first = 0;
    u64 end = count;
#pragma unroll 1
    for (u64 step = count; step != 0; --step) {
        step = (step + half_warp_lanes - 1) / half_warp_lanes;
        const u64 probe = first + (lane + 1) * step - 1;
        first += step * count_ones(ballot(!is_past(smaller(probe, count - 1)) && probe < end) & own_half);
        end = smaller(end, first + step - 1);
    }
    return first;
}

// The warp's first half looks for the start of the share, and its second half for the end.
JITPRIM_DEVICE u64 work_before_cut(const RowSharesLaunch& launch, u64 total, u32 share) {
    const u64 share_work = ((total - 1) / (launch.shares * launch.granule) + 1) * launch.granule;
    return (share + lane_index() / half_warp_lanes) * share_work;
}

// `work` counts from the start of the segment, and may lie outside it if the offsets decrease. If segments must stay
// whole, the cut moves to the segment's end.
JITPRIM_DEVICE Cut cut_within(const RowSharesLaunch& launch, u64 segment, u64 rows, u64 work) {
    if (static_cast<i64>(work) <= 0)
        return {segment, 0};
    return work < rows && launch.is_split != 0 ? Cut{segment, work} : Cut{segment + 1, 0};
}

JITPRIM_DEVICE Cut compute_cut(const FixedSegments& segments, u64 count, const RowSharesLaunch& launch, u32 share) {
    const u64 each = segments.size + launch.segment_work;
    const u64 work = smaller(work_before_cut(launch, count * each, share), count * each);
    return cut_within(launch, work / each, segments.size, work % each);
}

// Offsets that decrease make the shares unequal. The shares still cover each segment once, since the cuts never go
// back.
template <class Segments>
JITPRIM_DEVICE Cut search_for_cut(const Segments& segments, u64 count, const RowSharesLaunch& launch, u32 share) {
    const auto origin = static_cast<u64>(segments.begin(0));
    const auto work_before = [&](u64 segment) {
        return static_cast<i64>(static_cast<u64>(segments.begin(segment)) - origin + segment * launch.segment_work);
    };
    const auto total = static_cast<u64>(smaller(larger<i64>(work_before(count), 1), i64{1} << 62));
    const u64 work = work_before_cut(launch, total, share);
    const u64 segment =
        search_in_halves(count, [&](u64 index) { return work_before(index + 1) > static_cast<i64>(work); });
    if (segment == count)
        return {count, 0};
    const i64 before = work_before(segment);
    return cut_within(launch, segment, segments.range(segment).count, before < 0 ? 0 : work - before);
}

template <class Segments>
JITPRIM_DEVICE u64 work_of(const Segments& segments, u64 count, const RowSharesLaunch& launch, u64 segment) {
    const u64 rows = segments.range(smaller(segment, count - 1)).count;
    return segment < count ? rows + launch.segment_work : 0;
}

template <class Segments>
JITPRIM_DEVICE Cut look_up_cut(const Segments& segments, u64 count, const RowSharesLaunch& launch, u32 share) {
    const u64 column = column_work(launch.tree);
    const u64 total = shuffle(warp_running_sum(column), warp_lanes - 1);
    const u64 own_work = work_before_cut(launch, total, share);
    Cut cut{count, 0};
#pragma unroll 1
    for (u32 half = 0; half < 2; ++half) {
        const u64 work = shuffle(own_work, half * half_warp_lanes);
        if (work >= total)
            break;
        const WorkPlace place = find_work(launch.tree, column, work);
        u64 left = place.offset;
#pragma unroll 1
        for (u64 first = place.leaf * launch.leaf_segments;; first += warp_lanes) {
            const u64 size = work_of(segments, count, launch, first + lane_index());
            const u64 end = warp_running_sum(size);
            const u32 passed = count_ones(ballot(end <= left));
            if (passed != warp_lanes) {
                const Cut found =
                    cut_within(launch, first + lane_index(), size - launch.segment_work, left - (end - size));
                const Cut shared = shuffle(found, passed);
                cut = pick(lane_index() / half_warp_lanes == half, shared, cut);
                break;
            }
            left -= shuffle(end, warp_lanes - 1);
        }
    }
    return cut;
}

// The same in every lane.
struct Share {
    Cut start;
    Cut stop;
};

template <bool can_measure, class Segments>
JITPRIM_DEVICE Cut find_cut(const Segments& segments, u64 count, const RowSharesLaunch& launch, u32 share) {
    if constexpr (is_same<Segments, FixedSegments>)
        return compute_cut(segments, count, launch, share);
    else if (can_measure && launch.leaf_segments != 0)
        return look_up_cut(segments, count, launch, share);
    else if constexpr (meant_to_adjoin<Segments>)
        return search_for_cut(segments, count, launch, share);
    else // A small call is not measured, and each share gets equally many segments.
        return {smaller(work_before_cut(launch, count, share), count), 0};
}

template <bool can_measure, class Segments>
JITPRIM_DEVICE Share find_share(const Segments& segments, u64 count, const RowSharesLaunch& launch, u32 share) {
    Cut cut{count, 0};
    if (launch.shares > 1 && count != 0)
        cut = find_cut<can_measure>(segments, count, launch, share);
    return {pick(share == 0, Cut{}, shuffle(cut, 0)),
            pick(share + 1 == launch.shares, Cut{count, 0}, shuffle(cut, half_warp_lanes))};
}

// A first pass, for segments whose lengths have to be measured. Each warp measures one leaf of the tree.
template <class Arguments, class Policy>
struct MeasureRowSegments : Kernel<Policy, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const RowSharesLaunch& launch = arguments.launch;
        const u64 count = arguments.segment_count.of(launch.segments);
        const u32 leaf = warp_in_grid(launch);
        const u64 first = leaf * launch.leaf_segments;
        if (first >= count)
            return;
        u64 work = 0;
#pragma unroll 1
        for (u64 done = 0; done < launch.leaf_segments; done += warp_lanes)
            work += work_of(arguments.segments, count, launch, first + done + lane_index());
        record_work(launch.tree, leaf, shuffle(warp_running_sum(work), warp_lanes - 1));
    }
};

} // namespace jitprim

#endif
