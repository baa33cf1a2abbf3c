// The first kernel of top-k, and what all its kernels share. Each warp takes some segments. Each lane takes a short
// segment, and the whole warp takes the longer ones in turn. The longest are listed for the kernels in top_k_long.cuh.
#ifndef JITPRIM_KERNELS_TOP_K_CUH
#define JITPRIM_KERNELS_TOP_K_CUH

#include "../core/kernel.cuh"
#include "../core/prefetch.cuh"
#include "../core/segments.cuh"
#include "../warp/staged_segments.cuh"
#include "../warp/top_of_lanes.cuh"
#include "../warp/top_of_warp.cuh"

namespace jitprim {

template <class Arguments, class Policy, class Block>
struct TopKKernel : Kernel<Block, Arguments> {
    using Keys = decltype(Arguments::keys);
    using KeyRanking = Ranking<typename Keys::Value, Policy::takes_smallest == 0>;
    using Rank = typename KeyRanking::Rank;
    using Words = Candidates<Unsigned<Policy::word_bytes>>;
    using Word = typename Words::Word;
    using Index = typename Words::Index;
    using Segment = Quads<Keys, Index>;

    static JITPRIM_DEVICE u64 segment_count(const Arguments& arguments) {
        const TopKLaunch& launch = arguments.launch;
        return launch.is_whole != 0 ? 1 : arguments.segment_count.of(launch.segments);
    }

    // All items that may be read.
    static JITPRIM_DEVICE u64 item_count(const Arguments& arguments) {
        if constexpr (Policy::has_offsets != 0)
            return arguments.segments.length();
        else if constexpr (decltype(Arguments::segment_count)::is_on_device)
            return arguments.segment_count.items.of(arguments.launch.items);
        else
            return arguments.launch.items;
    }

    static JITPRIM_DEVICE ItemRange range_of(const Arguments& arguments, u64 segment) {
        if (Policy::has_offsets == 0 && arguments.launch.is_whole != 0)
            return {0, item_count(arguments)};
        return arguments.segments.range(segment);
    }

    // Writes `count` of a segment's results, from place `done` on. The thread takes every `step`th, from `own` on.
    static JITPRIM_DEVICE void write_best(const Arguments& arguments, u64 number, const Segment& segment,
                                          const Word* best, u64 done, u32 count, u32 own, u32 step) {
        const u64 first = number * arguments.launch.k + done;
#pragma unroll 1
        for (u32 place = own; place < count; place += step) {
            // A candidate's word does not keep the sign of a zero or the bits of a NaN. So read the key again from the
            // input.
            const bool exists = done + place < segment.length;
            const Index index = exists ? Words::index_of(best[place]) : 0;
            store_converted(arguments.keys_out, first + place, exists ? segment.at(index) : KeyRanking::worst());
            store_converted(arguments.index_out, first + place, exists ? static_cast<i64>(index) : -1);
        }
    }
};

template <class Arguments, class Policy>
struct TopKOfShort : TopKKernel<Arguments, Policy, Policy> {
    using Base = TopKKernel<Arguments, Policy, Policy>;
    using Key = typename Base::Keys::Value;
    using Lanes = TopOfLanes<typename Base::KeyRanking, Policy::has_quick_doubles != 0>;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const TopKLaunch& launch = arguments.launch;
        admit_next_kernel();
        const u32 warp = warp_index();
        const u64 first = (u64{block_index()} * Policy::warps_per_block + warp) * launch.segments_per_warp;
        const u32 lanes = Policy::has_offsets != 0 ? 1 : larger(launch.lanes_per_segment, 1U);
        const u32 number = lane_index() >> count_trailing_zeros(lanes);
        bool is_left = number < launch.segments_per_warp && first + number < Base::segment_count(arguments);
        const ItemRange own = is_left ? Base::range_of(arguments, first + number) : ItemRange{};
        u8* const shared = dynamic_shared<u8>() + warp * launch.warp_bytes;

