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
        Value start;
        LookBack<Value, warps> look_back;
        u32 tile;
    };

    static JITPRIM_DEVICE void run(const ScanArguments<Input, Output, Start, Op>& arguments) {
        const ScanLaunch& launch = arguments.launch;
        auto& shared = block_shared<Shared>();
        auto op = arguments.op.instance();
        prefetch(arguments.source, launch);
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
        if (has_first_item) {
            // Read once, before any tile can write: an init on the device may lie among the results.
            shared.start = arguments.start.at(0);
            if constexpr (Start::is_operand)
                part[0] = op(shared.start, part[0]);
        }
        const u32 heads = run_positions_from<run_items>(count) | has_first_item;
        const Value folded = part.fold(heads, op);
        if (lane == warp_lanes - 1)
            shared.totals[warp] = folded;
        sync_block();
        Value tile_total{};
        if (warp == 0)
            tile_total = scan_totals(shared, tile_count / warp_items, op);
        shared.look_back.gather(launch.look_back, tile, tile_total, op);
        sync_block();

        Value prefix = shared.look_back.total_before(launch.look_back, tile, tile_total, op);
        if (warp != 0 && count != 0)
            prefix = tile == 0 ? shared.prefixes[warp - 1] : op(prefix, shared.prefixes[warp - 1]);
        Value before = shuffle_up(folded, 1);
        if (first != 0 && lane * run_items < count)
            before = lane == 0 ? prefix : op(prefix, before);
        if (Policy::is_exclusive && has_first_item)
            before = shared.start;
        part.template finish<Policy::is_exclusive != 0>(before, heads, op);
        sync_warp();
        Transfer::store(part, arguments.results, first, count);
    }

private:
    // Tiles finish in order, so one slow load holds up all later tiles. Loads that find their items in the L2 cache
    // are both quick and even. Blocks start roughly in order, which is enough for a hint.
    static JITPRIM_DEVICE void prefetch(const Input& source, const ScanLaunch& launch) {
        if constexpr (Input::is_pointer) {
            constexpr u32 line_items = larger<u32>(cache_line_bytes / sizeof(typename Input::Item), 1);
            const u64 first = u64{block_index()} * warps * warp_items + launch.prefetch_items;
#pragma unroll 1
            for (u32 item = thread_index() * line_items; item < warps * warp_items;
                 item += warps * warp_lanes * line_items) {
                if (first + item < launch.items)
                    prefetch_line(source.items().address_of(first + item));
            }
        }
    }

    // Fills the inclusive prefixes of the warps' totals, and returns the last. Only the first `full_warps` have a
    // total.
    template <class Instance>
    static JITPRIM_DEVICE Value scan_totals(Shared& shared, u32 full_warps, Instance& op) {
        const u32 lane = lane_index();
        const Value through =
            warp_scan<unroll_for<Value, 5>>(shared.totals[lane % warps], op, lane < full_warps ? lane : 0);
        if (lane < warps)
            shared.prefixes[lane] = through;
        return shuffle(through, warps - 1);
    }
};

} // namespace jitprim

#endif
