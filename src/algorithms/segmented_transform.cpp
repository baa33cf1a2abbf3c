#include "algorithms/folding.hpp"
#include "algorithms/list.hpp"
#include "algorithms/segment_map.hpp"
#include "jit/spell_operators.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace role {

constexpr OperatorRole then{"then"};

} // namespace role
namespace {

using Args = jitprim_segmented_transform_args;
constexpr auto members = table_of<Args>(segment_map_members<Args>, JITPRIM_MEMBER(then).required(),
                                        JITPRIM_MEMBER(init), folding_members<Args>);

// `folding_transforms` lie between the items of `in` and the accumulator.
JITPRIM_POLICY(SegmentedTransformPolicy, has_init, folds_pairs, folding_transforms);

void design(SourceWriter& source, const Request& request) {
    if (request.has(role::convert.to_output))
        throw_invalid("convert.to_output has no use here, since `then` gives the results");
    Folding folding(source);
    const Type& total = folding.accumulator();
    const Type& item = request[role::in].value;
    if (request.determinism() == CCCL_GPU_TO_GPU && (!has_identity(request[role::op], total) || total.is_float()))
        throw_invalid("env.determinism: JITPRIM_GPU_TO_GPU holds here only for associative built-ins on integers");

    const bool is_mean = request[role::op].kind == JITPRIM_MEAN;
    source.include(is_mean ? "kernels/segmented_mean_transform.cuh" : "kernels/segmented_transform.cuh");
    source.parameter("source", spell_source(folding.items(), total));
    source.parameter("op", folding.op());
    source.parameter("then", spell_binary(source, role::then.name, request[role::then], item, folding.total_type(),
                                          {"result", request[role::out].value})
                                 .filled_by(role::then));
    if (folding.has_init())
        source.parameter("init", folding.init());
    if (folding.folds_pairs())
        source.parameter("leave", nest("Leave<{}>", folding.statistic()));
    source.type("Operand", as_variable(item));
    source.add_policy(SegmentedTransformPolicy{.has_init = folding.has_init(),
                                               .folds_pairs = folding.folds_pairs(),
                                               .folding_transforms = u32{folding.folds_pairs()} +
                                                                     u32{request.has(role::transform)} +
                                                                     u32{request.has(role::convert.from_item)}});
    write_segment_map(source, {.name = "segmented_transform",
                               .type = is_mean ? "SegmentedMeanTransformSteps" : "SegmentedTransformSteps",
                               .slot_bytes = is_mean ? folding.total_type().size : total.size,
                               .total_bytes = total.size});
}

void enqueue(Run& run) {
    enqueue_segment_map(run);
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(segmented_transform);

} // namespace jitprim
