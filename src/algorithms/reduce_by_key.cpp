#include "algorithms/folding.hpp"
#include "algorithms/list.hpp"
#include "algorithms/one_pass.hpp"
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

    // Each of the kernel's totals and notes is a number and a value.
    const auto bytes_with = [&](const Type& number) {
        StructLayout layout;
        layout.add(number);
        layout.add(value);
        return layout.type().size;
    };
    write_one_pass(source, {.inputs = {{role::keys, parts.type(role::keys)}, {role::in, value}},
                            .total_bytes = bytes_with(uint64_type),
                            .tile_total_bytes = bytes_with(int32_type),
                            .note_bytes = bytes_with(int32_type),
                            .longest_run = 32});
}

void enqueue(Run& run) {
    enqueue_compaction(run, role::count_out);
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(reduce_by_key);

} // namespace jitprim
