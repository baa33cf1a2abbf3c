// The data that every contender gets.
#pragma once

#include "support/device.hpp"

#include <string>

namespace bench {

constexpr uint64_t item_count = uint64_t{1} << 28;

// Random numbers below 256, in each type, with exact running sums to check results against.
struct Items {
    support::DeviceArray<uint8_t> bytes{item_count};
    support::DeviceArray<int32_t> ints{item_count};
    support::DeviceArray<int64_t> longs{item_count};
    support::DeviceArray<float> floats{item_count};
    support::DeviceArray<uint64_t> running_sums{item_count + 1};

    static const Items& get();
};

struct Shape {
    std::string name;
    uint64_t items;
    uint64_t uniform_length; // 0 if the lengths differ
    uint64_t longest;
    support::DeviceArray<int64_t> offsets;

    [[nodiscard]] uint64_t segments() const { return offsets.size() - 1; }
};

Shape uniform_shape(uint64_t length, uint64_t items = item_count);

Shape power_law_shape(uint64_t items);

// The 13 shapes, each of all the items.
const std::vector<Shape>& shapes();

} // namespace bench
