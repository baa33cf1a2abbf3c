#include "algorithms/list.hpp"
#include "algorithms/sorting.hpp"
#include "algorithms/tuning.hpp"
#include "core/nan_placement.cuh"
#include "kernels/radix_sort_launch.cuh"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace role {

constexpr Role<int> begin_bit{"begin_bit"};
constexpr Role<int> end_bit{"end_bit"};
constexpr Role<int*> selector{"selector"};

} // namespace role
namespace {

using Args = jitprim_radix_sort_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(keys).required().reads(each_item), sort_members<Args, each_item>(InPlace::never),
                   JITPRIM_MEMBER(begin_bit), JITPRIM_MEMBER(end_bit), JITPRIM_MEMBER(selector));

constexpr Computed<RadixSortLaunch> launch_parameter{Role<RadixSortLaunch>{"launch"}};
constexpr Computed<NanPlacement> order_parameter{Role<NanPlacement>{"order"}};

enum Kernel : u32 { count_kernel, sweep_kernel };

// A value passes through shared memory as `staged_bytes`, which is 0 if the plan has no values.
JITPRIM_POLICY(RadixPolicy, staged_bytes);

constexpr auto tunings = std::to_array<TileTuning>({
    {.up_to_bytes = 4, .items_per_lane = 24, .block = {.warps_per_block = 16, .blocks_per_sm = 2}},
    {.up_to_bytes = 8, .items_per_lane = 32, .block = {.warps_per_block = 16, .blocks_per_sm = 1}},
});

constexpr u32 most_items_per_lane = 32;

// A tile needs 2 KiB of scratch. That is little beside a spare copy of the keys, but without one it is all there is, so
// a pass then takes several launches.
constexpr u32 most_tiles_without_spare = 4096;

u32 shared_bytes(const BlockPolicy& block, u32 items_per_lane, u64 bytes_per_item) {
    return radix_table_bytes(block.warps_per_block) +
           static_cast<u32>(bytes_per_item) * threads_in(block) * items_per_lane;
}

void design(SourceWriter& source, const Request& request) {
    require_arrays_of_numbers(request);
    const Type& key = request[role::keys].value;
    const Type value = stored_value(request);
    source.include("core/orders.cuh");
    source.include("kernels/radix_count.cuh");
    source.include("kernels/radix_sweep.cuh");
    source.parameter("count", spell_sort_count(source));
    source.parameter("launch", launch_parameter.as("RadixSortLaunch"));
    source.parameter(
        "order", order_parameter.as(fmt::format("DigitOrder<{}, {}>", spell(key), request.is_on(role::descending))));
    source.type("StoredValue", value);
    source.kernel("jitprim_radix_count", "RadixCount");
    source.kernel("jitprim_radix_sweep", "RadixSweep");

    const TileTuning& tuning = row_for(tunings, key.size);
    const BlockPolicy block = choose_block(source, tuning.block);
    if (threads_in(block) < radix)
        throw_invalid("env.tuning.{} is {}, and a radix sort needs {}", overrides::threads.name, threads_in(block),
                      radix);
    const u64 staged_bytes = !request.has(role::values)           ? 0
                             : value.size <= largest_staged_value ? value.size
                                                                  : sizeof(u16);
    const auto bytes_for = [&](u32 items_per_lane) {
        return shared_bytes(block, items_per_lane, key.size + staged_bytes);
    };
    u32 items_per_lane = tuning.items_per_lane;
    while (items_per_lane > 1 && bytes_for(items_per_lane) > most_dynamic_shared_bytes(request))
        --items_per_lane;
    items_per_lane = request.value_or(overrides::items, items_per_lane);
    if (items_per_lane == 0 || items_per_lane > most_items_per_lane)
        throw_invalid("env.tuning.{} is {}, and must be up to {}", overrides::items.name, items_per_lane,
                      most_items_per_lane);
    require_dynamic_shared_memory(request, bytes_for(items_per_lane));
    source.add_policy(TilePolicy{items_per_lane});
    source.add_policy(RadixPolicy{static_cast<u32>(staged_bytes)});
}

// A launch with only its bits and its number of passes filled in.
RadixSortLaunch read_bit_range(const Call& call) {
    const auto key_bits = static_cast<int>(8 * call[role::keys].value.size);
    const int begin = call[role::begin_bit];
    const int end = call[role::end_bit] != 0 ? call[role::end_bit] : key_bits;
    if (begin < 0 || begin > end || end > key_bits)
        throw_invalid("begin_bit {} and end_bit {} are no range within the {} bits of a key", begin, end, key_bits);
    // A sort by no bits is one pass that copies. Its range moves to bit 0, since a shift must stay within the key.
    if (begin == end)
        return {.pass_count = 1};
    return {.pass_count = static_cast<u32>(divide_up(static_cast<u64>(end - begin), digit_bits)),
            .begin_bit = static_cast<u32>(begin),
            .end_bit = static_cast<u32>(end)};
}

