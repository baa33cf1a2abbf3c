// Finds the best k items of one segment with a warp.
//
// The warp reads a chunk of the segment and keeps one rank for each quad. From those it gets a threshold that k items
// reach. It reads only the quads that reach the threshold again, and merges their items into a sorted list.
#ifndef JITPRIM_WARP_TOP_OF_WARP_CUH
#define JITPRIM_WARP_TOP_OF_WARP_CUH

#include "../core/quads.cuh"
#include "../core/ranks.cuh"
#include "../kernels/top_k_launch.cuh"
#include "../warp/scan.cuh"
#include "../warp/word_sort.cuh"

namespace jitprim {

// The candidate of one of a segment's edge items for each of the first lanes, and 0 for the others.
template <class Ranking, class Words, class Segment>
JITPRIM_DEVICE typename Words::Word edge_candidate(const Segment& segment) {
    const auto index = segment.index_of_edge(lane_index());
    return index < segment.length ? Words::make(Ranking::of(segment.at(index)), index) : 0;
}

template <class Segment, class Ranking, class Words>
class TopOfWarp {
    using Rank = typename Ranking::Rank;
    using Word = typename Words::Word;
    using Index = typename Words::Index;

public:
    // `shared` has top_of_warp_bytes().
    JITPRIM_DEVICE TopOfWarp(const Segment& segment, u32 k, void* shared)
        : segment_(segment), k_(k), list_rows_((k + warp_lanes - 1) / warp_lanes), best_(static_cast<Word*>(shared)),
          queue_(best_ + list_rows_ * warp_lanes), ranks_(reinterpret_cast<Rank*>(queue_ + warp_queue_words)) {}

    // Returns the best words, in order, with zeros for any that are missing.
    JITPRIM_DEVICE const Word* find() {
#pragma unroll 1
        for (u32 row = 0; row < list_rows_; ++row)
            best_[row * warp_lanes + lane_index()] = 0;
        const Word edge = edge_candidate<Ranking, Words>(segment_);
        queued_ = static_cast<u32>(segment_.length - segment_.count * quad_items);
        Index chunk = 0;
#pragma unroll 1
        do {
            const auto quads = static_cast<u32>(smaller<Index>(segment_.count - chunk, chunk_quads));
            const u32 fours = (quads + 4 * warp_lanes - 1) / (4 * warp_lanes);
            rank_quads(chunk, fours);
            if (chunk == 0)
                queue_[lane_index()] = edge;
            // A quad that only ties with an earlier threshold cannot win.
            Rank least = Words::template rank_of<Rank>(threshold_);
            least += Words::index_of(threshold_) <= segment_.index_of(chunk) && least != ~Rank{0};
            if (quads > k_) {
                const Rank cut = find_cut(fours);
                least = larger(least, cut);
                threshold_ = larger(threshold_, Words::make(cut, segment_.index_of(chunk + quads)));
            }
            offer_quads(chunk, list_quads(quads, fours, least), chunk + quads == segment_.count);
            chunk += quads;
        } while (chunk < segment_.count);
        return best_;
    }

private:
    static constexpr u32 chunk_quads = warp_chunk_items / quad_items;
    using Four = Vector<Rank, 4>;

    // In each step the warp reads 32 quads. A lane keeps its ranks of four steps side by side.
    JITPRIM_DEVICE Rank* four_at(u32 four) const {
        return ranks_ + (four * warp_lanes + lane_index()) * 4;
    }

    // Each turn of the loop ranks what the turn before it loaded. If one turn did both, the assembler would wait for
    // each load before it began the next.
    JITPRIM_DEVICE void rank_quads(Index chunk, u32 fours) const {
        constexpr u32 at_once = sizeof(Rank) == 4 ? 2 : 1;
        QuadRows<Segment, 4 * at_once> rows;
#pragma unroll 1
        for (u32 four = 0;; four += at_once) {
            if (four != 0) {
#pragma unroll
                for (u32 one = 0; one < at_once; ++one) {
                    const auto rank = [&](u32 step) { return rows.template rank<Ranking>(4 * one + step); };
                    store_aligned(four_at(four - at_once + one), Four{rank(0), rank(1), rank(2), rank(3)});
                }
            }
            if (four >= fours)
                return;
            rows.load(segment_, chunk + four * 4 * warp_lanes + lane_index());
        }
    }

    // Returns a rank that at least k quads of the chunk reach, or 0. The steps are dealt out to as many parts as the
    // list has rows. In each part, every lane offers the best rank of its even steps and that of its odd steps. The
    // part's `share` best of those 64 ranks then count towards k.
    JITPRIM_DEVICE Rank find_cut(u32 fours) const {
        const u32 share = list_rows_ == 1 ? k_ : (k_ + list_rows_ - 1) / list_rows_;
        Rank cut = ~Rank{0};
#pragma unroll 1
        for (u32 part = 0; part < list_rows_; ++part) {
            Rank even = 0;
            Rank odd = 0;
#pragma unroll 1
            for (u32 four = part; four < fours; four += list_rows_) {
                const Four ranks = load_aligned<4>(four_at(four));
                even = larger(even, larger(ranks.items[0], ranks.items[2]));
                odd = larger(odd, larger(ranks.items[1], ranks.items[3]));
            }
            const Rank best = sort_bitonic(larger(sort_words(even, true), sort_words(odd, false)), true);
            cut = smaller(cut, shuffle(best, share - 1));
        }
        return cut;
    }

