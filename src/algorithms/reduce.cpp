#include "algorithms/reduce.hpp"

#include "algorithms/tuning.hpp"
#include "jit/adapters.hpp"
#include "kernels/reduce_launch.cuh"
#include "runtime/context.hpp"

#include <cccl/c/serialization.h>

#include <array>

namespace jitprim {
namespace {

enum Kernel { items_kernel, totals_kernel };

struct Tuning {
    u64 up_to_bytes;
    u32 warps_per_block;
    u32 blocks_per_sm; // that must fit, which caps the registers
    // Several waves of blocks even out multiprocessors that get less bandwidth. Each block costs a total in scratch.
    u32 waves;
};

// Measured on sm_90. Other architectures use the same rows, with fewer blocks where fewer threads fit.
constexpr std::array tunings{
    Tuning{.up_to_bytes = 8, .warps_per_block = 16, .blocks_per_sm = 2, .waves = 32},
    Tuning{.up_to_bytes = 64, .warps_per_block = 8, .blocks_per_sm = 2, .waves = 8},
    Tuning{.up_to_bytes = limits::value_bytes, .warps_per_block = 4, .blocks_per_sm = 1, .waves = 8},
};

// The bits of CCCL_GPU_TO_GPU follow from these two and the streaming tile, so none may depend on a GPU or a tuning.
constexpr u32 portable_warps_per_block = 8;
constexpr u32 portable_blocks = 2048;

// A second launch costs more than this many tiles a warp in one block.
constexpr u64 single_block_tiles_per_warp = 3;

bool is_portable(const Request& request) {
    return request.determinism() == CCCL_GPU_TO_GPU;
}

Recipe design_reduce(const Request& request) {
    SourceWriter source;
    OperandWriter operands(source, request);
    Settings policy;
    source.include("kernels/reduce.cuh");
    spell_reduction(source, operands, request, policy);
    source.alias("Kernels", "Reduce<Input, Output, Op, Policy>");
    source.kernel("jitprim_reduce_items", "Kernels::Items");
    source.kernel("jitprim_reduce_totals", "Kernels::Totals");

    require_tile_kept_for_determinism(request);
    const Tuning& tuning = row_for(tunings, operands.widest_value());
    choose_block(policy, request, tuning.warps_per_block, tuning.blocks_per_sm,
                 is_portable(request) ? portable_warps_per_block : 0);
    policy.add("waves", tuning.waves);
    choose_streaming_tile(policy, operands, request, request.modes.value_or(overrides::items, 0));
    // A head cannot bring a struct to a vector boundary that its address never meets.
    const Type& item = fetcher_of(request.iterators["in"]).value;
    policy.add("always_aligned", !is_portable(request) && item.element_alignment() == item.size);
    return std::move(source).finish(std::move(policy));
}

// The most blocks that a call of this size can use, at any address.
u64 most_blocks(const Plan& plan, u64 count) {
    const Settings& policy = plan.policy();
    const u64 warps = count / streaming_tile_items(policy) + 2;
    if (warps <= policy["warps_per_block"])
        return 1;
    const u64 grid = is_portable(plan.request())
                         ? portable_blocks
                         : u64{policy["waves"]} * policy["blocks_per_sm"] * multiprocessor_count(current_device());
    return smaller(grid, divide_up(warps, policy["warps_per_block"]));
}

u32 items_before_vector_boundary(const Plan& plan, const cccl_iterator_t& in) {
    if (plan.policy()["vector_items"] == 1 || is_portable(plan.request()))
        return 0;
    // Whole sectors, so that neighbouring warps fetch none twice.
    constexpr u64 sector_bytes = 32;
    const auto address = fetch_address(in);
    return static_cast<u32>((round_up(address, sector_bytes) - address) /
                            (vector_bytes / plan.policy()["vector_items"]));
}

ReduceLaunch divide(const Plan& plan, const ReduceCall& call, u64 blocks) {
    const u64 tile_items = streaming_tile_items(plan.policy());
    const u32 warps_per_block = plan.policy()["warps_per_block"];
    ReduceLaunch launch{};
    if (call.count >= tile_items)
        launch.head_items = items_before_vector_boundary(plan, *call.reduction.operands.in);
    launch.tiles = (call.count - launch.head_items) / tile_items;
    launch.tail_items = static_cast<u32>(call.count - launch.head_items - launch.tiles * tile_items);

    const u32 edge_warps = u32{launch.head_items != 0} + u32{launch.tail_items != 0};
    if (launch.tiles + single_block_tiles_per_warp * edge_warps <= single_block_tiles_per_warp * warps_per_block)
        blocks = 1;
    launch.tiles_per_warp = larger<u64>(1, divide_up(launch.tiles, blocks * warps_per_block - edge_warps));
    launch.warps = edge_warps + static_cast<u32>(divide_up(launch.tiles, launch.tiles_per_warp));
    launch.blocks = static_cast<u32>(larger<u64>(1, divide_up(launch.warps, warps_per_block)));
    return launch;
}

} // namespace

const Algorithm reduce_algorithm{"reduce", CCCL_SERIALIZATION_ALGO_REDUCE, design_reduce};

void describe(RequestBuilder& builder, const ReduceCall& call) {
    describe(builder, call.reduction);
}

void run(const Plan& plan, const ReduceCall& call, Scratch& scratch, CUstream stream) {
    const u64 blocks = most_blocks(plan, call.count);
    ScratchLayout layout;
    const std::size_t block_totals = layout.add(blocks == 1 ? 0 : blocks * plan.policy()["accumulator_bytes"]);
    if (scratch.answer_query(layout))
        return;

    Arguments arguments(plan.request());
    add_arguments(arguments, call.reduction, call.count, true);
    ReduceLaunch& launch = arguments.append(divide(plan, call, blocks));
    const Library& library = plan.load();
    launch.block_totals = scratch.acquire(layout) + block_totals;

    const u32 threads = threads_per_block(plan.policy());
    enqueue({.kernel = library.kernel(items_kernel),
             .blocks = launch.blocks,
             .threads_per_block = threads,
             .stream = stream},
            arguments);
    if (launch.blocks > 1) {
        enqueue({.kernel = library.kernel(totals_kernel),
                 .blocks = 1,
                 .threads_per_block = threads,
                 .stream = stream,
                 .overlaps_previous = can_overlap_launches(plan.request())},
                arguments);
    }
}

} // namespace jitprim
