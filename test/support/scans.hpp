// The plain reference for both scans.
#pragma once

#include "support/segments.hpp"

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

// Overwrites `results` from each segment's `out_begins` on. `inits` is empty, or has one value a segment.
template <class T, class Offset, class Combine>
std::vector<T> scan_segments(std::vector<T> results, const std::vector<T>& items, const Segments<Offset>& segments,
                             const std::vector<Offset>& out_begins, const std::vector<T>& inits, bool is_exclusive,
                             Combine combine) {
    for (std::size_t segment = 0; segment < segments.size(); ++segment) {
        if (segments.begins[segment] < segments.ends[segment]) {
            scan_on_host<T>({items.data() + segments.begins[segment], items.data() + segments.ends[segment]},
                            results.data() + out_begins[segment],
                            inits.empty() ? std::nullopt : std::optional(inits[segment]), is_exclusive, combine);
        }
    }
    return results;
}

} // namespace support
