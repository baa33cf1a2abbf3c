#include "algorithms/folding.hpp"
#include "algorithms/list.hpp"
#include "algorithms/tuning.hpp"
#include "kernels/warp_reduce_launch.cuh"
#include "runtime/error.hpp"

namespace jitprim {
namespace role {

constexpr Role<uint32_t> width{"width"};
constexpr Role<uint32_t> valid_lanes{"valid_lanes"};
constexpr IteratorRole head_flags{"head_flags"};
constexpr IteratorRole tail_flags{"tail_flags"};

} // namespace role
namespace {

// The items after the valid lanes of the last group are not read.
Reach each_valid_item(const Run& run) {
    const u64 count = run.call[role::count];
    const u32 width = run.call[role::width];
    const u32 valid_lanes = run.call[role::valid_lanes];
    const u64 last_group = count == 0 ? 0 : (count - 1) / width * width;
    return exactly(valid_lanes == 0 ? count : smaller(count, last_group + valid_lanes));
}

Reach each_total(const Run& run) {
    const u64 count = run.call[role::count];
    const u64 groups = divide_up(count, run.call[role::width]);
    const bool has_flags = run.call.find(role::head_flags) != nullptr || run.call.find(role::tail_flags) != nullptr;
    return {groups, has_flags ? count : groups};
}

using Args = jitprim_warp_reduce_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(in).required().reads(each_valid_item),
                   JITPRIM_MEMBER(out).required().writes(each_total), JITPRIM_MEMBER(head_flags).reads(each_valid_item),
                   JITPRIM_MEMBER(tail_flags).reads(each_valid_item), JITPRIM_MEMBER(count), JITPRIM_MEMBER(width),
                   JITPRIM_MEMBER(valid_lanes), JITPRIM_MEMBER(op).required(), JITPRIM_MEMBER(accumulator));

constexpr Computed<WarpReduceLaunch> launch_parameter{Role<WarpReduceLaunch>{"launch"}};

JITPRIM_POLICY(FlagsPolicy, has_flags, flags_tails);

constexpr u32 widest_group = 2 * warp_lanes;

// With more work than this many blocks can take at once, each warp loops.
constexpr u64 most_blocks = 1 << 16;
constexpr u64 most_counted_blocks = 1 << 14;

Parameter spell_flags(SourceWriter& source, const Request& request) {
    const bool flags_tails = request.has(role::tail_flags);
    if (request.has(role::head_flags) && flags_tails)
        throw_invalid("head_flags and tail_flags are both given");
    const IteratorRole flags = flags_tails ? role::tail_flags : role::head_flags;
    source.add_policy(FlagsPolicy{.has_flags = request.has(flags), .flags_tails = flags_tails});
    if (!request.has(flags))
        return spell_discard(uint8_type);
    if (request[flags].value.kind != CCCL_BOOLEAN)
        require_integers(flags.name, request[flags].value);
    return spell_input(source, flags).parameter;
}

void design(SourceWriter& source, const Request& request) {
    Folding folding(source);
    if (request.has(role::accumulator) && request[role::accumulator].is_storage())
        throw_invalid(
            "accumulator must be primitive here: for a struct, leave it out, and transform `in` and `out` if need be");
    source.include("kernels/warp_reduce.cuh");
    source.parameter("source", spell_source(folding.items(), folding.accumulator()));
    source.parameter("results", folding.results());
    source.parameter("op", folding.op());
    source.parameter("flags", spell_flags(source, request));
    source.parameter("count", spell_count(source, {role::in, role::head_flags, role::tail_flags}));
    source.parameter("launch", launch_parameter.as("WarpReduceLaunch"));
    source.kernel("jitprim_warp_reduce_groups", "WarpReduceKernel");
    choose_block(source, {.warps_per_block = 8, .blocks_per_sm = folding.widest_value() <= 8 ? 8U : 1U});
    choose_items_per_lane(request, 1, 1);
}

void enqueue(Run& run) {
    const u64 count = run.call[role::count];
    const u32 width = run.call[role::width];
    const u32 valid_lanes = run.call[role::valid_lanes];
    if (width == 0 || width > widest_group)
        throw_invalid("width is {}, and must be 1 to {}", width, widest_group);
    if (valid_lanes > width)
        throw_invalid("valid_lanes is {}, more than the width of {}", valid_lanes, width);
    if (!run.prepare() || count == 0)
        return;

    const WarpReduceLaunch& launch = run.set(launch_parameter, {.count = count,
                                                                .groups = divide_up(count, width),
                                                                .width = width,
                                                                .valid_lanes = valid_lanes == 0 ? width : valid_lanes,
                                                                .groups_per_warp = larger(warp_lanes / width, 1U)});
    const auto& block = run.policy<BlockPolicy>();
    const u64 blocks = divide_up(launch.groups, u64{block.warps_per_block} * launch.groups_per_warp);
    run.launch(0,
               {.blocks = static_cast<u32>(smaller(blocks, run.call.has_counts() ? most_counted_blocks : most_blocks)),
                .threads_per_block = threads_in(block)});
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(warp_reduce);

} // namespace jitprim
