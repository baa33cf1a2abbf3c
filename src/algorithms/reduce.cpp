#include "algorithms/list.hpp"
#include "algorithms/reduction.hpp"
#include "algorithms/tuning.hpp"
#include "kernels/reduce_launch.cuh"
#include "runtime/context.hpp"

namespace jitprim {
namespace {

// The result is written after all items are read, so it may lie among them.
using Args = jitprim_reduce_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(in).required().reads(each_item, InPlace::any_overlap), JITPRIM_MEMBER(count),
                   reduction_members<Args>(always<1>), folding_members<Args>);

constexpr Computed<ReduceLaunch> launch_parameter{Role<ReduceLaunch>{"launch"}};

// To find the last block, each block reads a word for every other. So only a grid of up to `most_arriving_blocks` joins
// its own totals. For inputs of up to `most_bytes_for_one_launch`, such a grid is as fast as a larger one.
constexpr u64 most_arriving_blocks = 256;
constexpr u64 most_bytes_for_one_launch = 32 << 20;

// Several waves of blocks even out multiprocessors that get less bandwidth. Each block costs a total in scratch. If
// `always_aligned`, a head of single items brings every tile to a vector boundary.
JITPRIM_POLICY(ReducePolicy, waves, always_aligned, most_items_for_one_launch);

struct Tuning {
    u64 up_to_bytes;
    BlockPolicy block;
    u32 waves;
};

// Measured on sm_90. Other architectures use the same rows, with fewer blocks where fewer threads fit.
constexpr std::array tunings{
    Tuning{.up_to_bytes = 8, .block = {.warps_per_block = 16, .blocks_per_sm = 2}, .waves = 32},
    Tuning{.up_to_bytes = 64, .block = {.warps_per_block = 8, .blocks_per_sm = 2}, .waves = 8},
    Tuning{.up_to_bytes = limits::value_bytes, .block = {.warps_per_block = 4, .blocks_per_sm = 1}, .waves = 8},
};

// For structs that pass through shared memory.
constexpr std::array staged_tunings{
    Tuning{.up_to_bytes = 64, .block = {.warps_per_block = 4, .blocks_per_sm = 6}, .waves = 4},
    Tuning{.up_to_bytes = 128, .block = {.warps_per_block = 4, .blocks_per_sm = 3}, .waves = 4},
    Tuning{.up_to_bytes = 256, .block = {.warps_per_block = 4, .blocks_per_sm = 2}, .waves = 4},
};

// A warp's start is costly for items of one byte, and with a count on the device, where each warp divides the items
// itself. In those cases there are fewer waves, so that each warp takes several tiles.
constexpr u32 waves_for_slow_starts = 8;

// The bits of CCCL_GPU_TO_GPU follow from these two and the streaming tile, so none may depend on a GPU or a tuning.
constexpr u32 portable_warps_per_block = 8;
constexpr u32 portable_blocks = 2048;

bool is_portable(const Request& request) {
    return request.determinism() == CCCL_GPU_TO_GPU;
}

void design(SourceWriter& source, const Request& request) {
    Folding folding(source, Folding::Counted::by_kernel);
    source.include("kernels/reduce.cuh");
    write_reduction(source, folding);
    source.parameter("count", spell_count(source, {role::in}));
    source.parameter("launch", launch_parameter.as("ReduceLaunch"));
    source.kernel("jitprim_reduce_items", "Reduce");

    require_tile_kept_for_determinism(request);
    const Tuning& tuning = row_for(stages_structs(request, folding) ? staged_tunings : tunings, folding.widest_value());
    choose_block(source, tuning.block, is_portable(request) ? portable_warps_per_block : 0);
    choose_streaming_tile(source, folding, true);
    // An array of structs may have no item on a vector boundary, so a head cannot always align it.
    const Type& item = request[role::in].fetcher().value;
    const bool starts_slowly = item.size == 1 || has_count(request, {role::in});
    source.add_policy(
        ReducePolicy{.waves = starts_slowly ? waves_for_slow_starts : tuning.waves,
                     .always_aligned = !is_portable(request) && item.element_alignment() == item.size,
                     .most_items_for_one_launch =
                         has_overrides(request) ? 0 : static_cast<u32>(most_bytes_for_one_launch / item.size)});
}

// The most blocks that a call of this size can use, at any address.
u64 most_blocks(const Run& run, const BlockPolicy& block, u64 tiles) {
    const u64 warps = tiles + 2;
    if (warps <= block.warps_per_block)
        return 1;
    const auto& policy = run.policy<ReducePolicy>();
    u64 grid = u64{policy.waves} * block.blocks_per_sm * multiprocessor_count(current_device());
    if (is_portable(run.request))
        grid = portable_blocks;
    else if (run.call[role::count] <= policy.most_items_for_one_launch)
        grid = smaller(grid, most_arriving_blocks);
    return smaller(grid, divide_up(warps, block.warps_per_block));
}

u32 items_before_vector_boundary(const Run& run, const StreamingPolicy& tile) {
    if (tile.vector_items == 1 || is_portable(run.request))
        return 0;
    // The head ends on a sector boundary, so that neighbouring warps fetch no sector twice.
    constexpr u64 sector_bytes = 32;
    const u64 address = run.call[role::in].fetcher().address();
    return static_cast<u32>((round_up(address, sector_bytes) - address) / (vector_bytes / tile.vector_items));
}

void enqueue(Run& run) {
    const auto& block = run.policy<BlockPolicy>();
    const auto& tile = run.policy<StreamingPolicy>();
    const u64 count = run.call[role::count];
    const u64 blocks = most_blocks(run, block, count / items_in(tile));
    ScratchLayout layout;
    layout.add(blocks == 1 ? 0 : smaller(blocks, most_arriving_blocks) * sizeof(u64));
    const std::size_t totals = layout.add(blocks == 1 ? 0 : blocks * run.policy<AccumulatorPolicy>().accumulator_bytes);
    if (!run.prepare(layout))
        return;
    require_index_fits(run, count);

    std::byte* const scratch = run.acquire_scratch();
    ReduceLaunch& launch = run.set(launch_parameter, {.block_totals = scratch + totals,
                                                      .items = count,
                                                      .most_blocks = static_cast<u32>(blocks),
                                                      .head_items = items_before_vector_boundary(run, tile)});
    // With a count on the device, the kernel divides the items. Launch the most blocks then: the shares are rounded, so
    // fewer items may need more blocks.
    if (!run.call.has_counts())
        launch.divide(items_in(tile), block.warps_per_block);
    const u32 grid = run.call.has_counts() ? launch.most_blocks : launch.blocks;
    if (grid <= most_arriving_blocks)
        launch.marks = arrival_marks_at(scratch);
    run.launch(0, {.blocks = grid, .threads_per_block = threads_in(block)});
    if (grid > most_arriving_blocks) {
        launch.only_joins = 1;
        run.launch(0, {.blocks = 1, .threads_per_block = threads_in(block), .overlaps_previous = true});
    }
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(reduce);

} // namespace jitprim
