// The host side of kernels/column_scan.cuh: a one-pass scan over rows, for a few long segments of one size.
#pragma once

#include "algorithms/row_shares.hpp"
#include "kernels/column_scan_launch.cuh"

#include <optional>

namespace jitprim {

// Call it after write_row_shares. The plan gets the kernel only if that can serve the request.
void write_column_scan(SourceWriter& source, u64 value_bytes, bool has_out_begins);

// Gives nothing if `shares` are faster. Shares read the rows before each cut twice, back to the start of the segment,
// which matters only if there are few segments.
std::optional<ColumnScanLaunch> plan_column_scan(const Run& run, const Segments& segments, const RowShares& shares);

void enqueue_column_scan(Run& run, const Segments& segments, ColumnScanLaunch launch);

} // namespace jitprim
