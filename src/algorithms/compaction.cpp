#include "algorithms/compaction.hpp"

#include "algorithms/one_pass.hpp"
#include "algorithms/parts.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

JITPRIM_POLICY(CompactPolicy, tests_neighbours, has_values, writes_keys);

} // namespace

// With flags, the kernel tests those as its keys, and moves the items as their values.
Compaction selection_for(SourceWriter& source) {
    const Request& request = source.request();
    Parts parts(source);
    if (request.has(role::flags) == request.has(role::predicate))
        throw_invalid("one of predicate and flags must be given, and not both");
    if (!request.has(role::flags))
        return {
            .keys = role::in, .keys_out = role::out, .test = parts.predicate(role::predicate, parts.type(role::in))};
    const Type& flag = parts.type(role::flags);
    if (flag.is_storage())
        throw_unbuildable("flags has {}, and must have a primitive type", name_of(flag));
    return {.keys = role::flags,
            .values = role::in,
            .values_out = role::out,
            .test = nest("BuiltinOperator<Builtin::identity, {}>", spell(flag))};
}

void write_compaction(SourceWriter& source, std::string_view kernel_name, const Compaction& compaction,
                      std::string_view kernel) {
    const Request& request = source.request();
    Parts parts(source);
    source.include("kernels/compact.cuh");
    source.parameter("keys", parts.input(compaction.keys));
    source.parameter("values", parts.input(compaction.values));
    source.parameter("keys_out", parts.output(compaction.keys_out, compaction.keys));
    source.parameter("values_out", parts.output(compaction.values_out, compaction.values));
    source.parameter("count_out",
                     request.has(role::count_out) ? parts.numbers(role::count_out) : spell_discard(uint64_type));
    source.parameter("test", compaction.test);
    source.kernel(kernel_name, kernel);

    source.add_policy(CompactPolicy{.tests_neighbours = compaction.tests_neighbours,
                                    .has_values = request.has(compaction.values),
                                    .writes_keys = request.has(compaction.keys_out)});
    OnePassTypes types{.inputs = {{compaction.keys, parts.type(compaction.keys)}},
                       .total_bytes = sizeof(u64),
                       .tile_total_bytes = sizeof(u32),
                       .note_bytes = sizeof(u64),
                       .longest_run = longest_selected_run};
    if (request.has(compaction.values))
        types.inputs.push_back({compaction.values, parts.type(compaction.values)});
    write_one_pass(source, types);
}

} // namespace jitprim
