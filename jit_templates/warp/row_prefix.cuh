// What comes before some rows of a scan, in each of a lane's columns.
#ifndef JITPRIM_WARP_ROW_PREFIX_CUH
#define JITPRIM_WARP_ROW_PREFIX_CUH

#include "../core/row_folds.cuh"
#include "../core/start.cuh"

namespace jitprim {

template <class Totals>
struct RowPrefix {
    Totals total; // Without `is_operand`, this is never folded, and serves only as an exclusive scan's first result.
    bool is_operand;

    template <class Op>
    JITPRIM_DEVICE Totals then(const Totals& later, Op& op) const {
        if (is_operand)
            return ByColumn<Op>{op}(total, later);
        return later;
    }
};

// What a segment begins with.
template <class Totals, class Start, class Columns>
JITPRIM_DEVICE RowPrefix<Totals> prefix_of(const Start& start, u64 segment, const Columns& columns, bool is_aligned) {
    RowPrefix<Totals> prefix{{}, Start::is_operand};
    if constexpr (Start::is_operand) {
        const auto fetched = is_aligned ? fetch_row<true>(start.inits, {segment}, columns)
                                        : fetch_row<false>(start.inits, {segment}, columns);
#pragma unroll
        for (u32 item = 0; item < Columns::items; ++item)
            prefix.total.items[item] = convert<decltype(start.at(0))>(
                RowAccess<decltype(start.inits), Columns>::item(start.inits, fetched, item));
    } else {
#pragma unroll
        for (u32 item = 0; item < Columns::items; ++item)
            prefix.total.items[item] = start.at(segment);
    }
    return prefix;
}

} // namespace jitprim

#endif
