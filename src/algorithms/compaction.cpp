#include "algorithms/compaction.hpp"

#include "algorithms/one_pass.hpp"
#include "algorithms/parts.hpp"

namespace jitprim {
namespace {

JITPRIM_POLICY(CompactPolicy, tests_neighbours, has_values, writes_keys);

} // namespace

void write_compaction(SourceWriter& source, std::string_view kernel_name, const Compaction& compaction) {
    const Request& request = source.request();
    Parts parts(source);
    source.include("kernels/compact.cuh");
    source.parameter("keys", parts.input(compaction.keys));
    source.parameter("values", parts.input(compaction.values));
    source.parameter("keys_out", parts.output(compaction.keys_out, compaction.keys));
    source.parameter("values_out", parts.output(compaction.values_out, compaction.values));
    source.parameter("count_out", parts.numbers(role::count_out));
    source.parameter("test", compaction.test);
    source.kernel(kernel_name, "Compact");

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
