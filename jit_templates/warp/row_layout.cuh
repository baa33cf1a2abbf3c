// How the lanes of warps cover the columns of rows. Host and device both include this.
#ifndef JITPRIM_WARP_ROW_LAYOUT_CUH
#define JITPRIM_WARP_ROW_LAYOUT_CUH

#include "../core/integers.cuh"

namespace jitprim {

// The columns are cut into strips. A group of `group_lanes` consecutive lanes covers one row of a strip, and a warp has
// as many groups as fit.
struct RowLayout {
    u64 width;
    u32 strips;
    u32 group_lanes;
    u32 groups;
    u32 is_aligned; // see RowAccess
};

// For a kernel that treats each row by itself.
struct RowTilesLaunch {
    RowLayout layout;
    u64 rows;
};

} // namespace jitprim

#endif
