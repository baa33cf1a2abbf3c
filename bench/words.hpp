// Random words for the algorithms that move, count or look up items, and a check of their results against the CPU's.
#pragma once

#include "workload.hpp"

namespace bench {

struct Words {
    static constexpr int32_t limit = 1 << 30;

    support::DeviceArray<int32_t> random{item_count};     // below `limit`
    support::DeviceArray<int32_t> bits{item_count};       // their lowest bits
    support::DeviceArray<int32_t> rising{item_count / 4}; // item i lies in 16 i to 16 i + 15
    std::vector<int32_t> on_host;                         // as `random`

    static const Words& get();
};

// A checksum of a sequence of 32-bit words, which depends on their order.
struct Digest {
    uint64_t count = 0;
    uint64_t sum = 0;

    void append(uint32_t word) { sum += (2 * count++ + 1) * 0x9E3779B97F4A7C15 * (word + uint64_t{1}); }
};

// Throws unless the words at `results` begin with the expected ones, and then spoils those.
void verify_words(const char* workload, const void* results, const Digest& expected);

} // namespace bench