        if constexpr (Policy::has_offsets != 0) {
            const bool is_long = is_left && (launch.k > most_warp_k || own.count > launch.longest_for_warp);
            if (ballot(is_long) != 0 && list_long(launch, first + number, own.count, is_long))
                is_left = false;
            if (warp == 0)
                prefetch_later_block(arguments, arguments.segments.segments, first, own);
        }
        if (launch.lanes_per_segment != 0) {
            const u64 longest = Policy::has_offsets != 0 ? choose_lane_items(own.count, is_left, launch.k) : own.count;
            const bool is_short = is_left && own.count <= longest;
            select_by_lanes(arguments, first, own, is_short, lanes, shared);
            is_left &= !is_short;
        }
#pragma unroll 1
        for (u32 owners = ballot(is_left); owners != 0; owners &= owners - 1) {
            const u32 owner = count_trailing_zeros(owners);
            const typename Base::Segment segment(arguments.keys, shuffle(own, owner));
            sync_warp();
            TopOfWarp<typename Base::Segment, typename Base::KeyRanking, typename Base::Words> top(segment, launch.k,
                                                                                                   shared);
            Base::write_best(arguments, first + owner, segment, top.find(), 0, launch.k, lane_index(), warp_lanes);
        }
    }

private:
    // A lane stores each result as one word, with the item's index in the high half and the slot of its key in the low
    // half. A word of padding follows every 32.
    static constexpr u32 no_item = 0xffff0000;
    static constexpr u32 not_written = 0xffff;
    static JITPRIM_DEVICE u32 padded(u32 result) {
        return result + result / warp_lanes;
    }

    // A warp with short segments mostly waits for its offsets, and then for its keys. So each block's first warp
    // prefetches those of a later block. It guesses their range from its own segments, which is exact if all have one
    // length.
    template <class Offsets>
    static JITPRIM_DEVICE void prefetch_later_block(const Arguments& arguments, const SegmentOffsets<Offsets>& segments,
                                                    u64 first, const ItemRange& own) {
        const TopKLaunch& launch = arguments.launch;
        constexpr u32 warps = Policy::warps_per_block;
        const u32 items = warps * sum_in_warp(static_cast<u32>(smaller<u64>(own.count, 2 * most_lane_items)));
        if (lane_index() != 0 || launch.items_ahead == 0)
            return;
        if (first + launch.segments_ahead + warps * warp_lanes <= Base::segment_count(arguments))
            prefetch_items(segments.offsets, first + launch.segments_ahead, warps * warp_lanes);
        if (own.first + launch.items_ahead + items <= Base::item_count(arguments))
            prefetch_items(arguments.keys.items(), own.first + launch.items_ahead, items);
    }

    template <class Segments>
    static JITPRIM_DEVICE void prefetch_later_block(const Arguments& /*arguments*/, const Segments& /*segments*/,
                                                    u64 /*first*/, const ItemRange& /*own*/) {}

    // The longest segment that a lane should take. All lanes work for as long as the longest of their segments needs,
    // so a few long segments are better left to the whole warp.
    static JITPRIM_DEVICE u32 choose_lane_items(u64 length, bool is_left, u32 k) {
        if (ballot(is_left && length > 32) == 0)
            return 32;
        // The unit of cost is a batch of 32 items per lane. A segment that the whole warp takes costs about two.
        u32 best = ~0U;
#pragma unroll 1
        for (u32 batches = 1; batches <= 2 * most_lane_items / 32; batches *= 2) {
            const u32 cost = batches * lane_effort(k) + 2 * count_ones(ballot(is_left && length > 32 * batches));
            best = smaller(best, cost << 8 | batches);
        }
        return best % 256 * 32;
    }

