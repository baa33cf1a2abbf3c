// How the kernels over rows spread a row over the lanes of warps: the host side of warp/row_loads.cuh.
#pragma once

#include "algorithms/roles.hpp"
#include "warp/row_layout.cuh"

namespace jitprim {

// A lane takes `pieces_per_lane` times `piece_items` columns of `rows_per_lane` rows at once. If `stages_rows`, rows
// are too narrow for a lane to load consecutive ones.
JITPRIM_POLICY(RowPolicy, pieces_per_lane, piece_items, rows_per_lane, stages_rows);

inline u32 lane_columns(const RowPolicy& policy) {
    return policy.pieces_per_lane * policy.piece_items;
}

struct RowNeeds {
    u64 value_bytes;          // the size of what the kernel makes of each item
    u64 bytes_in_flight;      // the bytes that a lane should load at once
    bool keeps_order = false; // A lane's columns must be consecutive.
};

// Whether any iterator of the request has rows.
bool has_rows(const Request& request);

// Adds the RowPolicy. Throws unless every output has rows.
RowPolicy choose_row_policy(SourceWriter& source, const RowNeeds& needs);

// For the widths, pitches and addresses of a run. Throws unless all rows of the call have one width.
RowLayout lay_out_rows(const Run& run, u32 most_group_lanes = warp_lanes);

} // namespace jitprim
