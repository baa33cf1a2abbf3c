#include "algorithms/list.hpp"
#include "algorithms/radix_passes.hpp"
#include "kernels/group_by_launch.cuh"
#include "runtime/context.hpp"
#include "runtime/error.hpp"
#include "runtime/range_faults.hpp"

#include <bit>

namespace jitprim {
namespace role {

constexpr IteratorRole offsets_out{"offsets_out"};
constexpr IteratorRole order_out{"order_out"};
constexpr IteratorRole counts_out{"counts_out"};
constexpr IteratorRole inverse_out{"inverse_out"};
constexpr Mode by_index{"by_index"};

} // namespace role
namespace {

Reach each_offset(const Run& run) {
    if (run.request.is_on(role::by_index))
        return exactly(run.call[role::size] + 1);
    return {each_run(run).least + 1, each_run(run).most + 1};
}

using Args = jitprim_group_by_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(keys).required().reads(each_item), JITPRIM_MEMBER(count),
                   JITPRIM_MEMBER(keys_out).writes(each_run), JITPRIM_MEMBER(offsets_out).writes(each_offset),
                   JITPRIM_MEMBER(order_out).writes(each_item), JITPRIM_MEMBER(counts_out).writes(each_run),
                   JITPRIM_MEMBER(inverse_out).writes(each_item), JITPRIM_MEMBER(count_out).writes(always<1>),
                   JITPRIM_MEMBER(by_index), JITPRIM_MEMBER(size), JITPRIM_MEMBER(wide_positions));

constexpr Computed<GroupByLaunch> launch_parameter{Role<GroupByLaunch>{"launch"}};
constexpr Computed<Bound> groups_parameter{Role<Bound>{"bound of the indices"}};

enum Kernel : u32 {
    offsets_kernel = after_radix_kernels,
    count_heads_kernel = offsets_kernel,
    write_groups_kernel,
    inverse_kernel
};

// The sort moves keys of `sorted_key_bytes`, and positions of `position_bytes`. The latter is 0 if no output needs
// positions.
JITPRIM_POLICY(GroupPolicy, sorted_key_bytes, position_bytes, has_inverse, has_counts);

// An inverse of up to this many items per multiprocessor stays in the L2 cache as a whole.
constexpr u64 inverse_items_per_multiprocessor = 32 << 10;

void check_outputs(const Request& request) {
    if (!request.is_on(role::by_index))
        return;
    require_integers(role::keys.name, request[role::keys].value);
    for (const IteratorRole role : {role::keys_out, role::counts_out, role::inverse_out, role::count_out}) {
        if (request.has(role))
            throw_invalid("{} cannot be given with by_index", role.name);
    }
}

void design(SourceWriter& source, const Request& request) {
    require_number_keys(request);
    check_outputs(request);
    Parts parts(source);
    const bool by_index = request.is_on(role::by_index);
    const bool has_inverse = request.has(role::inverse_out);
    const bool has_positions = has_inverse || request.has(role::order_out);
    const Type key = by_index ? uint32_type : parts.type(role::keys);
    const Type position = request.is_on(role::wide_positions) ? uint64_type : uint32_type;
    const auto keys = [&] {
        if (!by_index)
            return parts.input(role::keys);
        return spell_source(nest("TransformInput<{}, {}, {}, u32>", spell_input(source, role::keys).parameter,
                                 groups_parameter.as("GroupOfIndex"), spell(parts.type(role::keys))),
                            key);
    };

    // The last pass writes the order itself, unless the kernel that writes the inverse has to read it.
    source.include("kernels/group_by.cuh");
    source.parameter("count", spell_count(source, {role::keys, role::order_out, role::inverse_out}));
    write_radix_kernels(source,
                        {.keys = keys(),
                         .values = spell_source(nest("Positions<{}>", spell(position)), position),
                         .keys_out = spell_sorted_keys(key),
                         .values_out = has_inverse ? spell_sorted_values(position) : parts.numbers(role::order_out),
                         .key = key,
                         .value = has_positions ? std::optional(position) : std::nullopt});
    source.parameter("order_out", has_inverse ? parts.numbers(role::order_out) : spell_discard(uint8_type));
    source.parameter("keys_out", parts.output(role::keys_out, role::keys));
    for (const IteratorRole role : {role::offsets_out, role::counts_out, role::inverse_out, role::count_out})
        source.parameter(role.name, parts.numbers(role));
    source.parameter("launch", launch_parameter.as("GroupByLaunch"));
    if (by_index) {
        source.kernel("jitprim_find_offsets", "FindOffsets");
    } else {
        source.kernel("jitprim_count_heads", "CountHeads");
        source.kernel("jitprim_write_groups", "WriteGroups");
    }
    if (has_inverse)
        source.kernel("jitprim_write_inverse", "WriteInverse");
    source.add_policy(GroupPolicy{.sorted_key_bytes = static_cast<u32>(key.size),
                                  .position_bytes = has_positions ? static_cast<u32>(position.size) : 0,
                                  .has_inverse = has_inverse,
                                  .has_counts = request.has(role::counts_out)});
}

void check_sizes(const Run& run) {
    const u64 count = run.call[role::count];
    if (run.call[role::size] > (run.request.is_on(role::by_index) ? ~0U : 0))
        throw_invalid("size is {}, and must be below 2^32 with by_index, and 0 without", run.call[role::size]);
    if (run.policy<GroupPolicy>().position_bytes == sizeof(u32) && count > u64{1} << 32)
        throw_invalid("the count of {} needs wide_positions", count);
    for (const IteratorRole role :
         {role::offsets_out, role::order_out, role::counts_out, role::inverse_out, role::count_out}) {
        if (run.request.has(role))
            require_room_for(run, role, count);
    }
}

void enqueue(Run& run) {
    check_sizes(run);
    const auto& policy = run.policy<GroupPolicy>();
    const u64 count = run.call[role::count];
    const u64 size = run.call[role::size];
    const bool by_index = run.request.is_on(role::by_index);
    const u32 multiprocessors = multiprocessor_count(current_device());
    const u32 share_blocks =
        std::clamp(blocks_for(count, group_by_warps * group_by_rows * warp_lanes), 1U, 4 * multiprocessors);

    // An index out of range sorts as `size`.
    ScratchLayout layout;
    const RadixPasses sort(run,
                           {.items = count,
                            .end_bit = by_index ? static_cast<u32>(std::bit_width(size)) : 8 * policy.sorted_key_bytes,
                            .nans = nans_on_top(run.call[role::keys].value),
                            .moves_values = policy.position_bytes != 0},
                           layout);
    const SpareArrays keys(layout, sort, policy.sorted_key_bytes);
    const SpareArrays positions =
        policy.has_inverse != 0 ? SpareArrays(layout, sort, policy.position_bytes)
                                : SpareArrays(layout, sort, policy.position_bytes, run.call.find(role::order_out));
    const auto heads = layout.add(by_index ? 0 : u64{share_blocks} * group_by_warps * sizeof(u64));
    const bool has_windows =
        policy.has_inverse != 0 && count <= ~0U && count > inverse_items_per_multiprocessor * multiprocessors;
    const auto entries = layout.add(has_windows ? count * sizeof(InverseEntry) : 0);
    const auto window_sizes = layout.add(has_windows ? inverse_windows * sizeof(u32) : 0);
    const auto first_entries = layout.add(has_windows ? u64{share_blocks} * inverse_windows * sizeof(u32) : 0);
    if (!run.prepare(layout))
        return;

    std::byte* const scratch = run.acquire_scratch();
    GroupByLaunch& launch =
        run.set(launch_parameter, {.items = count, .heads = reinterpret_cast<u64*>(scratch + heads), .groups = size});
    if (has_windows) {
        launch.entries = reinterpret_cast<InverseEntry*>(scratch + entries);
        launch.window_sizes = reinterpret_cast<u32*>(scratch + window_sizes);
        launch.first_entries = reinterpret_cast<u32*>(scratch + first_entries);
        launch.window_bits = static_cast<u32>(std::bit_width((count - 1) / inverse_windows));
        enqueue_zeroing(launch.window_sizes, inverse_windows * sizeof(u32), run.stream);
    }
    if (by_index)
        run.set(groups_parameter, bound_of(size, RangeFault::group));
    sort.enqueue(run, scratch, keys, positions);

    constexpr u32 threads = group_by_warps * warp_lanes;
    const auto launch_next = [&](Kernel kernel, u32 blocks) {
        run.launch(kernel, {.blocks = blocks, .threads_per_block = threads, .overlaps_previous = count != 0});
    };
    if (by_index)
        return launch_next(offsets_kernel, blocks_for(size + 1, threads));
    launch_next(count_heads_kernel, share_blocks);
    launch_next(write_groups_kernel, share_blocks);
    if (has_windows)
        launch_next(inverse_kernel, blocks_for(count, inverse_entries_per_thread * threads));
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(group_by);

} // namespace jitprim
