#include "algorithms/binary_search.hpp"

#include "algorithms/list.hpp"
#include "algorithms/parts.hpp"
#include "algorithms/tuning.hpp"
#include "jit/spell_operators.hpp"
#include "kernels/search_launch.cuh"
#include "runtime/context.hpp"

#include <bit>

namespace jitprim {
namespace {

Reach each_value(const Run& run) {
    return exactly(run.call[role::value_count]);
}

Reach each_item_if_searched(const Run& run) {
    return run.call[role::value_count] == 0 ? Reach{} : each_item(run);
}

using Args = jitprim_binary_search_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(sorted).required().reads(each_item_if_searched),
                   JITPRIM_MEMBER(values).required().reads(each_value, InPlace::items),
                   JITPRIM_MEMBER(out).required().writes(each_value, InPlace::items), JITPRIM_MEMBER(count),
                   JITPRIM_MEMBER(value_count), JITPRIM_MEMBER(upper), JITPRIM_MEMBER(op).defaults_to<CCCL_LESS>());

constexpr Computed<SearchLaunch> launch_parameter{Role<SearchLaunch>{"launch"}};

// `key_bytes` is the size of the type in which items and values are compared.
JITPRIM_POLICY(SearchPolicy, is_upper, key_bytes, has_ordered_kernel);

constexpr auto tunings = std::to_array<TileTuning>({
    {.up_to_bytes = 4, .items_per_lane = 4, .block = {.warps_per_block = 16, .blocks_per_sm = 3}},
    {.up_to_bytes = 8, .items_per_lane = 4, .block = {.warps_per_block = 16, .blocks_per_sm = 2}},
    {.up_to_bytes = 32, .items_per_lane = 2, .block = {.warps_per_block = 16, .blocks_per_sm = 2}},
    {.up_to_bytes = limits::key_bytes, .items_per_lane = 1, .block = {.warps_per_block = 8, .blocks_per_sm = 1}},
});

enum KernelIndex : u32 { direct_kernel, ordered_kernel };

constexpr u64 tree_bytes = 16 << 10;

// Ordering the values pays once the items far outgrow the L1 cache, if there are enough values to fill the parts.
constexpr u64 largest_ordered_key = 8;
constexpr u64 fewest_ordered_bytes_per_multiprocessor = 28 << 10;
constexpr u64 smallest_batch = 4096;

// A batch's shared memory is taken from the L1 cache. Leave this much of the cache for the loads in flight.
constexpr u64 bytes_left_for_cache = 32 << 10;

u32 floor_log2(u64 number) {
    return static_cast<u32>(std::bit_width(number | 1)) - 1;
}

struct Key {
    std::string spelling;
    u64 size;
};

// The built-in order compares numbers of two types by value. Any other operator takes the type of the items.
Key key_of(const Parts& parts, const Request& request) {
    const Type& item = parts.key_type(role::sorted);
    const Type& value = parts.type(role::values);
    parts.require_convertible(role::values, role::sorted);
    if (!parts.is_built_in_order(role::op, item) || request.conventions.keeps_operand_type)
        return {spell(as_variable(item)), item.size};
    std::optional<Type> common = common_type(item, value);
    if (!common)
        return {"AnyInteger", 2 * sizeof(u64)};
    const auto passes_float = [](const Type& type) { return type.is_integer() && type.size > sizeof(u16); };
    if (common->is_float() && (passes_float(item) || passes_float(value)))
        common = float64_type;
    return {spell(*common), common->size};
}

void design(SourceWriter& source, const Request& request) {
    Parts parts(source);
    const Key key = key_of(parts, request);
    source.include("kernels/search.cuh");
    source.parameter("items", nest("Source<{}, {}>", spell_input(source, role::sorted).parameter, key.spelling));
    source.parameter("values", nest("Source<{}, {}>", spell_input(source, role::values).parameter, key.spelling));
    source.parameter("results", parts.numbers(role::out));
    source.parameter("less", parts.order(role::op, parts.type(role::sorted), Parts::OrEqual::kept));
    source.parameter("item_count", spell_count(source, {role::sorted}));
    source.parameter("value_count", spell_count(source, {role::values, role::out}));
    source.parameter("launch", launch_parameter.as("SearchLaunch"));
    source.kernel("jitprim_binary_search", "Search");
    // The ordered kernel's block has one shape, which an override cannot change.
    const bool has_ordered_kernel =
        key.size <= largest_ordered_key && !request.has(overrides::threads) && !request.has(overrides::blocks);
    if (has_ordered_kernel)
        source.kernel("jitprim_binary_search_in_order", "SearchInOrder");

    const TileTuning& tuning = row_for(tunings, key.size);
    choose_block(source, tuning.block);
    source.add_policy(TilePolicy{choose_items_per_lane(request, tuning.items_per_lane, 8)});
    source.add_policy(SearchPolicy{.is_upper = request.is_on(role::upper),
                                   .key_bytes = static_cast<u32>(key.size),
                                   .has_ordered_kernel = has_ordered_kernel});
}

Launch lay_out_direct(SearchLaunch& launch, const Run& run, u64 key_size, u32 multiprocessors) {
    const auto& block = run.policy<BlockPolicy>();
    const u64 blocks =
        smaller<u64>(divide_up(launch.values, items_per_block(run)), u64{multiprocessors} * block.blocks_per_sm);
    // Filling more nodes of the tree than the block has values would not pay.
    launch.shared_steps = floor_log2(std::min({tree_bytes / key_size, launch.items, launch.values / blocks}));
    return {.blocks = static_cast<u32>(blocks),
            .threads_per_block = threads_in(block),
            .shared_bytes = static_cast<u32>(key_size << launch.shared_steps)};
}

Launch lay_out_ordered(SearchLaunch& launch, u64 key_size, CUdevice device) {
    launch.shared_steps = floor_log2(tree_bytes / key_size);
    const u64 fixed_bytes = (key_size << launch.shared_steps) + search_parts * sizeof(u32);
    const u64 bytes_per_value = round_up(key_size, sizeof(u32)) + sizeof(u16);
    const u64 most_bytes = most_shared_bytes_per_block(device);
    const u64 room = (most_bytes - smaller(bytes_left_for_cache, most_bytes / 4) - fixed_bytes) / bytes_per_value;
    const u64 largest_batch = smaller<u64>(room, 1 << 16) / warp_lanes * warp_lanes;
    // Equal batches keep the blocks in step.
    const u32 blocks = multiprocessor_count(device);
    const u64 batches = round_up(divide_up(launch.values, largest_batch), blocks);
    launch.batch = static_cast<u32>(round_up(divide_up(launch.values, batches), warp_lanes));
    return {.blocks = blocks,
            .threads_per_block = OrderedSearchBlock::warps_per_block * warp_lanes,
            .shared_bytes = static_cast<u32>(fixed_bytes + launch.batch * bytes_per_value)};
}

void enqueue(Run& run) {
    const u64 count = run.call[role::count];
    const u64 value_count = run.call[role::value_count];
    if (!run.prepare())
        return;
    require_room_for(run, role::out, count);
    if (value_count == 0)
        return;

    const CUdevice device = current_device();
    const u32 multiprocessors = multiprocessor_count(device);
    const auto& policy = run.policy<SearchPolicy>();
    const bool orders = policy.has_ordered_kernel != 0 && count >> 32 == 0 &&
                        count * policy.key_bytes >= multiprocessors * fewest_ordered_bytes_per_multiprocessor &&
                        value_count >= multiprocessors * smallest_batch;
    SearchLaunch& launch = run.set(launch_parameter, {count, value_count});
    if (orders)
        run.launch(ordered_kernel, lay_out_ordered(launch, policy.key_bytes, device));
    else
        run.launch(direct_kernel, lay_out_direct(launch, run, policy.key_bytes, multiprocessors));
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(binary_search);

} // namespace jitprim
