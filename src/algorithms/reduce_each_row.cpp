#include "algorithms/list.hpp"
#include "algorithms/reduction.hpp"
#include "algorithms/row_tiles.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

using Args = jitprim_reduce_each_row_args;
constexpr auto members = table_of<Args>(JITPRIM_MEMBER(in).required().reads(each_item).or_rows(), JITPRIM_MEMBER(count),
                                        reduction_members<Args>(each_item), folding_members<Args>);

void design(SourceWriter& source, const Request& request) {
    if (!request[role::in].has_rows())
        throw_invalid("in has single items, and must have rows: see jitprim_rows()");
    Folding folding = folding_for_rows(source);
    require_honoured_determinism(request, folding.accumulator());
    source.include("kernels/reduce_each_row.cuh");
    write_reduction(source, folding);
    source.parameter("count", spell_count(source, {role::in, role::out, role::index_out}));
    write_row_tiles(source, folding.accumulator().size, Strips::all_in_one_warp);
    source.kernel("jitprim_reduce_each_row", "ReduceEachRow");
}

void enqueue(Run& run) {
    const Items& in = run.call[role::in];
    require_index_fits(run, in.has_rows() ? in.width : 0);
    enqueue_row_tiles(run, Strips::all_in_one_warp);
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(reduce_each_row);

} // namespace jitprim
