// Decoupled look-back: in one pass, each tile learns the total of all tiles before it.
//
// The tiles are the leaves of a tree with 32 children per node. A tile publishes its own total, and the last tile under
// a node publishes that node's. What lies before a tile is then the left siblings of the nodes on its way to the root.
// So the bracketing follows from the tile's number and not from timing. A node of 32 tiles waits only for those tiles.
// Higher nodes also wait for their left siblings, but that chain has only one link in 1,024 tiles.
#ifndef JITPRIM_GRID_LOOK_BACK_CUH
#define JITPRIM_GRID_LOOK_BACK_CUH

#include "../core/types.cuh"
#include "../grid/look_back_layout.cuh"
#include "../grid/published.cuh"
#include "../warp/reduce.cuh"

namespace jitprim {

// One thread of a block calls this. Numbering tiles as their blocks start means that a tile waits only for blocks that
// are already running, in whatever order the GPU starts them.
JITPRIM_DEVICE u32 take_tile(const LookBackMemory& memory) {
    return memory.tiles == 1 ? 0 : static_cast<u32>(atomic_add(memory.words, u64{1}));
}

// The number of a node's family, among the families of all levels.
JITPRIM_DEVICE u32 family_of(u32 node, u32 level, u32 tiles) {
    u32 family = node / warp_lanes;
#pragma unroll 1
    for (u32 below = 0; below < level; ++below)
        family += (tiles >> below * LookBackMemory::level_bits) / warp_lanes + 1;
    return family;
}

// In shared memory, one per block. All threads call `announce` and `gather`, meet at a barrier, and may then call
// `total_before`, which thread 0 must. Only thread 0's `total` is read, and not in the last tile.
template <class T, u32 warps>
struct LookBack {
    static JITPRIM_DEVICE void announce(const LookBackMemory& memory, u32 tile, const T& total) {
        if (is_publisher(memory, tile))
            Published<T>::template publish<word_step>(node_at(memory, 0, tile), total);
    }

    // Each level is awaited by a warp of its own, since a trip to a busy L2 cache takes microseconds.
    template <class Op>
    JITPRIM_DEVICE void gather(const LookBackMemory& memory, u32 tile, const T& total, Op& op) {
#pragma unroll 1
        for (u32 level = warp_index(); level < LookBackMemory::max_levels; level += warps) {
            const u32 node = tile >> level * LookBackMemory::level_bits;
            const u32 siblings = node % warp_lanes;
            if (siblings == 0)
                continue;
            const T left = warp_reduce(await(node_at(memory, level, node - siblings), siblings), op, siblings);
            if (lane_index() == 0)
                siblings_total[level] = left;
            // The very next tile needs this node, so publish it before waiting for the higher levels.
            if (is_publisher(memory, tile) && level == 0 && siblings == warp_lanes - 1)
                Published<T>::template publish<word_step>(node_at(memory, 1, node / warp_lanes), op(left, total));
        }
    }

    // Gives T{} for tile 0.
    template <class Op>
    JITPRIM_DEVICE T total_before(const LookBackMemory& memory, u32 tile, const T& total, Op& op) const {
        T before{};
        bool has_before = false;
        bool publishes = is_publisher(memory, tile);
#pragma unroll 1
        for (u32 level = 0, node = tile; node != 0; ++level, node /= warp_lanes) {
            if (node % warp_lanes != 0) {
                before = has_before ? op(siblings_total[level], before) : siblings_total[level];
                has_before = true;
            }
            publishes &= node % warp_lanes == warp_lanes - 1;
            if (publishes && level != 0)
                Published<T>::template publish<word_step>(node_at(memory, level + 1, node / warp_lanes),
                                                          op(before, total));
        }
        return before;
    }

private:
    static constexpr u32 stride = node_stride(sizeof(T));
    static constexpr u32 word_step = word_stride(sizeof(T));

    T siblings_total[LookBackMemory::max_levels];

    static JITPRIM_DEVICE bool is_publisher(const LookBackMemory& memory, u32 tile) {
        return thread_index() == 0 && tile + 1 != memory.tiles;
    }

    static JITPRIM_DEVICE u64* node_at(const LookBackMemory& memory, u32 level, u32 node) {
        const u32 family = family_of(node, level, memory.tiles);
        return memory.words + LookBackMemory::counter_words + u64{family} * words_per_family(sizeof(T)) +
               node % warp_lanes * stride;
    }

    // Each of the first `count` lanes gets one node. Hundreds of tiles wait for the same few cache lines, and their
    // polls would hold up the items that pass through that part of the L2 cache. So only the last missing node is
    // polled.
    static JITPRIM_DEVICE T await(const u64* nodes, u32 count) {
        const u32 lane = lane_index();
        // Of a wide node, only the word that is written last is polled.
        using Polled = Choose<word_step == 1, T, u32>;
        constexpr u32 polled_word = word_step == 1 ? 0 : (Published<T>::words - 1) * word_step;
        Published<Polled> node{};
        bool is_missing = lane < count;
        u32 readers = all_lanes;
#pragma unroll 1
        for (;;) {
            if (is_missing && (readers >> lane & 1) != 0)
                is_missing = !node.try_read(nodes + lane * stride + polled_word);
            const u32 missing = ballot(is_missing);
            if (missing == 0)
                break;
            const u32 last = 1U << (warp_lanes - 1 - count_leading_zeros(missing));
            readers = (readers & last) != 0 ? last : missing;
            if (readers == last)
                pause();
        }
        if constexpr (word_step == 1) {
            return node.value();
        } else {
            Published<T> whole;
#pragma unroll 1
            while (ballot(!whole.template try_read<word_step>(nodes + smaller(lane, count - 1))) != 0) {
            }
            return whole.value();
        }
    }
};

} // namespace jitprim

#endif
