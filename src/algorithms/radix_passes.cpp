#include "algorithms/radix_passes.hpp"

#include "runtime/context.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

constexpr Computed<RadixSortLaunch> launch_parameter{Role<RadixSortLaunch>{"sort"}};
constexpr Computed<NanPlacement> order_parameter{Role<NanPlacement>{"order"}};
constexpr Computed<void*> sorted_keys_parameter{Role<void*>{"sorted keys"}};
constexpr Computed<void*> sorted_values_parameter{Role<void*>{"sorted values"}};

// A thread of a pass holds `most_rows` keys, or some multiple of `row_step` fewer if the input is small. A value passes
// through shared memory as `value_slot_bytes`, which is 0 if the plan has no values.
JITPRIM_POLICY(RadixPolicy, key_bytes, value_slot_bytes, most_rows, row_step, sweep_blocks, counter_copies);

// Two blocks with this many bytes for each thread just fit in 228 KiB of shared memory.
constexpr u32 most_bytes_per_thread = 304;
constexpr u32 most_rows = 72;
constexpr u32 most_counter_bytes = 128 << 10;

// Each tile of a launch needs 1 KiB of scratch. That is little beside a spare copy of the keys. A sort with no such
// copy keeps its scratch small by splitting each pass into launches of this many tiles per multiprocessor.
constexpr u32 most_tiles_per_multiprocessor = 32;

u32 slot_bytes(const RadixPolicy& policy) {
    return larger(policy.key_bytes, policy.value_slot_bytes);
}

u32 counter_bytes(const RadixPolicy& policy) {
    return policy.key_bytes * radix * policy.counter_copies * u32{sizeof(u32)};
}

// As many keys as fit in a thread's registers. Float keys need some extra registers, and so do values.
u32 rows_in_registers(const RadixParts& parts) {
    const bool is_float = parts.key.is_float();
    return is_float && parts.value ? 60 : is_float || parts.value ? 64 : most_rows;
}

// The block has one shape, so the overrides of its threads and items together give the size of the tile.
u32 choose_rows(const Request& request, const RadixParts& parts, u32 slot) {
    u32 rows = smaller(rows_in_registers(parts), most_bytes_per_thread / slot);
    while (sweep_shared_bytes(rows, slot) > most_dynamic_shared_bytes(request))
        rows -= 4;
    const u64 threads = request.value_or(overrides::threads, radix);
    if (threads % warp_lanes != 0 || threads < radix || threads > 1024)
        throw_invalid("env.tuning.{} is {}, and a radix sort needs a multiple of 32 from {} to 1024",
                      overrides::threads.name, threads, radix);
    const u32 items = request.value_or(overrides::items, rows);
    if (items == 0 || items > most_rows)
        throw_invalid("env.tuning.{} is {}, and must be up to {}", overrides::items.name, items, most_rows);
    return smaller(static_cast<u32>(round_up(threads * items / radix, 2)), rows);
}

// Large tiles write longer runs, but only help once every multiprocessor has some.
u32 rows_for(const RadixPolicy& policy, u64 items) {
    const u64 blocks = u64{multiprocessor_count(current_device())} * policy.sweep_blocks;
    u32 rows = policy.most_rows;
    while (rows >= policy.row_step + 8 && (rows - policy.row_step) * blocks * radix >= items)
        rows -= policy.row_step;
    return rows;
}

} // namespace

void write_radix_kernels(SourceWriter& source, const RadixParts& parts) {
    const Request& request = source.request();
    source.include("core/orders.cuh");
    source.include("kernels/radix_few_keys.cuh");
    source.include("kernels/radix_sweep.cuh");
    source.parameter("sort", launch_parameter.as("RadixSortLaunch"));
    source.parameter("order",
                     order_parameter.as(fmt::format("DigitOrder<{}, {}>", spell(parts.key), parts.is_descending)));
    source.parameter("keys", parts.keys);
    source.parameter("values", parts.values);
    source.parameter("sorted_keys", parts.keys_out);
    source.parameter("sorted_values", parts.values_out);
    source.type("StoredValue", parts.value.value_or(uint8_type));
    source.kernel("jitprim_radix_count", "RadixCount");
    source.kernel("jitprim_radix_sweep", "RadixSweep");
    source.kernel("jitprim_radix_few_keys", "SortFewKeys");

    const u64 value_slot_bytes = !parts.value ? 0 : is_staged(parts.value->size) ? parts.value->size : sizeof(u16);
    RadixPolicy policy{.key_bytes = static_cast<u32>(parts.key.size),
                       .value_slot_bytes = static_cast<u32>(value_slot_bytes),
                       .sweep_blocks = smaller(request.value_or(overrides::blocks, 2), 4U),
                       .counter_copies = warp_lanes};
    policy.most_rows = choose_rows(request, parts, slot_bytes(policy));
    policy.row_step = policy.most_rows % 16 == 0 ? 16 : 12;
    while (counter_bytes(policy) > smaller(most_counter_bytes, most_dynamic_shared_bytes(request)))
        policy.counter_copies /= 2;
    source.add_policy(policy);
}

NanPlacement nans_on_top(const Type& key) {
    if (!key.is_float())
        return {};
    const u32 fraction_bits = key.kind == CCCL_FLOAT64   ? 52
                              : key.kind == CCCL_FLOAT32 ? 23
                              : key.kind == CCCL_FLOAT16 ? 10
                                                         : 7;
    return {(u64{1} << fraction_bits) - 1};
}

