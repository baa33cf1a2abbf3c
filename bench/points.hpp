// One job on items of any size, made and checked on the device. The suites `sweep`, `structs` and `gaps` are lists of
// these.
#pragma once

#include "measure.hpp"

#include <bit>

namespace bench {

enum class Job { transform, reduce, scan, select, segmented_reduce, segmented_scan };

enum class Order { adjacent, gaps, reversed };

struct Point {
    Job job;
    uint64_t item_bytes = 4;
    uint64_t items = std::bit_floor((uint64_t{1} << 30) / item_bytes);
    uint64_t length = 0; // of each segment
    Order order = Order::adjacent;
    uint64_t offset_bytes = 8;
    uint64_t skipped = 0; // items between the allocations and the arrays
    // An item is one unsigned integer of this size, or a struct of several.
    uint64_t field_bytes = std::min<uint64_t>(item_bytes & (0 - item_bytes), 8);

    [[nodiscard]] std::string name() const;
};

// Adds the point's row. jitprim is called through its own API and told the lengths of its arrays. Returns the other
// contender's time over the first's, or 0 if there is none.
double measure_point(Table& table, const Contenders& contenders, const Point& point);

} // namespace bench
