#include "algorithms/list.hpp"
#include "algorithms/segment_map.hpp"
#include "jit/spell_iterators.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace role {

constexpr Mode logarithm{"logarithm"};

} // namespace role
namespace {

using Args = jitprim_softmax_args;
constexpr auto members = table_of<Args>(segment_map_members<Args>, JITPRIM_MEMBER(logarithm));

JITPRIM_POLICY(SoftmaxPolicy, is_logarithm);

void design(SourceWriter& source, const Request& request) {
    const Type& item = request[role::in].value;
    const Type& result = request[role::out].value;
    if (item.is_storage())
        throw_unbuildable("in has {}, and must have numbers", name_of(item));
    if (!result.is_float())
        throw_unbuildable("out has {}, and must have floats", name_of(result));
    if (request.determinism() == CCCL_GPU_TO_GPU)
        throw_invalid("env.determinism: JITPRIM_GPU_TO_GPU does not hold for a softmax");

    const Type number = item.kind == CCCL_FLOAT64 || result.kind == CCCL_FLOAT64 ? float64_type : float32_type;
    source.include("kernels/softmax.cuh");
    source.parameter("source", spell_source(spell_input(source, role::in).parameter, number));
    source.add_policy(SoftmaxPolicy{request.is_on(role::logarithm)});
    write_segment_map(
        source, {.name = "softmax", .type = "SoftmaxSteps", .slot_bytes = number.size, .total_bytes = 2 * number.size});
}

void enqueue(Run& run) {
    enqueue_segment_map(run);
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(softmax);

} // namespace jitprim
