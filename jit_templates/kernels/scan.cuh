// Scan in one pass. A block's tile waits for the look-back in shared memory, which holds more items than registers do,
// so that a multiprocessor has other tiles loading meanwhile.
#ifndef JITPRIM_KERNELS_SCAN_CUH
#define JITPRIM_KERNELS_SCAN_CUH

#include "../core/kernel.cuh"
#include "../core/start.cuh"
#include "../grid/look_back.cuh"
#include "../kernels/scan_launch.cuh"
#include "../warp/run_scan.cuh"
#include "../warp/tile_transfer.cuh"

namespace jitprim {

template <class Input, class Output, class Start, class Op>
struct ScanArguments {
    Input source;
    Output results;
    Start start;
    Op op;
    ScanLaunch launch;
};

template <class Input, class Output, class Start, class Op, class Policy>
struct Scan : Kernel<Policy, ScanArguments<Input, Output, Start, Op>> {
    using Value = typename Input::Value;
    static constexpr u32 warps = Policy::warps_per_block;
    static constexpr u32 run_items = Policy::items_per_lane;
    static constexpr u32 warp_items = run_items * warp_lanes;
    using Transfer = TileTransfer<Value, run_items>;

    struct Shared {
        RunScan<Value, run_items> parts[warps];
        Value totals[warps];
        Value prefixes[warps];
        u32 tile;
    };

    static JITPRIM_DEVICE void run(const ScanArguments<Input, Output, Start, Op>& arguments) {
        const ScanLaunch& launch = arguments.launch;
        auto& shared = block_shared<Shared>();
        auto op = arguments.op.instance();
        if (thread_index() == 0)
            shared.tile = take_tile(launch.look_back);
        sync_block();

        const u32 tile = shuffle(shared.tile, 0);
        const u32 warp = warp_index();
        const u32 lane = lane_index();
        const u64 tile_begin = u64{tile} * warps * warp_items;
        const auto tile_count = static_cast<u32>(smaller<u64>(launch.items - tile_begin, warps * warp_items));
        const u64 first = tile_begin + warp * warp_items;
        const u32 count = smaller(tile_count - smaller(tile_count, warp * warp_items), warp_items);
        auto& part = shared.parts[warp];
        if (count != 0)
            Transfer::load(part, arguments.source, first, count);
        sync_warp();

        const bool has_first_item = first == 0 && lane == 0;
        if (Start::is_operand && has_first_item)
            part[0] = op(arguments.start.at(0), part[0]);
        const u32 heads = run_positions_from<run_items>(count) | has_first_item;
        const Value folded = part.fold(heads, op);
        if (lane == warp_lanes - 1)
            shared.totals[warp] = folded;
        sync_block();
        if (warp == 0)
            find_prefixes(shared, launch.look_back, tile, tile_count / warp_items, op);
        sync_block();

        Value before = shuffle_up(folded, 1);
        if (first != 0 && lane * run_items < count)
            before = lane == 0 ? shared.prefixes[warp] : op(shared.prefixes[warp], before);
        if (Policy::is_exclusive && has_first_item)
            before = arguments.start.at(0);
        part.template finish<Policy::is_exclusive != 0>(before, heads, op);
        sync_warp();
        Transfer::store(part, arguments.results, first, count);
    }

private:
    // Gives each warp the total of all items before its own. Only the first `full_warps` have a total.
    template <class Instance>
    static JITPRIM_DEVICE void find_prefixes(Shared& shared, const LookBackMemory& memory, u32 tile, u32 full_warps,
                                             Instance& op) {
        const u32 lane = lane_index();
        const Value through = warp_scan<1>(shared.totals[lane % warps], op, lane < full_warps ? lane : 0);
        const Value in_tile = shuffle_up(through, 1);
        const Value earlier = shuffle(LookBack<Value>::exchange(memory, tile, shuffle(through, warps - 1), op), 0);
        if (lane == 0)
            shared.prefixes[0] = earlier;
        else if (lane < warps && lane <= full_warps)
            shared.prefixes[lane] = tile == 0 ? in_tile : op(earlier, in_tile);
    }
};

} // namespace jitprim

#endif
