#include "algorithms/radix_sort.hpp"

#include "algorithms/tuning.hpp"
#include "kernels/radix_sort_launch.cuh"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <cccl/c/serialization.h>

#include <array>

namespace jitprim {
namespace {

constexpr std::array tunings{
    TileTuning{4, 24, 16, 2},
    TileTuning{8, 32, 16, 1},
};

enum KernelIndex : u32 { count_kernel, sweep_kernel };

constexpr u32 most_items_per_thread = 32;

// A tile needs 2 KiB of scratch. That is little beside a spare copy of the keys, but without one it is all there is, so
// a pass then takes several launches.
constexpr u32 most_tiles_without_spare = 4096;

u64 staged_bytes(const Request& request) {
    const Iterator* values = request.iterators.find("values");
    return values == nullptr ? 0 : values->value.size <= largest_staged_value ? values->value.size : sizeof(u16);
}

u32 shared_bytes(u32 warps, u32 items_per_thread, u64 bytes_per_item) {
    return radix_table_bytes(warps) + static_cast<u32>(bytes_per_item) * warps * warp_lanes * items_per_thread;
}

Recipe design_radix_sort(const Request& request) {
    SourceWriter source;
    source.include("core/orders.cuh");
    source.include("kernels/radix_count.cuh");
    source.include("kernels/radix_sweep.cuh");
    source.alias("Order", spell_bit_order(request));
    source.alias("Count", "RadixCount<Order, Policy>");
    source.alias("Sweep", fmt::format("RadixSweep<Order, {}, Policy>", spell(stored_type(request, "values"))));
    source.kernel("jitprim_radix_count", "Count");
    source.kernel("jitprim_radix_sweep", "Sweep");

    const u64 key_bytes = request.iterators["keys"].value.size;
    const TileTuning& tuning = row_for(tunings, key_bytes);
    Settings policy;
    choose_block(policy, request, tuning.warps_per_block, tuning.blocks_per_sm);
    if (threads_per_block(policy) < radix)
        throw_invalid("env.tuning.{} is {}, and a radix sort needs {}", overrides::threads, threads_per_block(policy),
                      radix);
    const auto bytes_for = [&](u32 items) {
        return shared_bytes(policy["warps_per_block"], items, key_bytes + staged_bytes(request));
    };
    u32 items = tuning.items_per_thread;
    while (items > 1 && bytes_for(items) > most_dynamic_shared_bytes(request))
        --items;
    items = request.modes.value_or(overrides::items, items);
    if (items == 0 || items > most_items_per_thread)
        throw_invalid("env.tuning.{} is {}, and must be up to {}", overrides::items, items, most_items_per_thread);
    require_dynamic_shared_memory(request, bytes_for(items));
    policy.add("items_per_lane", items);
    policy.add("may_have_values", staged_bytes(request) != 0);
    return std::move(source).finish(std::move(policy));
}

u32 count_passes(const RadixSortCall& call, u64 key_bytes) {
    if (call.begin_bit < 0 || call.begin_bit > call.end_bit || static_cast<u64>(call.end_bit) > 8 * key_bytes)
        throw_invalid("begin_bit {} and end_bit {} are no range within the {} bits of a key", call.begin_bit,
                      call.end_bit, 8 * key_bytes);
    // A pass over no bits copies.
    return larger(static_cast<u32>(divide_up(static_cast<u64>(call.end_bit - call.begin_bit), digit_bits)), 1U);
}

struct Arrays {
    void* keys;
    void* values;
};

// The passes write to `first` and `second` in turn.
void enqueue_passes(const Plan& plan, const RadixSortLaunch& start, u32 tiles, Arrays first, Arrays second,
                    CUstream stream) {
    const Settings& policy = plan.policy();
    const Request& request = plan.request();
    KernelParameters parameters;
    RadixSortLaunch& launch = parameters.append(start);
    const u32 threads = threads_per_block(policy);
    const u64 key_bytes = request.iterators["keys"].value.size;
    const u32 resident_blocks = multiprocessor_count(current_device()) * policy["blocks_per_sm"];
    launch.tiles_ahead = prefetch_distance(key_bytes * threads * policy["items_per_lane"]);

    const auto& library = plan.load();
    enqueue_zeroing(launch.passes, launch.pass_count * sizeof(RadixPass), stream);
    enqueue({.kernel = library.kernel(count_kernel),
             .blocks = smaller(tiles, larger(resident_blocks, static_cast<u32>(launch.items >> 30))),
             .threads_per_block = threads,
             .stream = stream},
            parameters);
    const u64 item_bytes = key_bytes + (start.values == nullptr ? 0 : staged_bytes(request));
    for (; launch.pass < launch.pass_count; ++launch.pass) {
        launch.keys_out = first.keys;
        launch.values_out = first.values;
        for (launch.first_tile = 0; launch.first_tile < tiles; launch.first_tile += launch.tiles, ++launch.sweep) {
            launch.tiles = smaller(start.tiles, tiles - launch.first_tile);
            enqueue({.kernel = library.kernel(sweep_kernel),
                     .blocks = launch.tiles,
                     .threads_per_block = threads,
                     .stream = stream,
                     .overlaps_previous = can_overlap_launches(request),
                     .shared_bytes = shared_bytes(policy["warps_per_block"], policy["items_per_lane"], item_bytes)},
                    parameters);
        }
        launch.keys = first.keys;
        launch.values = first.values;
        std::swap(first, second);
    }
}

} // namespace

const Algorithm radix_sort_algorithm{"radix_sort", CCCL_SERIALIZATION_ALGO_RADIX_SORT, design_radix_sort};

void describe(RequestBuilder& builder, const RadixSortCall& call) {
    describe(builder, call.sort);
}

void run(const Plan& plan, const RadixSortCall& call, Scratch& scratch, CUstream stream) {
    const Request& request = plan.request();
    const SortCall& sort = call.sort;
    require_sortable_count(sort.count);
    const u64 key_bytes = request.iterators["keys"].value.size;
    const u32 passes = count_passes(call, key_bytes);
    const u32 tiles = blocks_for(sort.count, threads_per_block(plan.policy()) * plan.policy()["items_per_lane"]);
    const bool moves_values = has_values(request, sort);
    const u64 spare_items = sort.may_overwrite_input || passes == 1 ? 0 : sort.count;

    const u32 launch_tiles = spare_items == 0 ? smaller(tiles, most_tiles_without_spare) : tiles;

    ScratchLayout layout;
    const auto pass_table = layout.add(sort.count == 0 ? 0 : passes * sizeof(RadixPass));
    const auto progress = layout.add(u64{launch_tiles} * radix * sizeof(u64));
    const auto spare_keys = layout.add(spare_items * key_bytes);
    const auto spare_values = layout.add(moves_values ? spare_items * stored_type(request, "values").size : 0);
    if (scratch.answer_query(layout))
        return;
    Arguments checked(request);
    add_sorted(checked, request, sort, sort.count != 0);
    SortExtents(request, sort).require_all_separate(sort.may_overwrite_input);

    const bool ends_in_input = sort.may_overwrite_input && passes % 2 == 0 && sort.count != 0;
    if (sort.count != 0) {
        std::byte* const base = scratch.acquire(layout);
        const Arrays input{sort.keys->state, moves_values ? sort.values->state : nullptr};
        const Arrays output{sort.keys_out->state, moves_values ? sort.values_out->state : nullptr};
        const Arrays spare{base + spare_keys, moves_values ? base + spare_values : nullptr};
        const RadixSortLaunch launch{.keys = input.keys,
                                     .values = input.values,
                                     .items = sort.count,
                                     .passes = reinterpret_cast<RadixPass*>(base + pass_table),
                                     .progress = reinterpret_cast<u64*>(base + progress),
                                     .tiles = launch_tiles,
                                     .pass_count = passes,
                                     // No bits are the same anywhere, and a shift must stay within the key.
                                     .begin_bit = call.begin_bit == call.end_bit ? 0 : static_cast<u32>(call.begin_bit),
                                     .end_bit = call.begin_bit == call.end_bit ? 0 : static_cast<u32>(call.end_bit)};
        if (sort.may_overwrite_input)
            enqueue_passes(plan, launch, tiles, output, input, stream);
        else if (passes % 2 == 1)
            enqueue_passes(plan, launch, tiles, output, spare, stream);
        else
            enqueue_passes(plan, launch, tiles, spare, output, stream);
    }
    if (call.selector != nullptr)
        *call.selector = ends_in_input ? 0 : 1;
}

} // namespace jitprim
