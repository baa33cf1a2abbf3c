// Lower and upper bounds of many values.
//
// Every search halves a range of the same length, without a branch, so a thread can interleave several. The items that
// the first steps may look at form a binary tree, which each block keeps in shared memory.
#ifndef JITPRIM_KERNELS_SEARCH_CUH
#define JITPRIM_KERNELS_SEARCH_CUH

#include "../core/kernel.cuh"
#include "../core/source.cuh"
#include "../kernels/search_launch.cuh"

namespace jitprim {

template <class Items, class Values, class Output, class Less>
struct SearchArguments {
    Items items;
    Values values;
    Output results;
    Less less;
    SearchLaunch launch;
};

template <class Items, class Values, class Output, class Less, class Policy>
struct Search : Kernel<Policy, SearchArguments<Items, Values, Output, Less>> {
    using Arguments = SearchArguments<Items, Values, Output, Less>;
    using Key = typename Items::Value;
    static constexpr u32 threads = Policy::warps_per_block * warp_lanes;
    static constexpr u32 searches = Policy::items_per_lane;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const SearchLaunch& launch = arguments.launch;
        auto less = arguments.less.instance();
        // The children of node n are 2n and 2n + 1.
        auto& tree = block_shared<Key[1U << Policy::most_shared_steps]>();
#pragma unroll 1
        for (u32 node = 1 + thread_index(); node < 1U << launch.shared_steps; node += threads)
            tree[node] = arguments.items.at(item_of(node, launch.items));
        sync_block();

#pragma unroll 1
        for (u64 first = u64{block_index()} * searches * threads + thread_index(); first < launch.values;
             first += u64{block_count()} * searches * threads) {
            if (launch.items >> 32 == 0)
                search<u32>(arguments, tree, first, less);
            else
                search<u64>(arguments, tree, first, less);
        }
    }

private:
    // The bits of `node` below its highest say which halves led to it.
    static JITPRIM_DEVICE u64 item_of(u32 node, u64 length) {
        u64 begin = 0;
#pragma unroll 1
        for (u32 step = 31 - count_leading_zeros(node); step != 0; --step) {
            begin += (node >> (step - 1) & 1) * (length / 2);
            length -= length / 2;
        }
        return begin + length / 2 - 1;
    }

    template <class Instance>
    static JITPRIM_DEVICE bool lies_before(const Key& item, const Key& value, Instance& less) {
        return Policy::is_upper ? !convert<bool>(less(value, item)) : convert<bool>(less(item, value));
    }

    template <class Index, class Instance>
    static JITPRIM_DEVICE void search(const Arguments& arguments, const Key* tree, u64 first, Instance& less) {
        const SearchLaunch& launch = arguments.launch;
        Key values[searches];
        Index begins[searches];
        u32 nodes[searches];
#pragma unroll
        for (u32 one = 0; one < searches; ++one) {
            values[one] = arguments.values.at(smaller(first + one * threads, launch.values - 1));
            begins[one] = 0;
            nodes[one] = 1;
        }

        auto length = static_cast<Index>(launch.items);
#pragma unroll 1
        for (u32 step = 0; step < launch.shared_steps; ++step) {
#pragma unroll
            for (u32 one = 0; one < searches; ++one) {
                const bool goes_right = lies_before(tree[nodes[one]], values[one], less);
                nodes[one] = 2 * nodes[one] + goes_right;
                begins[one] += goes_right ? length / 2 : 0;
            }
            length -= length / 2;
        }

        // The last step, on one item, decides between that item and the next.
#pragma unroll 1
        for (Index half = 0; length != 0; length -= half) {
            half = larger<Index>(length / 2, 1);
            Key items[searches];
#pragma unroll
            for (u32 one = 0; one < searches; ++one)
                items[one] = arguments.items.at(begins[one] + half - 1);
#pragma unroll
            for (u32 one = 0; one < searches; ++one)
                begins[one] += lies_before(items[one], values[one], less) ? half : 0;
        }
#pragma unroll
        for (u32 one = 0; one < searches; ++one) {
            if (first + one * threads < launch.values)
                store_converted(arguments.results, first + one * threads, begins[one]);
        }
    }
};

} // namespace jitprim

#endif
