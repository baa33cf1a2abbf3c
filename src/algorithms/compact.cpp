#include "algorithms/compact.hpp"

#include "algorithms/grid_scan.hpp"
#include "algorithms/parts.hpp"
#include "algorithms/tags.hpp"
#include "runtime/error.hpp"

#include <cccl/c/serialization.h>

namespace jitprim {
namespace {

// Which parts of a request the kernel takes for what. Any but `keys` may name one that is left out.
struct Roles {
    std::string_view keys;
    std::string_view values;
    std::string_view keys_out;
    std::string_view values_out;
};

Recipe design_compact(SourceWriter& source, const Request& request, const Roles& roles, const std::string& test,
                      bool tests_neighbours) {
    PartWriter parts(source, request);
    source.include("kernels/compact.cuh");
    source.alias("Keys", parts.input(roles.keys));
    source.alias("Values", parts.input(roles.values));
    source.alias("KeysOut", parts.output(roles.keys_out, roles.keys));
    source.alias("ValuesOut", parts.output(roles.values_out, roles.values));
    source.alias("CountOut", parts.numbers("count_out"));
    source.alias(
        "Tiles",
        fmt::format("Compact<CompactArguments<Keys, Values, KeysOut, ValuesOut, CountOut, {}>, Policy>", test));
    source.kernel(tests_neighbours ? "jitprim_unique_by_key_tiles" : "jitprim_select_tiles", "Tiles");

    Settings policy;
    policy.add("tests_neighbours", tests_neighbours);
    policy.add("has_values", parts.has(roles.values));
    policy.add("writes_keys", parts.has(roles.keys_out));
    GridScanTypes types{
        {parts.type(roles.keys)}, sizeof(u64), parts.fetched_bytes(roles.keys) + parts.fetched_bytes(roles.values)};
    if (parts.has(roles.values))
        types.in_tiles.push_back(parts.type(roles.values));
    choose_grid_scan(policy, request, types);
    return std::move(source).finish(std::move(policy));
}

Recipe design_select(const Request& request) {
    SourceWriter source;
    PartWriter parts(source, request);
    if (parts.has("flags") == (request.operators.find("predicate") != nullptr))
        throw_invalid("one of predicate and flags must be given, and not both");
    if (!parts.has("flags"))
        return design_compact(source, request, {.keys = "in", .keys_out = "out"},
                              parts.predicate("predicate", parts.type("in")), false);
    if (parts.type("flags").is_storage())
        throw_unbuildable("flags has {}, and must have a primitive type", describe(parts.type("flags")));
    return design_compact(source, request, {.keys = "flags", .values = "in", .values_out = "out"},
                          fmt::format("BuiltinOperator<Builtin::identity, {}>", spell(parts.type("flags"))), false);
}

Recipe design_unique(const Request& request) {
    SourceWriter source;
    PartWriter parts(source, request);
    require_values_paired(request);
    return design_compact(source, request, {"keys", "values", "keys_out", "values_out"},
                          parts.comparison("equal", parts.key_type("keys")), true);
}

} // namespace

const Algorithm select_algorithm{"select", select_tag, design_select};
const Algorithm unique_by_key_algorithm{"unique_by_key", CCCL_SERIALIZATION_ALGO_UNIQUE_BY_KEY, design_unique};

void describe(RequestBuilder& builder, const SelectCall& call) {
    builder.add("in", call.in);
    builder.add("out", call.out);
    builder.add("count_out", call.count_out);
    builder.add("predicate", call.predicate);
    builder.add("flags", call.flags);
}

void run(const Plan& plan, const SelectCall& call, Scratch& scratch, CUstream stream) {
    const GridScanPass pass(plan, call.count);
    if (scratch.answer_query(pass.layout()))
        return;
    // With flags, the items are the kernel's values, and otherwise its keys.
    Arguments arguments(plan.request());
    arguments.add("flags", call.flags, call.count != 0);
    arguments.add("in", call.in, call.count != 0);
    arguments.add_discard();
    arguments.add("out", call.out, false);
    if (call.flags == nullptr)
        arguments.add_discard();
    add_numbers(arguments, plan.request(), "count_out", call.count_out, call.count);
    arguments.add_or_discard("predicate", call.predicate);
    pass.enqueue(arguments, scratch, stream);
}

void describe(RequestBuilder& builder, const UniqueCall& call) {
    builder.add("keys", call.keys);
    builder.add("values", call.values);
    builder.add("keys_out", call.keys_out);
    builder.add("values_out", call.values_out);
    builder.add("count_out", call.count_out);
    builder.add("equal", call.equal);
}

void run(const Plan& plan, const UniqueCall& call, Scratch& scratch, CUstream stream) {
    const GridScanPass pass(plan, call.count);
    if (scratch.answer_query(pass.layout()))
        return;
    const bool has_items = call.count != 0;
    Arguments arguments(plan.request());
    arguments.add("keys", call.keys, has_items);
    arguments.add_or_discard("values", call.values, has_items);
    arguments.add("keys_out", call.keys_out, has_items);
    arguments.add_or_discard("values_out", call.values_out, has_items);
    add_numbers(arguments, plan.request(), "count_out", call.count_out, call.count);
    arguments.add("equal", call.equal);
    pass.enqueue(arguments, scratch, stream);
}

} // namespace jitprim
