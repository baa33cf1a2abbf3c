// The plain reference for both scans.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace support {

// An exclusive scan needs an init.
template <class T, class Combine>
void scan_on_host(std::span<const T> items, T* results, std::optional<T> total, bool is_exclusive, Combine combine) {
    for (const T& item : items) {
        const T through = total ? combine(*total, item) : item;
        *results++ = is_exclusive ? total.value_or(T{}) : through;
        total = through;
    }
}

template <class T, class Combine>
std::vector<T> scan_on_host(const std::vector<T>& items, std::optional<T> init, bool is_exclusive, Combine combine) {
    std::vector<T> results(items.size());
    scan_on_host<T>(items, results.data(), init, is_exclusive, combine);
    return results;
}

} // namespace support
