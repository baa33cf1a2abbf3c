#include "algorithms/compaction.hpp"

#include "algorithms/grid_scan.hpp"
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
    GridScanTypes types{.in_tiles = {parts.type(compaction.keys)},
                        .total_bytes = sizeof(u64),
                        .fetched_bytes = parts.fetched_bytes(compaction.keys) + parts.fetched_bytes(compaction.values)};
    if (request.has(compaction.values))
        types.in_tiles.push_back(parts.type(compaction.values));
    write_grid_scan(source, types);
}

} // namespace jitprim