RadixPasses::RadixPasses(const Run& run, const Job& job, ScratchLayout& layout)
    : nans_(job.nans), is_few_(are_few_keys(run.request, job.items, run.policy<RadixPolicy>().key_bytes)) {
    require_sortable_count(job.items);
    // A sort by an empty range of bits is a single pass that copies. The range is moved to bit 0, so that no shift
    // exceeds the key's width.
    const bool has_bits = job.begin_bit != job.end_bit;
    launch_ = {.items = job.items,
               .digits = larger(static_cast<u32>(divide_up(job.end_bit - job.begin_bit, digit_bits)), 1U),
               .begin_bit = has_bits ? job.begin_bit : 0,
               .end_bit = has_bits ? job.end_bit : 0,
               .moves_values = job.moves_values,
               .keeps_parity = job.has_both_sides};
    if (is_few_)
        return;
    launch_.rows = rows_for(run.policy<RadixPolicy>(), job.items);
    const u32 tile_items = launch_.rows * radix;
    launch_.tiles = smaller(blocks_for(job.items, tile_items), ((1U << launch_item_bits) - 1) / tile_items);
    if (job.has_both_sides || launch_.digits == 1)
        launch_.tiles = smaller(launch_.tiles, most_tiles_per_multiprocessor * multiprocessor_count(current_device()));
    census_ = layout.add(sizeof(RadixCensus));
    progress_ = layout.add(u64{launch_.tiles} * radix / 2 * sizeof(u64));
}

void RadixPasses::enqueue(Run& run, std::byte* scratch, const SortSide& side_0, const SortSide& side_1) const {
    if (launch_.items == 0)
        return;
    const auto& policy = run.policy<RadixPolicy>();
    run.set(order_parameter, nans_);
    RadixSortLaunch& launch = run.set(launch_parameter, launch_);
    if (is_few_) {
        run.launch(few_keys_kernel, shape_for_few_keys(launch.items, policy.key_bytes));
        return;
    }

    const u32 tile_items = launch.rows * radix;
    launch.sides[0] = side_0;
    launch.sides[1] = side_1;
    launch.census = reinterpret_cast<RadixCensus*>(scratch + census_);
    launch.progress = reinterpret_cast<u64*>(scratch + progress_);
    launch.tiles_ahead = prefetch_distance(u64{policy.key_bytes} * tile_items);
    enqueue_zeroing(launch.census, offsetof(RadixCensus, starts) + launch.digits * sizeof launch.census->starts[0],
                    run.stream);
    const u32 counting_blocks = larger(multiprocessor_count(current_device()), static_cast<u32>(launch.items >> 30));
    run.launch(digit_count_kernel,
               {.blocks = smaller(blocks_for(launch.items, 8 * count_warps * warp_lanes), counting_blocks),
                .threads_per_block = count_warps * warp_lanes,
                .shared_bytes = counter_bytes(policy)});
    const u32 tiles = blocks_for(launch.items, tile_items);
    for (; launch.pass < launch.digits; ++launch.pass) {
        for (launch.part = 0; launch.part * launch.tiles < tiles; ++launch.part, ++launch.sweep) {
            run.launch(sweep_kernel, {.blocks = smaller(launch.tiles, tiles - launch.part * launch.tiles),
                                      .threads_per_block = radix,
                                      .overlaps_previous = true,
                                      .shared_bytes = sweep_shared_bytes(policy.most_rows, slot_bytes(policy))});
        }
    }
}

void RadixPasses::enqueue(Run& run, std::byte* scratch, const SpareArrays& keys, const SpareArrays& values) const {
    if (keys.holds_results())
        run.set(sorted_keys_parameter, keys.side(1, scratch));
    if (values.holds_results())
        run.set(sorted_values_parameter, values.side(1, scratch));
    enqueue(run, scratch, SortSide{keys.side(0, scratch), values.side(0, scratch)},
            SortSide{keys.side(1, scratch), values.side(1, scratch)});
}

Parameter spell_sorted_keys(const Type& key) {
    return sorted_keys_parameter.as(fmt::format("Pointer<{}>", spell(key)));
}

Parameter spell_sorted_values(const Type& value) {
    return sorted_values_parameter.as(fmt::format("Pointer<{}>", spell(value)));
}

SpareArrays::SpareArrays(ScratchLayout& layout, const RadixPasses& sort, u64 item_bytes)
    : holds_results_(true), offsets_{layout.add(sort.passes() > 1 ? sort.items() * item_bytes : 0),
                                     layout.add(sort.items() * item_bytes)} {}

SpareArrays::SpareArrays(ScratchLayout& layout, const RadixPasses& sort, u64 item_bytes, const Items* output) {
    const bool has_room =
        output != nullptr && output->kind == IteratorKind::pointer && output->value.size >= item_bytes;
    const u64 bytes = sort.items() * item_bytes;
    output_ = has_room ? const_cast<void*>(output->data) : nullptr;
    offsets_ = {layout.add(sort.passes() > 1 ? bytes : 0), layout.add(sort.passes() > 2 && !has_room ? bytes : 0)};
}

} // namespace jitprim
