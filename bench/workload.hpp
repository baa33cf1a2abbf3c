// The data that every contender gets.
#pragma once

#include "support/device.hpp"

#include <string>

namespace bench {

constexpr uint64_t item_count = uint64_t{1} << 28;

// For helper kernels: the sum of the items before an index, plus a constant.
constexpr std::string_view running_sum_source = R"(
// Running sums are 128 per item plus noise, so that each thread can compute its own.
__device__ u64 running_sum(u64 index) {
    u64 hash = (index + 1) * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 31) * 0xD6E8FEB86659FD93;
    return 128 * index + (hash >> 57);
})";

// Random numbers below 256, in each type, with exact running sums to check results against.
struct Items {
    support::DeviceArray<uint8_t> bytes{item_count};
    support::DeviceArray<uint16_t> shorts{item_count};
    support::DeviceArray<support::BFloat16> bfloats{item_count};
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

// The logarithm of a length has a mean of 3 and a standard deviation of 1.
Shape log_normal_shape();

// The 13 shapes, each of all the items.
const std::vector<Shape>& shapes();

} // namespace bench
