// Sorts the segments of a few thousand keys in one launch, however long they are. A key's place is the number of keys
// of its segment that go before it.
#ifndef JITPRIM_KERNELS_SEGMENTED_FEW_KEYS_CUH
#define JITPRIM_KERNELS_SEGMENTED_FEW_KEYS_CUH

#include "../kernels/few_keys_launch.cuh"
#include "../kernels/segmented_sort.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct SortFewSegmentedKeys : Kernel<BlockShape<few_keys_warps, 1>, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        Range* const ranges = dynamic_shared<Range>();
        Key* const keys = reinterpret_cast<Key*>(ranges + few_keys_per_block);
        const u32 first = block_index() * few_keys_per_block;
        if (thread_index() < few_keys_per_block)
            ranges[thread_index()] = {~0U, 0};
        sync_block();

        // Each block looks through all segments for those of its own keys. If a caller's segments overlap, a key gets a
        // range that covers all of its segments, whichever thread comes first.
        const u64 segments = arguments.segment_count.of(arguments.launch.segments);
#pragma unroll 2
        for (u32 segment = thread_index(); segment < segments; segment += threads) {
            const SortTile whole = segment_to_sort(arguments, segment);
            const Range range{static_cast<u32>(whole.segment_begin),
                              static_cast<u32>(whole.segment_begin + whole.segment_length)};
#pragma unroll 1
            for (u32 index = larger(range.begin, first); index < smaller(range.end, first + few_keys_per_block);
                 ++index) {
                atomic_min(&ranges[index - first].begin, range.begin);
                atomic_max(&ranges[index - first].end, range.end);
            }
        }
        sync_block();

        // Only the segments of the first key and of the last can reach past the block's own keys.
        const u32 end = larger(ranges[few_keys_per_block - 1].end, first + few_keys_per_block);
#pragma unroll 4
        for (u32 index = (ranges[0].end != 0 ? ranges[0].begin : first) + thread_index(); index < end;
             index += threads) {
            if (index - first >= few_keys_per_block || ranges[index - first].end != 0)
                keys[index] = convert<Key>(arguments.keys.at(index));
        }
        sync_block();

#pragma unroll 1
        for (u32 key = warp_index(); key < few_keys_per_block; key += few_keys_warps) {
            if (ranges[key].end != 0)
                move(arguments, keys, first + key, ranges[key]);
        }
    }

private:
    using Key = typename Arguments::Key;
    static constexpr u32 threads = few_keys_warps * warp_lanes;

    // The segment of a key. Its end is 0 for a key that lies in none.
    struct Range {
        u32 begin;
        u32 end;
    };
    static_assert(few_keys_per_block * sizeof(Range) <= few_keys_table_bytes);

    // An equal key counts as going before only if it comes earlier, which keeps the sort stable.
    static JITPRIM_DEVICE void move(const Arguments& arguments, const Key* keys, u32 index, Range range) {
        auto less = arguments.less.instance();
        const Key own = keys[index];
        u32 before = 0;
#pragma unroll 4
        for (u32 earlier = range.begin + lane_index(); earlier < index; earlier += warp_lanes)
            before += !less(own, keys[earlier]);
#pragma unroll 4
        for (u32 later = index + 1 + lane_index(); later < range.end; later += warp_lanes)
            before += less(keys[later], own);
        const u32 place = range.begin + sum_in_warp(before);
        if (lane_index() != 0)
            return;
        store_converted(arguments.keys_out, place, own);
        if (Policy::may_have_values && arguments.launch.moves_values != 0)
            store_converted(arguments.values_out, place,
                            arguments.values.at(Policy::restarts_values != 0 ? index - range.begin : index));
    }
};

} // namespace jitprim

#endif
