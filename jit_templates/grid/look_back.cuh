// Decoupled look-back: in one pass, each tile learns the total of all tiles before it.
//
// The tiles are the leaves of a tree with 32 children a node. A tile publishes its own total, and the last tile under a
// node publishes that node's. What lies before a tile is then the left siblings of the nodes on its way to the root.
// So the bracketing follows from the tile's number and not from timing, and no chain of waits is longer than the tree
// is high.
#ifndef JITPRIM_GRID_LOOK_BACK_CUH
#define JITPRIM_GRID_LOOK_BACK_CUH

#include "../core/types.cuh"
#include "../grid/look_back_layout.cuh"
#include "../warp/reduce.cuh"

namespace jitprim {

// One thread of a block calls this. Numbering tiles as their blocks start means that a tile waits only for blocks that
// are already running, in whatever order the GPU starts them.
JITPRIM_DEVICE u32 take_tile(const LookBackMemory& memory) {
    return memory.tiles == 1 ? 0 : static_cast<u32>(atomic_add(memory.words, 1));
}

template <class T>
struct LookBack {
    // One whole warp calls this. Lane 0 gives the tile's total, which the last tile need not have, and gets that of all
    // earlier tiles, which means nothing for tile 0.
    template <class Op>
    static JITPRIM_DEVICE T exchange(const LookBackMemory& memory, u32 tile, const T& total, Op& op) {
        const bool leads = lane_index() == 0;
        u64* level = memory.words + LookBackMemory::counter_words;
        u32 width = memory.tiles;
        bool ends_node = tile + 1 != memory.tiles;
        if (ends_node && leads)
            publish(level + u64{tile} * words, total);

        T before{};
        bool has_before = false;
#pragma unroll 1
        for (u32 node = tile; node != 0; node /= warp_lanes) {
            const u32 siblings = node % warp_lanes;
            if (siblings != 0) {
                const T left = warp_reduce(await(level + u64{node - siblings} * words, siblings), op, siblings);
                if (leads)
                    before = has_before ? op(left, before) : left;
                has_before = true;
            }
            level += u64{width} * words;
            width /= warp_lanes;
            ends_node &= siblings == warp_lanes - 1;
            if (ends_node && leads)
                publish(level + u64{node / warp_lanes} * words, op(before, total));
        }
        return before;
    }

private:
    static constexpr u32 words = words_per_node(sizeof(T));
    static constexpr u64 flag = u64{1} << 32;

    static JITPRIM_DEVICE void publish(u64* node, const T& value) {
        u32 pieces[words];
        pieces[words - 1] = 0;
        copy_bytes(pieces, value);
#pragma unroll(unroll_for <T, words>)
        for (u32 word = 0; word < words; ++word)
            store_relaxed(node + word, flag | pieces[word]);
    }

    // Each of the first `count` lanes gets one node.
    static JITPRIM_DEVICE T await(const u64* nodes, u32 count) {
        const u64* const node = nodes + smaller(lane_index(), count - 1) * words;
        u32 pieces[words];
#pragma unroll 1
        for (;; pause()) {
            u64 flags = flag;
#pragma unroll(unroll_for <T, words>)
            for (u32 word = 0; word < words; ++word) {
                const u64 flagged = load_relaxed(node + word);
                flags &= flagged;
                pieces[word] = static_cast<u32>(flagged);
            }
            if (ballot(flags == 0) == 0)
                return from_bytes<T>(pieces);
        }
    }
};

} // namespace jitprim

#endif
