#include "algorithms/list.hpp"
#include "algorithms/one_pass.hpp"
#include "algorithms/parts.hpp"

namespace jitprim {
namespace role {

constexpr IteratorRole first_out{"first_out"};
constexpr IteratorRole second_out{"second_out"};
constexpr IteratorRole rest_out{"rest_out"};
constexpr IteratorRole counts_out{"counts_out"};
constexpr OperatorRole first_op{"first_op"};
constexpr OperatorRole second_op{"second_op"};

} // namespace role
namespace {

using Args = jitprim_three_way_partition_args;
constexpr auto members = table_of<Args>(JITPRIM_MEMBER(in).required().reads(each_item, InPlace::items),
                                        JITPRIM_MEMBER(first_out).required().writes(some_items, InPlace::items),
                                        JITPRIM_MEMBER(second_out).required().writes(some_items, InPlace::items),
                                        JITPRIM_MEMBER(rest_out).required().writes(some_items, InPlace::items),
                                        JITPRIM_MEMBER(counts_out).required().writes(always<2>), JITPRIM_MEMBER(count),
                                        JITPRIM_MEMBER(first_op).required(), JITPRIM_MEMBER(second_op).required());

void design(SourceWriter& source, const Request& /*request*/) {
    Parts parts(source);
    const Type& item = parts.type(role::in);
    source.include("kernels/partition.cuh");
    source.parameter("source", parts.input(role::in));
    for (const IteratorRole output : {role::first_out, role::second_out, role::rest_out})
        source.parameter(output.name, parts.output(output, role::in));
    source.parameter("counts_out", parts.numbers(role::counts_out));
    source.parameter("first_test", parts.predicate(role::first_op, item));
    source.parameter("second_test", parts.predicate(role::second_op, item));
    write_one_pass(source, {.inputs = {{role::in, item}},
                            .total_bytes = 2 * sizeof(u64),
                            .tile_total_bytes = 2 * sizeof(u32),
                            .note_bytes = 2 * sizeof(u16),
                            .longest_run = longest_selected_run});
    source.kernel("jitprim_partition_tiles", "Partition");
}

void enqueue(Run& run) {
    enqueue_compaction(run, role::counts_out);
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(three_way_partition);

} // namespace jitprim
