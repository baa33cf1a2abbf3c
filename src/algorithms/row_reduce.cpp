#include "algorithms/row_reduce.hpp"

#include "algorithms/reduction.hpp"
#include "algorithms/row_shares.hpp"

namespace jitprim {
namespace {

// An argmin keeps a place beside each value: see core/row_folds.cuh.
RowValues values_of(const Request& request, const Type& accumulator) {
    if (!request.has(role::index_out))
        return {accumulator.size, accumulator.size};
    return {2 * larger<u64>(accumulator.size, sizeof(u32)), 2 * sizeof(u64)};
}

// A segment costs as many rows as its results have bytes.
u32 segment_work(const Run& run) {
    u64 result_bytes = 0;
    for (const IteratorRole output : {role::out, role::index_out})
        result_bytes += run.call.find(output) == nullptr ? 0 : run.call[output].value.size;
    return static_cast<u32>(divide_up(result_bytes, run.call[role::in].fetcher().value.size));
}

} // namespace

void design_row_reduce(SourceWriter& source) {
    const Request& request = source.request();
    for (const IteratorRole output : {role::out, role::index_out}) {
        if (request.has(output))
            require_room_for_rows(output.name, request[output]);
    }
    Folding folding(source, Folding::Counted::by_kernel);
    require_honoured_determinism(request, folding.accumulator());
    source.include("kernels/row_reduce.cuh");
    write_reduction(source, folding);
    write_counted_segments(source, request.is_on(bounded_items), {role::in});
    source.kernel("jitprim_row_reduce_shares", "RowReduceShares");
    source.kernel("jitprim_row_reduce_join", "RowReduceJoin");
    write_row_shares(source, values_of(request, folding.accumulator()));
}

void enqueue_row_reduce(Run& run) {
    const u64 rows = run.call[role::in].length;
    const Segments segments(run, rows);
    RowShares shares(run, segments, rows, segment_work(run));
    if (!run.prepare(shares.layout()))
        return;
    require_index_fits(run, segments.size);
    if (shares.start() == nullptr)
        return;
    shares.enqueue_shares();
    if (shares.is_split())
        shares.enqueue_join();
}

} // namespace jitprim
