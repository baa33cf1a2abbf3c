// Reading tuning tables, and fitting their rows to an architecture.
#pragma once

#include "core/integers.cuh"

#include <algorithm>

namespace jitprim {

// The first row whose `up_to_bytes` covers the value. A table's last row covers every size.
template <class Table>
const auto& row_for(const Table& table, u64 value_bytes) {
    return *std::ranges::find_if(table, [&](const auto& row) { return value_bytes <= row.up_to_bytes; });
}

// `wanted`, or as many blocks as one multiprocessor of the target holds.
inline u32 resident_blocks(u32 target, u32 warps_per_block, u32 wanted) {
    const bool is_data_centre = target == 80 || target == 90 || target / 10 == 10;
    const u32 resident_warps = is_data_centre ? 64 : target == 75 ? 32 : 48;
    return std::min({wanted, resident_warps / warps_per_block, is_data_centre ? 32U : 16U});
}

} // namespace jitprim
