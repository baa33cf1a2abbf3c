// Seeded segments of every kind, and the plain reference that reduces them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace support {

enum class Lengths { ones, tiny, short_ones, mostly_empty, near_tiles, power_law, one_giant, few_long, all_empty };
inline constexpr std::array all_lengths{Lengths::ones,         Lengths::tiny,       Lengths::short_ones,
                                        Lengths::mostly_empty, Lengths::near_tiles, Lengths::power_law,
                                        Lengths::one_giant,    Lengths::few_long,   Lengths::all_empty};

enum class Layout { adjacent, gaps, shuffled, overlapping };
inline constexpr std::array all_layouts{Layout::adjacent, Layout::gaps, Layout::shuffled, Layout::overlapping};

// Lengths that add up to about `items`.
inline std::vector<uint64_t> random_lengths(Lengths kind, uint64_t items, std::mt19937_64& engine) {
    const auto draw = [&]() -> uint64_t {
        switch (kind) {
        case Lengths::ones:
            return 1;
        case Lengths::tiny:
            return engine() % 5;
        case Lengths::short_ones:
        case Lengths::one_giant:
            return engine() % 16;
        case Lengths::mostly_empty:
            return engine() % 10 == 0 ? 1 + engine() % 199 : 0;
        case Lengths::near_tiles:
            return (uint64_t{16} << engine() % 8) - 1 + engine() % 3;
        case Lengths::power_law:
            return static_cast<uint64_t>(std::min(std::pow(1 - std::generate_canonical<double, 53>(engine), -1 / 1.1),
                                                  static_cast<double>(items)));
        case Lengths::few_long:
            return engine() % 3 == 0 ? 0 : engine() % (items / 2 + 1);
        default:
            return 0;
        }
    };
    std::vector<uint64_t> lengths;
    // Each segment counts as two items, which keeps the short kinds from taking much longer than the long ones.
    for (uint64_t spent = 0; spent < items; spent += 2 + lengths.back())
        lengths.push_back(draw());
    if (kind == Lengths::one_giant)
        lengths[engine() % lengths.size()] = items;
    return lengths;
}

template <class Offset>
struct Segments {
    std::vector<Offset> begins;
    std::vector<Offset> ends;
    uint64_t items = 0; // The last item belongs to a segment, unless all are empty.

    [[nodiscard]] std::size_t size() const { return begins.size(); }
};

template <class Offset>
Segments<Offset> lay_out(const std::vector<uint64_t>& lengths, Layout layout, std::mt19937_64& engine) {
    Segments<Offset> segments;
    uint64_t position = engine() % 7;
    for (const uint64_t length : lengths) {
        if (layout == Layout::gaps && engine() % 8 == 0)
            position += engine() % 40;
        if (layout == Layout::overlapping)
            position -= engine() % (std::min<uint64_t>(position, 6) + 1);
        const bool is_reversed = length == 0 && layout != Layout::adjacent && engine() % 2 == 0;
        segments.begins.push_back(static_cast<Offset>(position + (is_reversed ? 1 + engine() % 1000 : 0)));
        position += length;
        segments.ends.push_back(static_cast<Offset>(position));
        if (length != 0)
            segments.items = std::max(segments.items, position);
    }
    if (layout == Layout::shuffled) {
        std::mt19937_64 twin = engine;
        std::ranges::shuffle(segments.begins, twin);
        std::ranges::shuffle(segments.ends, engine);
    }
    return segments;
}

// The begins and then the last end. For adjacent segments, these are their CSR offsets.
template <class Offset>
std::vector<Offset> offsets_of(const Segments<Offset>& segments) {
    std::vector offsets = segments.begins;
    offsets.push_back(segments.ends.back());
    return offsets;
}

template <class T, class Item, class Offset, class Combine>
std::vector<T> reduce_on_host(const std::vector<Item>& items, const Segments<Offset>& segments, const T& init,
                              Combine combine) {
    std::vector<T> results(segments.size(), init);
    for (std::size_t segment = 0; segment < segments.size(); ++segment) {
        for (Offset item = segments.begins[segment]; item < segments.ends[segment]; ++item)
            results[segment] =
                static_cast<T>(combine(results[segment], static_cast<T>(items[static_cast<std::size_t>(item)])));
    }
    return results;
}

template <class T>
std::vector<T> random_items(std::size_t count, std::mt19937_64& engine) {
    std::vector<T> items(count);
    for (T& item : items) {
        if constexpr (std::is_floating_point_v<T>)
            item = static_cast<T>(engine() % 5) - 2; // Small whole numbers add exactly in any order.
        else if constexpr (std::is_integral_v<T>)
            item = static_cast<T>(engine());
        else
            item = T::random(engine);
    }
    return items;
}

// A sum in which signed integers wrap.
struct WrappingSum {
    template <class T>
    T operator()(T left, T right) const {
        if constexpr (std::is_integral_v<T>)
            return static_cast<T>(static_cast<uint64_t>(left) + static_cast<uint64_t>(right));
        else
            return left + right;
    }
};

} // namespace support
