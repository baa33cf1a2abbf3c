#include "algorithms/list.hpp"
#include "algorithms/parts.hpp"
#include "algorithms/row_tiles.hpp"
#include "algorithms/tuning.hpp"
#include "jit/spell_operators.hpp"
#include "kernels/transform_launch.cuh"

#include <bit>

namespace jitprim {
namespace role {

constexpr IteratorRole in2{"in2"};

} // namespace role
namespace {

using Args = jitprim_transform_args;
constexpr auto members = table_of<Args>(JITPRIM_MEMBER(in).required().reads(each_item, InPlace::items).or_rows(),
                                        JITPRIM_MEMBER(in2).reads(each_item, InPlace::items).or_rows(),
                                        JITPRIM_MEMBER(out).required().writes(each_item, InPlace::items).or_rows(),
                                        JITPRIM_MEMBER(count), JITPRIM_MEMBER(op).required());

constexpr Computed<TransformLaunch> launch_parameter{Role<TransformLaunch>{"launch"}};

// A lane takes `vectors_per_lane` times `vector_items` consecutive items.
JITPRIM_POLICY(TransformPolicy, is_binary, vectors_per_lane, vector_items);

// The bytes that one thread has in flight. On sm_90, more than one vector is slower, and so are larger blocks.
constexpr u64 bytes_in_flight = 16;
constexpr u32 warps_per_block = 4;

// How many consecutive items a lane takes: a vector of the widest, if all parts are arrays that can be so aligned.
u32 vector_items_for(const Request& request) {
    u64 widest = 1;
    for (const auto& [label, iterator] : request.iterators.entries) {
        const Iterator& array = iterator.fetcher();
        if (!array.is_array() || array.value.element_alignment() != array.value.size)
            return 1;
        widest = larger(widest, array.value.size);
    }
    return static_cast<u32>(larger<u64>(vector_bytes / widest, 1));
}

// A unary transform is a copy from a transformed input. Only a binary one leaves its operator to the kernel.
void write_operands(SourceWriter& source, Parts& parts) {
    const Request& request = source.request();
    const Type& result = parts.type(role::out);
    if (!request.has(role::in2)) {
        const SpelledIterator results = transform_input(source, spell_input(source, role::in), role::op, result);
        return source.parameter("left", spell_source(results.parameter, result));
    }
    source.parameter("left", parts.input(role::in));
    source.parameter("op", spell_binary(source, role::op.name, request[role::op], parts.type(role::in),
                                        parts.type(role::in2), {"result", result})
                               .filled_by(role::op));
}

// Whether all parts are arrays, and one of them has items that a lane cannot move with one instruction.
bool has_awkward_arrays(const Request& request) {
    constexpr u64 widest_staged = 256;
    bool is_awkward = false;
    for (const auto& [label, iterator] : request.iterators.entries) {
        const Iterator& array = iterator.fetcher();
        if (!array.is_array() || array.value.size > widest_staged || array.value.element_alignment() > vector_bytes)
            return false;
        is_awkward |= array.value.element_alignment() != array.value.size;
    }
    return is_awkward && !has_overrides(request);
}

void design_for_structs(SourceWriter& source, const Request& request) {
    constexpr u64 bytes_per_lane = 64; // measured on sm_90
    const auto type_of = [&](IteratorRole role) { return request[role].fetcher().value; };
    std::vector<Type> tiles{type_of(role::in)};
    if (request.has(role::in2))
        tiles.push_back(type_of(role::in2));
    if (type_of(role::out) != tiles.front())
        tiles.push_back(type_of(role::out));
    const u64 widest = std::ranges::max(tiles, {}, &Type::size).size;
    const auto items_per_lane = static_cast<u32>(std::bit_floor(std::clamp<u64>(bytes_per_lane / widest, 1, 32)));
    u64 bytes_per_warp = u64{2} * vector_bytes; // for the tiles that are left out
    for (const Type& type : tiles)
        bytes_per_warp += round_up(tile_bytes(type, items_per_lane), vector_bytes);

    source.include("kernels/transform_structs.cuh");
    source.kernel("jitprim_transform_tiles", "TransformStructs");
    const auto warps = static_cast<u32>(smaller<u64>(warps_per_block, most_static_shared_bytes / bytes_per_warp));
    choose_block(source, {.warps_per_block = warps, .blocks_per_sm = 1});
    source.add_policy(
        TransformPolicy{.is_binary = request.has(role::in2), .vectors_per_lane = items_per_lane, .vector_items = 1});
}

void design_for_rows(SourceWriter& source, const Request& request) {
    source.include("kernels/row_transform.cuh");
    source.kernel("jitprim_transform_rows", "RowTransform");
    write_row_tiles(source, request[role::out].value.size);
    source.add_policy(TransformPolicy{.is_binary = request.has(role::in2)});
}

void design(SourceWriter& source, const Request& request) {
    Parts parts(source);
    write_operands(source, parts);
    source.parameter("right", parts.input(role::in2));
    source.parameter("results", parts.output(role::out, role::out));
    source.parameter("count", spell_count(source, {role::in, role::in2, role::out}));
    if (has_rows(request))
        return design_for_rows(source, request);
    source.parameter("launch", launch_parameter.as("TransformLaunch"));
    if (has_awkward_arrays(request))
        return design_for_structs(source, request);

    source.include("kernels/transform.cuh");
    source.kernel("jitprim_transform_tiles", "Transform");
    const u64 fetched_bytes = parts.fetched_bytes(role::in) + parts.fetched_bytes(role::in2);
    const bool is_small = fetched_bytes + parts.type(role::out).size <= 32;
    const u32 widest_vector = vector_items_for(request);
    const bool is_counted = has_count(request, {role::in, role::in2, role::out});
    const auto vectors = static_cast<u32>(
        std::bit_floor(std::clamp<u64>(bytes_in_flight / (widest_vector * fetched_bytes), 1, is_small ? 8 : 1)));
    const u32 items_per_lane = choose_items_per_lane(request, vectors * widest_vector, 16 * widest_vector);
    const u32 vector_items = smaller(items_per_lane, widest_vector);
    const BlockPolicy block =
        choose_block(source, {.warps_per_block = is_counted ? 2 * warps_per_block : warps_per_block,
                              .blocks_per_sm = !is_small    ? 2U
                                               : is_counted ? 4U
                                                            : 8U});
    source.add_policy(TransformPolicy{.is_binary = request.has(role::in2),
                                      .vectors_per_lane = items_per_lane / vector_items,
                                      .vector_items = vector_items});
    const u64 turns = is_counted ? counted_transform_tiles : 1;
    if (vector_items > 1)
        require_shared_memory(block, turns * fetched_bytes * items_per_lane * warp_lanes, turns * 4 * cache_line_bytes);
}

void enqueue(Run& run) {
    if (has_rows(run.request))
        return enqueue_row_tiles(run, Strips::one_a_warp);
    const u64 count = run.call[role::count];
    if (!run.prepare() || count == 0)
        return;
    const auto& policy = run.policy<TransformPolicy>();
    const u32 threads = threads_in(run.policy<BlockPolicy>());
    const u32 tile_items = threads * policy.vectors_per_lane * policy.vector_items;
    const Items& out = run.call[role::out];
    const u64 items_into_line = out.address() % cache_line_bytes / out.value.size;
    const auto shift = static_cast<u32>(policy.vector_items == 1 ? 0 : items_into_line % tile_items);
    run.set(launch_parameter, {count, shift});
    const u32 turns = run.call.has_counts() && !has_awkward_arrays(run.request) ? counted_transform_tiles : 1;
    run.launch(0,
               {.blocks = blocks_for(larger(count, count + shift), turns * tile_items), .threads_per_block = threads});
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(transform);

} // namespace jitprim