    // A bit for each of the lane's steps whose rank is at least `least`.
    JITPRIM_DEVICE u32 steps_reaching(u32 fours, Rank least) const {
        u32 steps = 0;
#pragma unroll 1
        for (u32 four = 0; four < fours; ++four) {
            const Four ranks = load_aligned<4>(four_at(four));
#pragma unroll
            for (u32 one = 0; one < 4; ++one)
                steps |= ranks.items[one] >= least ? (1U << one) << 4 * four : 0;
        }
        return steps;
    }

    // Of the quads whose rank equals `least`, only the first k can hold any of the best items.
    JITPRIM_DEVICE u32 without_late_ties(u32 steps, u32 fours, Rank least) const {
        u32 ties = least == ~Rank{0} ? steps : steps & ~steps_reaching(fours, least + 1);
#pragma unroll 1
        for (u32 step = 1, kept = 0; step != 0 && kept < k_; step *= 2) {
            kept += count_ones(ballot((ties & step) != 0));
            ties &= ~step;
        }
        return steps & ~ties;
    }

    // Replaces the ranks by the numbers in the chunk of the quads that reach `least`. Returns how many there are.
    JITPRIM_DEVICE u32 list_quads(u32 quads, u32 fours, Rank least) const {
        u32 steps = steps_reaching(fours, least);
        steps &= static_cast<u32>((u64{1} << (quads + warp_lanes - 1 - lane_index()) / warp_lanes) - 1);
        if (sum_in_warp(count_ones(steps)) > 2 * (k_ + warp_lanes))
            steps = without_late_ties(steps, fours, least);
        auto add = [](u32 left, u32 right) { return left + right; };
        const u32 end = warp_scan<5>(count_ones(steps), add, lane_index());
        sync_warp();
#pragma unroll 1
        for (Rank* entry = ranks_ + end - count_ones(steps); steps != 0; steps &= steps - 1)
            *entry++ = count_trailing_zeros(steps) * warp_lanes + lane_index();
        sync_warp();
        return shuffle(end, warp_lanes - 1);
    }

    // Items wait in the queue until there is one for each lane, or no more will come.
    JITPRIM_DEVICE void offer_quads(Index chunk, u32 listed, bool is_last_chunk) {
        u32 first = 0;
#pragma unroll 1
        do {
            const bool exists = first + lane_index() < listed;
            const Index quad = exists ? chunk + static_cast<u32>(ranks_[first + lane_index()]) : 0;
            const auto items = exists ? segment_.load(quad) : typename Segment::Quad{};
#pragma unroll
            for (u32 item = 0; item < quad_items; ++item) {
                const Word word = Words::make(Ranking::of(items.items[item]), segment_.index_of(quad) + item);
                const bool reaches = exists & (word >= threshold_);
                const u32 votes = ballot(reaches);
                if (reaches)
                    queue_[queued_ + count_ones(votes & ~(all_lanes << lane_index()))] = word;
                queued_ += count_ones(votes);
            }
            first += warp_lanes;
            sync_warp();
#pragma unroll 1
            while (queued_ >= (is_last_chunk && first >= listed ? 1 : warp_lanes)) {
                merge_into_list(lane_index() < queued_ ? queue_[queued_ - 1 - lane_index()] : 0);
                queued_ -= smaller(queued_, warp_lanes);
            }
            sync_warp();
        } while (first < listed);
    }

    // Merges one fresh word from each lane into the sorted list. Each row of the list keeps the best 32 among its own
    // words and the fresh ones. The other 32 become the fresh words for the next row.
    JITPRIM_DEVICE void merge_into_list(Word fresh) {
        fresh = sort_words(fresh, false);
#pragma unroll 1
        for (u32 row = 0;; ++row) {
            Word& own = best_[row * warp_lanes + lane_index()];
            const Word held = own;
            const Word kept = sort_bitonic(larger(held, fresh), true);
            own = kept;
            if (row + 1 == list_rows_) {
                threshold_ = larger(threshold_, shuffle(kept, (k_ - 1) % warp_lanes));
                return;
            }
            fresh = sort_bitonic(smaller(held, fresh), false);
        }
    }

    const Segment& segment_;
    u32 k_;
    u32 list_rows_;
    Word* best_;
    Word* queue_;
    Rank* ranks_;
    Word threshold_ = 1;
    u32 queued_ = 0;
};

} // namespace jitprim

#endif
