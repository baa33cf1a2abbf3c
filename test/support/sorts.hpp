// Seeded keys of every pattern, and the plain reference that sorts them.
#pragma once

#include "support/calls.hpp"
#include "support/segments.hpp"

#include <cstring>
#include <numeric>

namespace support {

enum class Pattern { random, sorted, reversed, all_equal, few_distinct };
inline constexpr std::array all_patterns{Pattern::random, Pattern::sorted, Pattern::reversed, Pattern::all_equal,
                                         Pattern::few_distinct};

// Keys as their bits, so that NaNs and signed zeros compare exactly.
template <class Key>
using BitsOf = std::conditional_t<
    sizeof(Key) == 1, uint8_t,
    std::conditional_t<sizeof(Key) == 2, uint16_t, std::conditional_t<sizeof(Key) == 4, uint32_t, uint64_t>>>;

template <class Key>
cccl_iterator_t as_keys(const DeviceArray<BitsOf<Key>>& bits) {
    return pointer(reinterpret_cast<Key*>(bits.data()));
}

// The unsigned number that stands for a key in a radix sort.
template <class Key>
uint64_t radix_number(uint64_t bits) {
    const uint64_t sign = uint64_t{1} << (8 * sizeof(Key) - 1);
    if constexpr (std::is_unsigned_v<Key>)
        return bits;
    else if constexpr (std::is_integral_v<Key>)
        return bits ^ sign;
    else
        return bits > sign ? 2 * sign - 1 - bits : bits | sign;
}

// The same, in the order that has all NaNs tie above infinity.
template <class Key>
uint64_t value_number(uint64_t bits) {
    const uint64_t magnitude = bits & ~uint64_t{0} >> (65 - 8 * sizeof(Key));
    const uint64_t infinity = std::is_same_v<Key, Half>       ? 0x7C00
                              : std::is_same_v<Key, BFloat16> ? 0x7F80
                              : std::is_same_v<Key, float>    ? 0x7F800000
                                                              : 0x7FF0000000000000;
    return !std::is_integral_v<Key> && magnitude > infinity ? ~uint64_t{0} : radix_number<Key>(bits);
}

template <class Bits>
std::vector<Bits> patterned_keys(Pattern pattern, std::size_t count, std::mt19937_64& engine) {
    // Among floats, these are the two zeros and two NaNs.
    const Bits all = std::numeric_limits<Bits>::max();
    const std::array<Bits, 6> few{0, Bits{all / 2 + 1}, Bits{all / 2}, all, 1, static_cast<Bits>(engine())};
    std::vector<Bits> keys(count, few.at(engine() % few.size()));
    if (pattern != Pattern::all_equal)
        std::ranges::generate(keys, [&] {
            return pattern == Pattern::few_distinct ? few.at(engine() % few.size()) : static_cast<Bits>(engine());
        });
    if (pattern == Pattern::sorted)
        std::ranges::sort(keys);
    if (pattern == Pattern::reversed)
        std::ranges::sort(keys, std::greater{});
    return keys;
}

// Keys and values on the host and the device, at odd addresses. The outputs are expected to keep their 0xFF bytes
// wherever nothing was sorted.
template <class Key, class Value>
class Pairs {
public:
    Pairs(std::vector<Key> given, std::mt19937_64& engine)
        : host_keys_(std::move(given)), host_values_(random_items<Value>(host_keys_.size(), engine)),
          keys(host_keys_, 1), values(host_values_, 1), keys_out(keys.size(), 3), values_out(keys.size(), 3),
          expected_keys_(keys_out.read()), expected_values_(values_out.read()) {}

    // `number_of` gives what decides a key's place.
    template <class Number>
    void expect_sorted(std::size_t begin, std::size_t end, bool descending, Number number_of) {
        std::vector<std::pair<uint64_t, std::size_t>> order;
        order.reserve(end - begin);
        for (std::size_t item = begin; item < end; ++item) {
            const uint64_t number = number_of(host_keys_[item]);
            order.emplace_back(descending ? ~number : number, item);
        }
        std::ranges::sort(order);
        for (std::size_t item = begin; item < end; ++item) {
            expected_keys_[item] = host_keys_[order[item - begin].second];
            expected_values_[item] = host_values_[order[item - begin].second];
        }
    }

    template <class Offset, class Number>
    void expect_each_sorted(const Segments<Offset>& segments, bool descending, Number number_of) {
        for (std::size_t segment = 0; segment < segments.size(); ++segment) {
            if (segments.begins[segment] < segments.ends[segment])
                expect_sorted(static_cast<std::size_t>(segments.begins[segment]),
                              static_cast<std::size_t>(segments.ends[segment]), descending, number_of);
        }
    }

    void require_result(bool has_values, bool is_in_outputs = true) const {
        require_equal((is_in_outputs ? keys_out : keys).read(), expected_keys_);
        if (has_values)
            require_equal((is_in_outputs ? values_out : values).read(), expected_values_);
    }

    void require_inputs_intact() const {
        require_equal(keys.read(), host_keys_);
        require_equal(values.read(), host_values_);
    }

private:
    std::vector<Key> host_keys_;
    std::vector<Value> host_values_;

public:
    DeviceArray<Key> keys;
    DeviceArray<Value> values;
    DeviceArray<Key> keys_out;
    DeviceArray<Value> values_out;

private:
    std::vector<Key> expected_keys_;
    std::vector<Value> expected_values_;
};

// Leaves a member out unless `is_wanted`.
inline cccl_iterator_t only_if(bool is_wanted, const cccl_iterator_t& iterator) {
    return is_wanted ? iterator : cccl_iterator_t{};
}

} // namespace support
