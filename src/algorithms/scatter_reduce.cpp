#include "algorithms/binning.hpp"
#include "algorithms/list.hpp"
#include "algorithms/reduction.hpp"
#include "jit/spell_operators.hpp"
#include "runtime/error.hpp"
#include "runtime/range_faults.hpp"

namespace jitprim {
namespace role {

constexpr IteratorRole indices{"indices"};

} // namespace role
namespace {

Reach each_group(const Run& run) {
    return exactly(run.call[role::size]);
}

using Args = jitprim_scatter_reduce_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(in).required().reads(each_item), JITPRIM_MEMBER(indices).required().reads(each_item),
                   JITPRIM_MEMBER(count), JITPRIM_MEMBER(out).required().writes(each_group), JITPRIM_MEMBER(size),
                   JITPRIM_MEMBER(init), JITPRIM_MEMBER(empty), folding_members<Args>);

constexpr Computed<Bound> groups_parameter{Role<Bound>{"bound of the indices"}};

void design(SourceWriter& source, const Request& request) {
    require_integers(role::indices.name, request[role::indices].value);
    Folding folding(source);
    const Type& total = folding.accumulator();
    require_honoured_determinism(request, total);
    const Iterator& out = request[role::out];
    write_binning(source,
                  {.samples = role::indices,
                   .bins = groups_parameter.as("IndexedBins"),
                   .values = role::in,
                   .value_source = spell_source(folding.items(), total),
                   .total = total,
                   .op = folding.op(),
                   .op_kind = has_identity(request[role::op], total) ? request[role::op].kind : u32{CCCL_STATELESS},
                   .sink = spell_sink(request, folding),
                   .totals_are_results = out.is_array() && out.value.is_same_as(total) && !folding.has_init() &&
                                         !request.has(role::convert.to_output),
                   .needs_use = request.has(role::empty)});
}

void enqueue(Run& run) {
    const u64 size = run.call[role::size];
    if (size > most_bins)
        throw_invalid("size is {}, past the limit of {}", size, most_bins);
    ScratchLayout layout;
    const Binning binning(run, {.items = run.call[role::count], .bins = size}, layout);
    if (!run.prepare(layout))
        return;
    run.set(groups_parameter, bound_of(size, RangeFault::group));
    binning.enqueue(run);
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(scatter_reduce);

} // namespace jitprim
