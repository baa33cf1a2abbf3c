// Top-k of long segments. The best k items lie in the k groups with the best maxima, where the first group wins a tie.
// So the only pass over all items takes maxima, at a speed that does not depend on the items. One block for each
// segment then walks down the tree of maxima, and reads k groups of each level.
#ifndef JITPRIM_KERNELS_TOP_K_LONG_CUH
#define JITPRIM_KERNELS_TOP_K_LONG_CUH

#include "../block/best_words.cuh"
#include "../kernels/top_k.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct TopKMaxima : TopKKernel<Arguments, Policy, BlockShape<maxima_warps, Policy::maxima_blocks>> {
    using Base = TopKKernel<Arguments, Policy, BlockShape<maxima_warps, Policy::maxima_blocks>>;
    using Rank = typename Base::Rank;
    using Index = typename Base::Index;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const TopKLaunch& launch = arguments.launch;
        if constexpr (Policy::has_offsets != 0)
            wait_for_previous_kernel();
        admit_next_kernel();
        const u64 tiles = Policy::has_offsets != 0 ? smaller(launch.census->tiles, launch.most_tiles)
                                                   : Base::segment_count(arguments) * launch.tiles_per_segment;
#pragma unroll 1
        for (u64 number = block_index(); number < tiles; number += block_count()) {
            MaximaTile tile{};
            if constexpr (Policy::has_offsets != 0)
                tile = launch.tiles[number];
            else
                tile = {static_cast<u32>(number) / launch.tiles_per_segment,
                        static_cast<u32>(number) % launch.tiles_per_segment};
            const typename Base::Segment segment(arguments.keys, Base::range_of(arguments, tile.segment));
            if (tile.number * maxima_tile_items < segment.count * quad_items)
                write_maxima(arguments, segment, number, tile);
            else if (Policy::has_offsets == 0 && launch.segments == 1)
                return; // The only segment ends before this tile, so the later tiles are empty too.
        }
    }

private:
    static JITPRIM_DEVICE void write_maxima(const Arguments& arguments, const typename Base::Segment& segment,
                                            u64 number, const MaximaTile& tile) {
        constexpr u32 groups = group_items / maxima_warps;
        const u32 warp = warp_index();
        QuadRows<typename Base::Segment, groups> rows;
        const Index first_group = static_cast<Index>(tile.number) * group_items + warp * groups;
        rows.load(segment, first_group * warp_lanes + lane_index());
        Rank own = 0;
#pragma unroll
        for (u32 group = 0; group < groups; ++group) {
            const Rank best = largest_word(rows.template rank<typename Base::KeyRanking>(group));
            own = lane_index() == group ? best : own;
        }
        if (lane_index() < groups)
            static_cast<Rank*>(arguments.launch.maxima[0])[number * group_items + warp * groups + lane_index()] = own;
        if (maxima_levels(segment.length, arguments.launch.k) < 2)
            return;

        auto& warp_maxima = block_shared<Rank[maxima_warps]>();
        own = largest_word(own);
        sync_block();
        if (lane_index() == 0)
            warp_maxima[warp] = own;
        sync_block();
        if (warp != 0)
            return;
        own = largest_word(warp_maxima[lane_index() % maxima_warps]);
        if (lane_index() == 0)
            static_cast<Rank*>(arguments.launch.maxima[1])[(number - tile.number) * quad_items + tile.number] = own;
    }
};

template <class Arguments, class Policy>
class TopKOfLong : public TopKKernel<Arguments, Policy, BlockShape<Policy::select_warps, Policy::select_blocks>> {
public:
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const TopKLaunch& launch = arguments.launch;
        wait_for_previous_kernel();
        const u64 entries = Policy::has_offsets != 0 ? smaller(launch.census->long_segments, launch.most_long_segments)
                                                     : Base::segment_count(arguments);
#pragma unroll 1
        for (u64 number = block_index(); number < entries; number += block_count()) {
            LongSegment entry{number, launch.tiles_per_segment != 0 ? number * launch.tiles_per_segment : no_maxima};
            if constexpr (Policy::has_offsets != 0)
                entry = launch.long_segments[number];
            Word ceiling = ~Word{0};
#pragma unroll 1
            for (u64 done = 0; done < launch.k; done += most_block_k)
                ceiling = TopKOfLong(arguments, entry, done, ceiling).select();
        }
    }

