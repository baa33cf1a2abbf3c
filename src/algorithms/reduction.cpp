#include "algorithms/reduction.hpp"

#include "runtime/error.hpp"

#include <algorithm>
#include <bit>

namespace jitprim {
namespace {

void require_convertible(std::string_view from_role, const Type& from, std::string_view to_role, const Type& to) {
    if ((from.is_storage() || to.is_storage()) && !from.is_same_as(to))
        throw_unbuildable("{} has {}, which does not convert to the type of {}, {}", from_role, describe(from), to_role,
                          describe(to));
}

Type accumulator_type(const Request& request) {
    Type accumulator = as_variable(request.types["init"]);
    for (const char* role : {"in", "out"}) {
        if (const Type& other = request.iterators[role].value; other.is_same_as(accumulator))
            accumulator.alignment = larger(accumulator.alignment, other.alignment);
    }
    return accumulator;
}

} // namespace

u64 widest_value(const Request& request) {
    return larger(request.iterators["in"].value.size, request.types["init"].size);
}

void spell_reduction(SourceWriter& source, const Request& request) {
    const Iterator& in = request.iterators["in"];
    const Iterator& out = request.iterators["out"];
    const Type accumulator = accumulator_type(request);
    require_convertible("in", in.value, "init", accumulator);
    require_convertible("init", accumulator, "out", out.value);
    source.alias("Input", fmt::format("Source<{}, {}>", source.iterator(in), spell(accumulator)));
    source.alias("Output", fmt::format("Sink<{}, {}>", source.iterator(out), spell(accumulator)));
    source.alias("Op", source.binary_operator("op", request.operators["op"], accumulator));
}

void choose_streaming_tile(Settings& policy, const Request& request) {
    // With 64 bytes a lane in flight, a full multiprocessor has more than the 48 KiB that hide an H200's latency.
    constexpr u64 bytes_in_flight = 64;
    const Iterator& in = request.iterators["in"];
    const bool loads_vectors = in.is_pointer && vector_bytes % in.value.size == 0 && widest_value(request) <= 32;
    const u64 vector_items = loads_vectors ? vector_bytes / in.value.size : 1;
    const u64 row_bytes = larger(vector_items * in.value.size, request.types["init"].size);
    policy.add("rows", static_cast<u32>(std::bit_floor(std::clamp<u64>(bytes_in_flight / row_bytes, 1, 16))));
    policy.add("vector_items", static_cast<u32>(vector_items));
}

u64 streaming_tile_items(const Settings& policy) {
    return u64{policy["rows"]} * policy["vector_items"] * warp_lanes;
}

void add_arguments(Arguments& arguments, const Reduction& reduction, bool reads, bool writes) {
    arguments.add("in", reduction.in, reads);
    arguments.add("out", reduction.out, writes);
    arguments.add("init", reduction.init);
    arguments.add("op", reduction.op);
}

bool can_overlap_launches(const Plan& plan) {
    return plan.request().target >= 90;
}

} // namespace jitprim
