// Checks of what a contender made of the items. Each throws if a result is wrong, and then spoils the results, so that
// they cannot make the next contender pass. Integers wrap, and floats may round.
#pragma once

#include "workload.hpp"

namespace bench {

void verify_sums(const Shape& shape, const cccl_iterator_t& sums);
void verify_sum_of_squares(const support::DeviceArray<int32_t>& sum);

// The minimum or maximum of each segment, and the index at which it first occurs.
void verify_extremes(const Shape& shape, cccl_op_kind_t kind, const support::DeviceArray<int32_t>& values,
                     const support::DeviceArray<int32_t>& indices);

// The exclusive sums within each segment.
void verify_running_sums(const Shape& shape, const cccl_iterator_t& sums);

} // namespace bench
