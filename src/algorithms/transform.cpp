#include "algorithms/transform.hpp"

#include "algorithms/extent.hpp"
#include "algorithms/parts.hpp"
#include "algorithms/tuning.hpp"
#include "jit/adapters.hpp"
#include "jit/spell_operators.hpp"
#include "kernels/transform_launch.cuh"
#include "runtime/error.hpp"

#include <cccl/c/serialization.h>

#include <bit>

namespace jitprim {
namespace {

// Of a thread. On sm_90, more than one vector is slower, and so are larger blocks.
constexpr u64 bytes_in_flight = 16;
constexpr u32 warps_per_block = 4;

// How many consecutive items a thread takes: a vector of the widest, if all parts are arrays that can be so aligned.
u32 vector_items_for(const Request& request) {
    u64 widest = 1;
    for (const auto& [role, iterator] : request.iterators.entries) {
        const Iterator& array = fetcher_of(iterator);
        if (array.kind != IteratorKind::pointer || array.value.element_alignment() != array.value.size)
            return 1;
        widest = larger(widest, array.value.size);
    }
    return static_cast<u32>(larger<u64>(vector_bytes / widest, 1));
}

Recipe design_transform(const Request& request) {
    SourceWriter source;
    PartWriter parts(source, request);
    const Operator& op = request.operators["op"];
    const Type& result = parts.type("out");
    source.include("kernels/transform.cuh");
    source.alias("Left", parts.input("in"));
    source.alias("Right", parts.input("in2"));
    source.alias("Output", parts.output("out", "out"));
    source.alias("Op", parts.has("in2") ? spell_binary(source, "op", op, parts.type("in"), parts.type("in2"), result)
                                        : spell_unary(source, "op", op, parts.type("in"), result));
    source.alias("Tiles", "Transform<Left, Right, Output, Op, Policy>");
    source.kernel("jitprim_transform_tiles", "Tiles");

    const u64 fetched_bytes = parts.fetched_bytes("in") + parts.fetched_bytes("in2");
    const bool is_small = fetched_bytes + result.size <= 32;
    const u32 widest_vector = vector_items_for(request);
    const auto rows = static_cast<u32>(
        std::bit_floor(std::clamp<u64>(bytes_in_flight / (widest_vector * fetched_bytes), 1, is_small ? 8 : 1)));
    const u32 items = choose_items_per_thread(request, rows * widest_vector, 16 * widest_vector);
    const u32 vector_items = smaller(items, widest_vector);
    Settings policy;
    choose_block(policy, request, warps_per_block, is_small ? 8 : 2);
    policy.add("is_binary", parts.has("in2"));
    policy.add("vector_items", vector_items);
    policy.add("rows", items / vector_items);
    if (vector_items > 1)
        require_shared_memory(policy, fetched_bytes * items * warp_lanes, u64{4} * cache_line_bytes);
    return std::move(source).finish(std::move(policy));
}

} // namespace

const Algorithm transform_algorithm{"transform", CCCL_SERIALIZATION_ALGO_TRANSFORM, design_transform};

void describe(RequestBuilder& builder, const TransformCall& call) {
    builder.add("in", call.in);
    builder.add("in2", call.in2);
    builder.add("out", call.out);
    builder.add("op", call.op);
}

void run(const Plan& plan, const TransformCall& call, Scratch& scratch, CUstream stream) {
    if (scratch.answer_query({}))
        return;
    const bool has_items = call.count != 0;
    Arguments arguments(plan.request());
    arguments.add("in", call.in, has_items);
    arguments.add_or_discard("in2", call.in2, has_items);
    arguments.add("out", call.out, has_items);
    arguments.add("op", call.op);
    if (!has_items)
        return;
    const Extent out = extent_of(plan.request(), "out", call.out, call.count);
    for (const auto& [role, input] : {std::pair{"in", call.in}, {"in2", call.in2}}) {
        if (const Extent in = extent_of(plan.request(), role, input, call.count); in.overlaps(out) && in != out)
            throw_invalid("out overlaps {}: in place, they need the same address and size of item", role);
    }

    const Settings& policy = plan.policy();
    const u32 threads = threads_per_block(policy);
    const u32 tile_items = threads * policy["rows"] * policy["vector_items"];
    const u64 items_into_line = reinterpret_cast<u64>(call.out->state) % cache_line_bytes / call.out->value_type.size;
    const auto shift = static_cast<u32>(policy["vector_items"] == 1 ? 0 : items_into_line % tile_items);
    const u32 blocks = blocks_for(larger(call.count, call.count + shift), tile_items);
    arguments.append(TransformLaunch{call.count, shift});
    enqueue({.kernel = plan.load().kernel(0), .blocks = blocks, .threads_per_block = threads, .stream = stream},
            arguments);
}

} // namespace jitprim
