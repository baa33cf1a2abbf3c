// Unary and binary transform. The unary kernel only copies, since its operator is the outermost transform of its input
// iterator.
#ifndef JITPRIM_KERNELS_TRANSFORM_CUH
#define JITPRIM_KERNELS_TRANSFORM_CUH

#include "../block/tile_reader.cuh"
#include "../core/kernel.cuh"
#include "../kernels/transform_launch.cuh"

namespace jitprim {

template <class Arguments, class Policy>
struct Transform : Kernel<Policy, Arguments> {
    using Left = decltype(Arguments::left);
    using Right = decltype(Arguments::right);
    using Output = decltype(Arguments::results);
    using Result = typename Output::Value;
    static constexpr u32 width = Policy::vector_items;
    static constexpr u32 threads = Policy::warps_per_block * warp_lanes;
    static constexpr u32 tile_items = Policy::vectors_per_lane * width * threads;
    static constexpr u32 turns = decltype(Arguments::count)::is_on_device ? counted_transform_tiles : 1;
    static constexpr bool is_binary = Policy::is_binary != 0;

    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const TransformLaunch& launch = arguments.launch;
        const u64 items = arguments.count.of(launch.items);
#pragma unroll 1
        for (u32 turn = 0; turn < turns; ++turn) {
            const u64 tile = u64{block_index()} * turns + turn;
            const u64 begin = larger<u64>(tile * tile_items, launch.shift) - launch.shift;
            const u64 end = (tile + 1) * tile_items - launch.shift;
            constexpr u32 margin = width > 1 ? vector_bytes : 0;
            if (turns > 1 && begin >= items)
                return;
            if (begin >= margin && end + margin <= items) {
                transform_inner_tile(arguments, begin, turn);
                continue;
            }
#pragma unroll 1
            for (u64 item = begin + thread_index(); item < smaller(end, items); item += threads) {
                arguments.results.store(
                    item, apply(arguments, arguments.left.items().load(item), arguments.right.items().load(item)));
            }
        }
    }

    static JITPRIM_DEVICE Result apply(const Arguments& arguments, const typename Left::Item& left,
                                       const typename Right::Item& right) {
        if constexpr (is_binary)
            return convert<Result>(arguments.op.instance()(arguments.left.map(left), arguments.right.map(right)));
        else
            return convert<Result>(arguments.left.map(left));
    }

private:
    static JITPRIM_DEVICE void transform_inner_tile(const Arguments& arguments, u64 first, u32 turn) {
        using LeftReader = TileReader<Left, Policy>;
        using RightReader = TileReader<Right, Policy>;
        struct Stages {
            typename LeftReader::Stage left;
            Choose<is_binary, typename RightReader::Stage, u8> right;
        };
        auto& stages = block_shared<Stages[turns]>()[turn];
        LeftReader left;
        RightReader right{};
        left.start(stages.left, arguments.left, first);
        if constexpr (is_binary) {
            right.start(stages.right, arguments.right, first);
            right.finish(stages.right, arguments.right, first);
        }
        left.finish(stages.left, arguments.left, first);

#pragma unroll
        for (u32 row = 0; row < Policy::vectors_per_lane; ++row) {
            Vector<Result, width> results;
#pragma unroll
            for (u32 item = 0; item < width; ++item)
                results.items[item] = apply(arguments, left.rows[row].items[item], right.rows[row].items[item]);
            store(arguments.results, first + (row * threads + thread_index()) * width, results);
        }
    }

    static JITPRIM_DEVICE void store(const Output& output, u64 first, const Vector<Result, width>& results) {
        if constexpr (width == 1)
            output.store(first, results.items[0]);
        else
            store_items(output.data + first, results);
    }
};

} // namespace jitprim

#endif
