// Binary search by the threads of a block.
//
// Every search halves a range of the same length, without a branch, so a thread can interleave several. The items that
// the first steps may look at form a binary tree, which the block keeps in shared memory.
#ifndef JITPRIM_BLOCK_SEARCH_TREE_CUH
#define JITPRIM_BLOCK_SEARCH_TREE_CUH

#include "../core/source.cuh"

namespace jitprim {

template <class Items, class Less, bool is_upper>
struct SearchTree {
    using Key = typename Items::Value;

    const Items& items;
    Less& less;
    u64 count;
    u32 steps;
    Key* nodes; // The children of node n are 2n and 2n + 1.

    // A block barrier must follow.
    JITPRIM_DEVICE void fill(u32 threads) const {
#pragma unroll 1
        for (u32 node = 1 + thread_index(); node < 1U << steps; node += threads)
            nodes[node] = items.at(item_of(node));
    }

    // Which of the 2^`first_steps` parts of the items holds the value's lower or upper bound.
    JITPRIM_DEVICE u32 part_of(const Key& value, u32 first_steps) const {
        u32 node = 1;
#pragma unroll
        for (u32 step = 0; step < first_steps; ++step)
            node = 2 * node + lies_before(nodes[node], value);
        return node - (1U << first_steps);
    }

    template <class Index, u32 searches>
    JITPRIM_DEVICE void find(const Key (&values)[searches], Index (&bounds)[searches]) const {
        u32 path[searches];
#pragma unroll
        for (u32 one = 0; one < searches; ++one) {
            bounds[one] = 0;
            path[one] = 1;
        }
        auto length = static_cast<Index>(count);
#pragma unroll 1
        for (u32 step = 0; step < steps; ++step) {
#pragma unroll
            for (u32 one = 0; one < searches; ++one) {
                const bool goes_right = lies_before(nodes[path[one]], values[one]);
                path[one] = 2 * path[one] + goes_right;
                bounds[one] += goes_right ? length / 2 : 0;
            }
            length -= length / 2;
        }

        // The last step has a range of one item, and decides between that item and the next.
#pragma unroll 1
        for (Index half = 0; length != 0; length -= half) {
            half = larger<Index>(length / 2, 1);
            Key probes[searches];
#pragma unroll
            for (u32 one = 0; one < searches; ++one)
                probes[one] = items.at(bounds[one] + half - 1);
#pragma unroll
            for (u32 one = 0; one < searches; ++one)
                bounds[one] += lies_before(probes[one], values[one]) ? half : 0;
        }
    }

private:
    // The index of the item at `node`. The bits of `node` below its highest say which halves lead to it.
    JITPRIM_DEVICE u64 item_of(u32 node) const {
        u64 begin = 0;
        u64 length = count;
#pragma unroll 1
        for (u32 step = 31 - count_leading_zeros(node); step != 0; --step) {
            begin += (node >> (step - 1) & 1) * (length / 2);
            length -= length / 2;
        }
        return begin + length / 2 - 1;
    }

    JITPRIM_DEVICE bool lies_before(const Key& item, const Key& value) const {
        return is_upper ? !convert<bool>(less(value, item)) : convert<bool>(less(item, value));
    }
};

} // namespace jitprim

#endif
