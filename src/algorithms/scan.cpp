#include "algorithms/scan.hpp"

#include "algorithms/tuning.hpp"
#include "kernels/scan_launch.cuh"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <cccl/c/serialization.h>

#include <array>

namespace jitprim {
namespace {

struct Tuning {
    u64 up_to_bytes;
    u32 items_per_lane;
    u32 warps_per_block;
    u32 blocks_per_sm; // that must fit, which caps the registers
};

// Measured on sm_90. The bits of CCCL_GPU_TO_GPU follow from the tile, so all architectures must share its shape.
constexpr std::array tunings{
    Tuning{4, 32, 8, 6},  //
    Tuning{8, 16, 8, 6},  //
    Tuning{16, 8, 8, 4},  //
    Tuning{32, 4, 8, 3},  //
    Tuning{64, 2, 8, 2},  //
    Tuning{256, 1, 4, 1}, //
    Tuning{limits::value_bytes, 1, 1, 1},
};

Recipe design_scan(const Request& request) {
    SourceWriter source;
    OperandWriter operands(source, request);
    Settings policy;
    source.include("kernels/scan.cuh");
    spell_scanning(source, operands, request, policy);
    source.alias("Tiles", "Scan<Input, Output, Start, Op, Policy>");
    source.kernel("jitprim_scan_tiles", "Tiles");

    require_tile_kept_for_determinism(request);
    const Type& accumulator = operands.accumulator();
    const Tuning& tuning = row_for(tunings, accumulator.size);
    const u32 items_per_lane = choose_items_per_thread(request, tuning.items_per_lane, 32);
    choose_block(policy, request, tuning.warps_per_block, tuning.blocks_per_sm);
    policy.add("items_per_lane", items_per_lane);
    require_shared_memory(policy, tile_bytes(accumulator, items_per_lane) + 2 * accumulator.size + limits::alignment,
                          (LookBackMemory::max_levels + 1) * accumulator.size);
    return std::move(source).finish(std::move(policy));
}

// Far enough to hide the slowest loads, and near enough to stay in the L2 cache.
u64 prefetch_items(const Plan& plan) {
    constexpr u64 bytes_per_multiprocessor = 16 << 10;
    return bytes_per_multiprocessor * multiprocessor_count(current_device()) /
           fetcher_of(plan.request().iterators["in"]).value.size;
}

} // namespace

const Algorithm scan_algorithm{"scan", CCCL_SERIALIZATION_ALGO_SCAN, design_scan};

void describe(RequestBuilder& builder, const ScanCall& call) {
    describe(builder, call.scanning);
}

void run(const Plan& plan, const ScanCall& call, Scratch& scratch, CUstream stream) {
    const u32 threads = plan.policy()["warps_per_block"] * warp_lanes;
    const u64 tile_items = u64{threads} * plan.policy()["items_per_lane"];
    const u64 tiles = divide_up(call.num_items, tile_items);
    if (tiles > LookBackMemory::max_tiles)
        throw_invalid("count {} passes the {} items that one scan of this type can take", call.num_items,
                      LookBackMemory::max_tiles * tile_items);
    const u64 words = look_back_words(tiles, plan.policy()["accumulator_bytes"]);
    ScratchLayout layout;
    const std::size_t nodes = layout.add(words * sizeof(u64));
    if (scratch.answer_query(layout))
        return;

    Arguments arguments(plan.request());
    add_arguments(arguments, plan, call.scanning, tiles != 0);
    if (tiles == 0)
        return;
    const Library& library = plan.load();
    const LookBackMemory memory{reinterpret_cast<u64*>(scratch.acquire(layout) + nodes), static_cast<u32>(tiles)};
    arguments.append(ScanLaunch{call.num_items, prefetch_items(plan), memory});
    enqueue_zeroing(memory.words, words, stream);
    enqueue({.kernel = library.kernel(0), .blocks = memory.tiles, .threads_per_block = threads, .stream = stream},
            arguments);
}

} // namespace jitprim
