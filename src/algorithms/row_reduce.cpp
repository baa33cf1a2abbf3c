#include "algorithms/row_reduce.hpp"

#include "algorithms/reduction.hpp"
#include "algorithms/row_shares.hpp"

namespace jitprim {
namespace {

// An argmin keeps a place beside each value: see core/row_folds.cuh.
RowValues values_of(const Request& request, const Type& accumulator) {
    if (!request.has(role::index_out))
        return {accumulator.size, accumulator.size};
    return {2 * larger<u64>(accumulator.size, sizeof(u32)), 2 * sizeof(u64), true};
}

// Measured on sm_90: a segment costs about as much as reading the bytes of its results, plus this many bytes. Indices
// are left out, since the rows of an argmin cost more too.
constexpr u64 segment_bytes = 12;

u32 segment_work(const Run& run) {
    const Items& in = run.call[role::in];
    const Items* const out = run.call.find(role::out);
    const u64 width = std::clamp<u64>(in.width, 1, 1024);
    const u64 bytes = segment_bytes + (out == nullptr ? 0 : width * out->value.size);
    const u64 row_bytes = width * in.fetcher().value.size;
    return static_cast<u32>(larger<u64>((bytes + row_bytes / 2) / row_bytes, 1));
}

// Whether each lane should fold its columns of a whole segment by itself. Measured on sm_90.
bool are_short(const Run& run, const Segments& segments) {
    if (segments.has_offsets)
        return false;
    const RowLayout layout = lay_out_rows(run);
    // With narrow rows, a warp's loads lie a segment apart and waste parts of sectors. Only a small call can afford
    // that.
    if (layout.width < (layout.width % 4 == 0 ? 16 : 64))
        return segments.size <= (segments.count <= 256 ? 16 : 4);
    // With few lanes, too few loads are in flight, so a long segment would wait for memory many times.
    const bool has_many_lanes = segments.count * layout.strips * layout.group_lanes >= 16'384;
    return segments.size <= (has_many_lanes ? 128 : 48);
}

} // namespace

void design_row_reduce(SourceWriter& source) {
    const Request& request = source.request();
    for (const IteratorRole output : {role::out, role::index_out}) {
        if (request.has(output))
            require_room_for_rows(output.name, request[output]);
    }
    Folding folding = folding_for_rows(source);
    require_honoured_determinism(request, folding.accumulator());
    source.include("kernels/row_reduce.cuh");
    write_reduction(source, folding);
    write_counted_segments(source, request.is_on(bounded_items), {role::in});
    source.kernel("jitprim_row_reduce_shares", "RowReduceShares");
    source.kernel("jitprim_row_reduce_join", "RowReduceJoin");
    write_row_shares(source, values_of(request, folding.accumulator()));
    if (!request.has(role::segments.begins)) {
        source.include("kernels/short_row_reduce.cuh");
        source.kernel("jitprim_short_row_reduce", "ShortRowReduce");
    }
}

void enqueue_row_reduce(Run& run) {
    const u64 rows = run.call[role::in].length;
    const Segments segments(run, rows);
    const bool is_short = are_short(run, segments);
    RowShares shares(run, segments, rows, {.segment_work = segment_work(run), .never_splits = is_short});
    if (!run.prepare(shares.layout()))
        return;
    require_index_fits(run, segments.size);
    const RowSharesLaunch* const launch = shares.start();
    if (launch == nullptr)
        return;
    if (is_short)
        return shares.enqueue(RowKernel::fixed_size,
                              divide_up(segments.count, launch->layout.groups) * launch->layout.strips);
    shares.enqueue_shares();
    if (shares.is_split())
        shares.enqueue_join();
}

} // namespace jitprim
