#include "algorithms/folding.hpp"
#include "algorithms/grid_scan.hpp"
#include "algorithms/list.hpp"
#include "algorithms/parts.hpp"

namespace jitprim {
namespace {

using Args = jitprim_reduce_by_key_args;
constexpr auto members = table_of<Args>(JITPRIM_MEMBER(keys).required().reads(each_item, InPlace::keys),
                                        JITPRIM_MEMBER(in).required().reads(each_item, InPlace::items),
                                        JITPRIM_MEMBER(keys_out).required().writes(each_run, InPlace::keys),
                                        JITPRIM_MEMBER(out).required().writes(each_run, InPlace::items),
                                        JITPRIM_MEMBER(count_out).required().writes(always<1>), JITPRIM_MEMBER(count),
                                        JITPRIM_MEMBER(equal).defaults_to<CCCL_EQUAL_TO>(), folding_members<Args>);

void design(SourceWriter& source, const Request& /*request*/) {
    Parts parts(source);
    Folding folding(source);
    const Type value = as_variable(folding.accumulator());
    source.include("kernels/reduce_by_key.cuh");
    source.parameter("keys", parts.input(role::keys));
    source.parameter("source", spell_source(folding.items(), value));
    source.parameter("keys_out", parts.output(role::keys_out, role::keys));
    source.parameter("results", folding.results());
    source.parameter("count_out", parts.numbers(role::count_out));
    source.parameter("equal", parts.comparison(role::equal, parts.key_type(role::keys)));
    source.parameter("op", folding.op());
    source.kernel("jitprim_reduce_by_key_tiles", "ReduceByKey");

    // The look-back carries a number of runs, and the total of the last of them.
    StructLayout runs;
    runs.add(uint64_type);
    runs.add(value);
    write_grid_scan(source, {.in_tiles = {parts.type(role::keys), value},
                             .total_bytes = runs.type().size,
                             .fetched_bytes = parts.fetched_bytes(role::keys) + parts.fetched_bytes(role::in)});
}

void enqueue(Run& run) {
    enqueue_compaction(run, role::count_out);
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(reduce_by_key);

} // namespace jitprim