    // Each round takes as many of the short segments as fit in shared memory.
    static JITPRIM_DEVICE void select_by_lanes(const Arguments& arguments, u64 first_segment, const ItemRange& own,
                                               bool is_short, u32 lanes, u8* shared) {
        using Staged = StagedSegment<typename Base::Keys>;
        const u32 k = arguments.launch.k;
        u32* const results = reinterpret_cast<u32*>(shared);
        // The first vector of slots has the key for places that stay empty.
        Key* const slots = reinterpret_cast<Key*>(shared + lane_results_bytes(k) - vector_bytes);
        if (lane_index() == 0)
            slots[0] = Base::KeyRanking::worst();
        const u32 most_vectors = (arguments.launch.warp_bytes - lane_results_bytes(k)) / vector_bytes;
        const bool is_first_lane = (lane_index() & (lanes - 1)) == 0;
#pragma unroll 1
        while (ballot(is_short) != 0) {
            Staged staged(arguments.keys, own);
            const u32 vectors = is_short ? staged_vectors(staged.vectors(), sizeof(Key), lanes) : 0;
            auto add = [](u32 left, u32 right) { return left + right; };
            const u32 end = warp_scan<5>(is_first_lane ? vectors : 0, add, lane_index());
            const bool fits = is_short && end <= most_vectors;
            const u32 room = fits ? (1 + end - vectors) * Staged::vector_items : 0;
            staged.length = fits ? staged.length : 0;
            staged.skipped = fits ? staged.skipped : 0;
            staged.copy_all(arguments.keys, Base::item_count(arguments), slots, room, lanes);

            const u32 first_slot = room + staged.skipped;
            const u32 first_result = (lane_index() >> count_trailing_zeros(lanes)) * k;
            Lanes top(slots + room, staged.skipped, staged.length, lanes);
#pragma unroll 1
            for (u32 done = 0; done < k; done += network_words) {
                const auto indices =
                    ballot(done < staged.length) != 0 ? top.find_next(done) : typename Lanes::Indices{};
#pragma unroll
                for (u32 one = 0; one < network_words; ++one) {
                    const u32 found = indices.items[one] * 0x10001 + first_slot;
                    // Both are computed ahead, so that the store needs no branch.
                    const u32 result = as_new(done + one < staged.length ? found : fits ? no_item : not_written);
                    const u32 place = as_new(padded(first_result + done + one));
                    if (is_first_lane && done + one < k)
                        results[place] = result;
                }
            }
            sync_warp();
            write_lanes(arguments, first_segment * k, results, slots, ballot(!fits) == 0);
            sync_warp();
            is_short &= !fits;
        }
    }

    // Neighbouring lanes write neighbouring results. If `has_all`, each lane has taken a segment, so that whole rounds
    // need no tests.
    static JITPRIM_DEVICE void write_lanes(const Arguments& arguments, u64 first, const u32* results, const Key* slots,
                                           bool has_all) {
        const u32 count = arguments.launch.segments_per_warp * arguments.launch.k;
#pragma unroll 1
        for (u32 own = lane_index(); own < count; own += network_words * warp_lanes) {
            const auto keys_out = moved_on(arguments.keys_out, first + own);
            const auto index_out = moved_on(arguments.index_out, first + own);
            const auto write_round = [&](bool is_whole) {
#pragma unroll
                for (u32 row = 0; row < network_words; ++row) {
                    const u32 result = results[padded(own) + row * padded(warp_lanes)];
                    if (is_whole || (row * warp_lanes < count - own && result != not_written)) {
                        store_converted(keys_out, row * warp_lanes, slots[result & 0xffff]);
                        store_converted(index_out, row * warp_lanes, static_cast<i32>(result) >> 16);
                    }
                }
            };
            if (has_all && count - own > (network_words - 1) * warp_lanes)
                write_round(true);
            else
                write_round(false);
        }
    }

    // Returns whether the lane's segment is listed. Only overlapping segments can overfill the lists. If the list of
    // segments is full, the warp takes the segment after all. If the list of tiles is full, the segment gets no maxima.
    static JITPRIM_DEVICE bool list_long(const TopKLaunch& launch, u64 segment, u64 length, bool is_long) {
        const u64 entry = is_long ? atomic_add(&launch.census->long_segments, u64{1}) : launch.most_long_segments;
        const bool is_listed = entry < launch.most_long_segments;
        const u64 tiles = is_listed && maxima_levels(length, launch.k) != 0 ? divide_up(length, maxima_tile_items) : 0;
        const u64 first_tile = tiles != 0 ? atomic_add(&launch.census->tiles, tiles) : 0;
        if (is_listed)
            launch.long_segments[entry] = {segment, tiles != 0 && first_tile + tiles <= launch.most_tiles ? first_tile
                                                                                                          : no_maxima};
#pragma unroll 1
        for (u32 lanes = ballot(tiles != 0); lanes != 0; lanes &= lanes - 1) {
            const u32 owner = count_trailing_zeros(lanes);
            const u64 first = shuffle(first_tile, owner);
            const u64 end = smaller(first + shuffle(tiles, owner), launch.most_tiles);
#pragma unroll 1
            for (u64 tile = first + lane_index(); tile < end; tile += warp_lanes)
                launch.tiles[tile] = {segment - lane_index() + owner, tile - first};
        }
        return is_listed;
    }
};

} // namespace jitprim

#endif