private:
    using Base = TopKKernel<Arguments, Policy, BlockShape<Policy::select_warps, Policy::select_blocks>>;
    using Rank = typename Base::Rank;
    using Words = typename Base::Words;
    using Word = typename Base::Word;
    using Index = typename Base::Index;
    using List = BestWords<Word, Policy::select_warps>;
    static constexpr u32 warps = Policy::select_warps;
    static constexpr u32 threads = warps * warp_lanes;
    static constexpr u32 loads = Policy::round_loads;
    static constexpr u32 round_groups = warps * loads;
    static_assert(sizeof(typename List::Shared) <= top_of_block_table_bytes);

    // This finds the results from place `done` on, whose words do not pass `ceiling`.
    JITPRIM_DEVICE TopKOfLong(const Arguments& arguments, const LongSegment& entry, u64 done, Word ceiling)
        : arguments_(arguments), entry_(entry), segment_(arguments.keys, Base::range_of(arguments, entry.segment)),
          done_(done), ceiling_(ceiling), k_(static_cast<u32>(smaller<u64>(arguments.launch.k - done, most_block_k))),
          list_{*dynamic_shared<typename List::Shared>(),
                reinterpret_cast<Word*>(dynamic_shared<u8>() + top_of_block_table_bytes)},
          ceilings_(list_.words + arguments.launch.most_candidates),
          parents_(reinterpret_cast<u32*>(ceilings_ + k_ / round_groups + 1)) {}

    // Walks down the levels. Level 0 is the items in the segment's quads, and the segment's edge items join the list at
    // that level. Returns the next ceiling.
    JITPRIM_DEVICE Word select() const {
        const u32 levels = entry_.first_tile == no_maxima ? 0 : maxima_levels(segment_.length, k_);
        const Word edge = thread_index() < warp_lanes ? edge_candidate<typename Base::KeyRanking, Words>(segment_) : 0;
        Word threshold = 1;
#pragma unroll 1
        for (u32 level = levels; done_ < segment_.length; --level) {
            if (thread_index() == 0)
                list_.shared.count = 0;
            sync_block();
            if (level == 0 && edge != 0 && edge <= ceiling_)
                list_.words[atomic_add(&list_.shared.count, 1U)] = edge;
            select_in_level(level, level != levels, threshold);
            if (level == 0)
                break;
            threshold = take_best_as_parents(level == 1 ? segment_.head : 0);
        }
        Base::write_best(arguments_, entry_.segment, segment_, list_.words, done_, k_, thread_index(), threads);
        return list_.words[k_ - 1] - 1;
    }

    // Makes the k best groups in the list the parents, whose members the level below reads. That level's indices begin
    // at `first`. Returns a threshold for that level, which at least one member of each parent reaches.
    JITPRIM_DEVICE Word take_best_as_parents(u32 first) const {
#pragma unroll 1
        for (u32 place = thread_index(); place < k_; place += threads) {
            const Index group = Words::index_of(list_.words[place]);
            parents_[place] = static_cast<u32>(group);
            if (place % round_groups == 0)
                ceilings_[place / round_groups] = Words::moved_to(list_.words[place], first + group * group_items);
        }
        const Word last = list_.words[k_ - 1];
        return Words::moved_to(last, first + Words::index_of(last) * group_items + group_items - 1);
    }

    // Leaves the best of a level sorted in the list. It looks at all groups of the level, or only at the parents'.
    JITPRIM_DEVICE void select_in_level(u32 level, bool has_parents, Word threshold) const {
        const TopKLaunch& launch = arguments_.launch;
        Index length = segment_.count * quad_items;
#pragma unroll 1
        for (u32 below = 0; below < level; ++below)
            length = (length + group_items - 1) / group_items;
        const u32 groups = has_parents ? k_ : static_cast<u32>((length + group_items - 1) / group_items);
        u32 count = 0;
        bool is_done = false;
#pragma unroll 1
        for (u32 first = 0; !is_done;) {
            if (const u32 own = first + warp_index(); own < groups)
                read_round(level, length, has_parents, own, groups, threshold);
            sync_block();
            count = list_.shared.count;
            sync_block();
            first += round_groups;
            is_done = first >= groups;
            if (count <= (is_done ? launch.most_finalists : launch.most_candidates - round_groups * group_items))
                continue;
            threshold = list_.narrow(count, k_, launch.most_finalists);
            count = list_.shared.count;
            sync_block();
            // The parents come best first, so the block can stop once the next has no member that could win.
            is_done = is_done || (has_parents && ceilings_[first / round_groups] < threshold);
        }
        list_.sort(count);
    }

    // The warp reads a few groups, from number `own` on, and adds their members that reach the threshold to the list.
    JITPRIM_DEVICE void read_round(u32 level, Index length, bool has_parents, u32 own, u32 groups,
                                   Word threshold) const {
        Index positions[loads];
#pragma unroll
        for (u32 one = 0; one < loads; ++one) {
            const u32 slot = own + one * warps;
            positions[one] = length;
            if (slot < groups)
                positions[one] = Index{has_parents ? parents_[slot] : slot} * group_items + lane_index() * quad_items;
        }
        Vector<Rank, quad_items> ranks[loads];
        if (level == 0)
            rank_items(positions, length, ranks);
        else
            load_maxima(level, positions, length, ranks);
        const Rank least = Words::template rank_of<Rank>(threshold);
#pragma unroll
        for (u32 one = 0; one < loads; ++one) {
            if (own + one * warps >= groups)
                break;
#pragma unroll
            for (u32 item = 0; item < quad_items; ++item) {
                if (ranks[one].items[item] < least)
                    continue;
                const Index position = positions[one] + item;
                const Word word = Words::make(ranks[one].items[item], position + (level == 0 ? segment_.head : 0));
                if (position < length && word >= threshold && word <= ceiling_)
                    list_.words[atomic_add(&list_.shared.count, 1U)] = word;
            }
        }
    }

    JITPRIM_DEVICE void rank_items(const Index (&positions)[loads], Index length,
                                   Vector<Rank, quad_items> (&ranks)[loads]) const {
        typename Base::Segment::Quad loaded[loads];
#pragma unroll
        for (u32 one = 0; one < loads; ++one)
            loaded[one] = segment_.load(positions[one] < length ? positions[one] / quad_items : 0);
#pragma unroll
        for (u32 one = 0; one < loads; ++one) {
#pragma unroll
            for (u32 item = 0; item < quad_items; ++item)
                ranks[one].items[item] = Base::KeyRanking::of(loaded[one].items[item]);
        }
    }

    JITPRIM_DEVICE void load_maxima(u32 level, const Index (&positions)[loads], Index length,
                                    Vector<Rank, quad_items> (&ranks)[loads]) const {
        const Rank* const maxima = static_cast<const Rank*>(arguments_.launch.maxima[level - 1]) +
                                   entry_.first_tile * (level == 1 ? group_items : quad_items);
#pragma unroll
        for (u32 one = 0; one < loads; ++one)
            ranks[one] = load_aligned<quad_items>(maxima + (positions[one] < length ? positions[one] : 0));
    }

    const Arguments& arguments_;
    LongSegment entry_;
    typename Base::Segment segment_;
    u64 done_;
    Word ceiling_;
    u32 k_;
    List list_;
    Word* ceilings_; // for each round, the best word that a member of its parents can have
    u32* parents_;
};

} // namespace jitprim

#endif