NanPlacement place_nans(const Run& run) {
    const Type& key = run.call[role::keys].value;
    const bool by_bits =
        run.request.conventions.sorts_by_bits || run.call[role::begin_bit] != 0 || run.call[role::end_bit] != 0;
    if (by_bits || !key.is_float())
        return {};
    const u32 fraction_bits = key.kind == CCCL_FLOAT64   ? 52
                              : key.kind == CCCL_FLOAT32 ? 23
                              : key.kind == CCCL_FLOAT16 ? 10
                                                         : 7;
    return {(u64{1} << fraction_bits) - 1};
}

// The passes write to `first` and `second` in turn.
void enqueue_passes(Run& run, RadixSortLaunch& launch, u32 tiles, SortSide first, SortSide second) {
    const auto& block = run.policy<BlockPolicy>();
    const u64 key_bytes = run.call[role::keys].value.size;
    const u32 resident_blocks = multiprocessor_count(current_device()) * block.blocks_per_sm;
    launch.tiles_ahead = prefetch_distance(key_bytes * items_per_block(run));
    enqueue_zeroing(launch.passes, launch.pass_count * sizeof(RadixPass), run.stream);
    run.launch(count_kernel, {.blocks = smaller(tiles, larger(resident_blocks, static_cast<u32>(launch.items >> 30))),
                              .threads_per_block = threads_in(block)});

    const u64 item_bytes = key_bytes + (launch.from.values == nullptr ? 0 : run.policy<RadixPolicy>().staged_bytes);
    const u32 sweep_bytes = shared_bytes(block, run.policy<TilePolicy>().items_per_lane, item_bytes);
    const u32 most_tiles = launch.tiles;
    for (; launch.pass < launch.pass_count; ++launch.pass) {
        launch.to = first;
        for (launch.first_tile = 0; launch.first_tile < tiles; launch.first_tile += launch.tiles, ++launch.sweep) {
            launch.tiles = smaller(most_tiles, tiles - launch.first_tile);
            run.launch(sweep_kernel, {.blocks = launch.tiles,
                                      .threads_per_block = threads_in(block),
                                      .overlaps_previous = true,
                                      .shared_bytes = sweep_bytes});
        }
        launch.from = first;
        std::swap(first, second);
    }
}

void enqueue(Run& run) {
    const u64 count = run.call[role::count];
    int* const selector = run.call[role::selector];
    require_sortable_count(count);
    const RadixSortLaunch bits = read_bit_range(run.call);
    const u32 passes = bits.pass_count;
    const u32 tiles = blocks_for(count, items_per_block(run));
    const u64 spare_items = selector != nullptr || passes == 1 ? 0 : count;
    const u32 launch_tiles = spare_items == 0 ? smaller(tiles, most_tiles_without_spare) : tiles;

    ScratchLayout layout;
    const auto pass_table = layout.add(count == 0 ? 0 : passes * sizeof(RadixPass));
    const auto progress = layout.add(u64{launch_tiles} * radix * sizeof(u64));
    const ScratchSide spare(run, layout, spare_items);
    if (!run.prepare(layout))
        return;
    if (selector != nullptr)
        require_inputs_apart(run);

    if (count != 0) {
        std::byte* const scratch = run.acquire_scratch();
        run.set(order_parameter, place_nans(run));
        RadixSortLaunch& launch = run.set(launch_parameter, bits);
        launch.from = input_side(run);
        launch.items = count;
        launch.passes = reinterpret_cast<RadixPass*>(scratch + pass_table);
        launch.progress = reinterpret_cast<u64*>(scratch + progress);
        launch.tiles = launch_tiles;
        if (selector != nullptr)
            enqueue_passes(run, launch, tiles, output_side(run), input_side(run));
        else if (passes % 2 == 1)
            enqueue_passes(run, launch, tiles, output_side(run), spare.at(scratch));
        else
            enqueue_passes(run, launch, tiles, spare.at(scratch), output_side(run));
    }
    if (selector != nullptr)
        *selector = passes % 2 == 0 && count != 0 ? 0 : 1;
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(radix_sort);

} // namespace jitprim
