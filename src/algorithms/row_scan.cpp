#include "algorithms/row_scan.hpp"

#include "algorithms/column_scan.hpp"
#include "algorithms/reduction.hpp"
#include "algorithms/scanning.hpp"

namespace jitprim {
namespace {

// If `needs_segment`, a result depends on the number of its segment.
JITPRIM_POLICY(RowScanPolicy, needs_segment);

// One warp folds the rows before a cut, and all others wait for it. Smaller shares shorten that.
constexpr u32 share_waves = 2;

} // namespace

void write_row_scan(SourceWriter& source, const Type& accumulator) {
    const Request& request = source.request();
    require_room_for_rows(role::out.name, request[role::out]);
    require_honoured_determinism(request, accumulator);
    source.include("kernels/row_scan.cuh");
    source.kernel("jitprim_row_scan_shares", "RowScanShares");
    source.kernel("jitprim_row_scan_carries", "RowScanCarries");
    write_row_shares(source, {accumulator.size, accumulator.size});
    const bool has_out_begins = request.has(role::out_begins);
    write_column_scan(source, accumulator.size, has_out_begins);
    source.add_policy(RowScanPolicy{.needs_segment = has_out_begins || request.has(role::device_init)});
}

void enqueue_row_scan(Run& run, const Segments& segments, u64 rows, void (*set_arguments)(Run&)) {
    RowShares shares(run, segments, rows, {.waves = share_waves, .avoids_splits = true});
    if (const auto launch = plan_column_scan(run, segments, shares))
        return enqueue_column_scan(run, segments, *launch);
    if (!run.prepare(shares.layout()))
        return;
    set_arguments(run);
    RowSharesLaunch* const launch = shares.start();
    if (launch == nullptr)
        return;
    if (shares.is_split()) {
        launch->finds_carries = 1;
        shares.enqueue_shares();
        shares.enqueue_join();
        launch->finds_carries = 0;
    }
    shares.enqueue_shares();
}

} // namespace jitprim
