#include "algorithms/search.hpp"

#include "algorithms/parts.hpp"
#include "algorithms/tuning.hpp"
#include "kernels/search_launch.cuh"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <cccl/c/serialization.h>

#include <array>
#include <bit>

namespace jitprim {
namespace {

constexpr std::array tunings{
    TileTuning{4, 4, 16, 3},  //
    TileTuning{8, 4, 16, 2},  //
    TileTuning{32, 2, 16, 2}, //
    TileTuning{limits::key_bytes, 1, 8, 1},
};

enum KernelIndex : u32 { direct_kernel, ordered_kernel };

constexpr u64 tree_bytes = 16 << 10;

// Ordering the values pays once the items far outgrow the L1 cache, if there are enough values to fill the parts.
constexpr u64 largest_ordered_key = 8;
constexpr u64 fewest_ordered_bytes_per_multiprocessor = 28 << 10;
constexpr u64 smallest_batch = 4096;

// A batch takes its shared memory from the L1 cache, whose lines the loads in flight need.
constexpr u64 bytes_left_for_cache = 32 << 10;

u32 floor_log2(u64 number) {
    return static_cast<u32>(std::bit_width(number | 1)) - 1;
}

// That kernel's block has one shape, which an override cannot change.
bool has_ordered_kernel(const Request& request) {
    return request.iterators["sorted"].value.size <= largest_ordered_key &&
           request.modes.find(overrides::threads) == nullptr && request.modes.find(overrides::blocks) == nullptr;
}

Recipe design_search(const Request& request) {
    if (request.is_compatible && request.links_later)
        throw_invalid("op has a name and no code, and a binary search cannot be linked later");
    SourceWriter source;
    PartWriter parts(source, request);
    const Type& key = parts.key_type("sorted");
    source.include("kernels/search.cuh");
    source.alias("Items", parts.input("sorted"));
    source.alias("Values", parts.input("values", "sorted"));
    source.alias("Output", parts.numbers("out"));
    source.alias("Less", parts.comparison("op", key));
    source.alias("Arguments", "SearchArguments<Items, Values, Output, Less>");
    source.alias("Direct", "Search<Arguments, Policy>");
    source.kernel("jitprim_binary_search", "Direct");
    if (has_ordered_kernel(request)) {
        source.alias("Ordered", "SearchInOrder<Arguments, Policy>");
        source.kernel("jitprim_binary_search_in_order", "Ordered");
    }

    Settings policy;
    const TileTuning& tuning = row_for(tunings, key.size);
    choose_block(policy, request, tuning.warps_per_block, tuning.blocks_per_sm);
    policy.add("items_per_lane", choose_items_per_thread(request, tuning.items_per_thread, 8));
    policy.add("is_upper", request.modes.value_or("upper", 0) != 0);
    return std::move(source).finish(std::move(policy));
}

Launch lay_out_direct(SearchLaunch& launch, const Settings& policy, u64 key_size, u32 multiprocessors) {
    const u32 threads = threads_per_block(policy);
    const u64 blocks = smaller<u64>(divide_up(launch.values, u64{threads} * policy["items_per_lane"]),
                                    u64{multiprocessors} * policy["blocks_per_sm"]);
    // A block's tree is worth no more nodes than the block has values.
    launch.shared_steps = floor_log2(std::min({tree_bytes / key_size, launch.items, launch.values / blocks}));
    return {.blocks = static_cast<u32>(blocks),
            .threads_per_block = threads,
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

} // namespace

const Algorithm binary_search_algorithm{"binary_search", CCCL_SERIALIZATION_ALGO_BINARY_SEARCH, design_search};

void describe(RequestBuilder& builder, const SearchCall& call) {
    builder.add("sorted", call.sorted);
    builder.add("values", call.values);
    builder.add("out", call.out);
    builder.add("op", call.op);
    if (call.is_upper)
        builder.set_mode("upper", 1);
}

void run(const Plan& plan, const SearchCall& call, Scratch& scratch, CUstream stream) {
    if (scratch.answer_query({}))
        return;
    const Settings& policy = plan.policy();
    if (!plan.request().is_compatible && call.is_upper != (policy["is_upper"] != 0))
        throw_invalid("upper is {}, and the plan was compiled for the other bound", call.is_upper);
    const bool has_values = call.value_count != 0;
    Arguments arguments(plan.request());
    arguments.add("sorted", call.sorted, has_values && call.count != 0);
    arguments.add("values", call.values, has_values);
    add_numbers(arguments, plan.request(), "out", call.out, call.count, has_values);
    arguments.add("op", call.op);
    if (!has_values)
        return;

    const CUdevice device = current_device();
    const u32 multiprocessors = multiprocessor_count(device);
    const u64 key_size = plan.request().iterators["sorted"].value.size;
    const bool orders = has_ordered_kernel(plan.request()) && call.count >> 32 == 0 &&
                        call.count * key_size >= multiprocessors * fewest_ordered_bytes_per_multiprocessor &&
                        call.value_count >= multiprocessors * smallest_batch;
    SearchLaunch& search = arguments.append(SearchLaunch{call.count, call.value_count});
    Launch launch =
        orders ? lay_out_ordered(search, key_size, device) : lay_out_direct(search, policy, key_size, multiprocessors);
    launch.kernel = plan.load().kernel(orders ? ordered_kernel : direct_kernel);
    launch.stream = stream;
    enqueue(launch, arguments);
}

} // namespace jitprim
