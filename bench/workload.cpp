#include "workload.hpp"

#include "helper_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <random>

namespace bench {

using support::DeviceArray;

namespace {

const HelperKernels& fillers() {
    static const HelperKernels kernels(std::string(running_sum_source) + R"(
KERNEL fill_items(u64 count, unsigned char* bytes, short* shorts, short* bfloats, int* ints, long long* longs,
                  float* floats, u64* sums) {
    FOR_INDEX {
        floats[index] = longs[index] = ints[index] = bytes[index] = running_sum(index + 1) - running_sum(index);
        shorts[index] = bytes[index];
        bfloats[index] = __float_as_uint(floats[index]) >> 16;
        sums[index] = running_sum(index);
        sums[count] = running_sum(count);
    }
}

KERNEL fill_offsets(u64 count, u64* offsets, u64 length) {
    FOR_INDEX offsets[index] = index * length;
})");
    return kernels;
}

// Draws lengths until the items are used up.
template <class Draw>
Shape ragged_shape(const char* name, uint64_t items, Draw draw) {
    std::mt19937_64 engine(1);
    std::vector<int64_t> offsets{0};
    uint64_t longest = 0;
    for (uint64_t used = 0; used < items;) {
        const uint64_t length = std::min<uint64_t>(draw(engine, used), items - used);
        longest = std::max(longest, length);
        offsets.push_back(static_cast<int64_t>(used += length));
    }
    return {name, items, 0, longest, DeviceArray(offsets)};
}

template <class Draw>
std::future<Shape> draw_on_another_thread(const char* name, Draw draw) {
    return std::async(std::launch::async, ragged_shape<Draw>, name, item_count, draw);
}

} // namespace

const Items& Items::get() {
    static const Items* const items = [] {
        const auto* made = new Items;
        fillers().for_each_index("fill_items", item_count, made->bytes.data(), made->shorts.data(),
                                 made->bfloats.data(), made->ints.data(), made->longs.data(), made->floats.data(),
                                 made->running_sums.data());
        return made;
    }();
    return *items;
}

Shape uniform_shape(uint64_t length, uint64_t items) {
    const std::string size = length < 1 << 16 ? std::to_string(length) : fmt::format("2^{}", std::ilogb(length));
    Shape shape{"length " + size, items - items % length, length, length, DeviceArray<int64_t>(items / length + 1)};
    fillers().for_each_index("fill_offsets", shape.offsets.size(), shape.offsets.data(), length);
    return shape;
}

Shape power_law_shape(uint64_t items) {
    return ragged_shape("power law", items, [](std::mt19937_64& engine, uint64_t) {
        return static_cast<uint64_t>(
            std::min(std::pow(1 - std::generate_canonical<double, 53>(engine), -1 / 1.1), 0x1p24));
    });
}

Shape log_normal_shape() {
    std::lognormal_distribution<double> length(3, 1);
    return ragged_shape("log-normal", item_count,
                        [&](std::mt19937_64& engine, uint64_t) { return static_cast<uint64_t>(length(engine)); });
}

const std::vector<Shape>& shapes() {
    using Engine = std::mt19937_64;
    static const std::vector<Shape>* const all = [] {
        std::array ragged{
            draw_on_another_thread("uniform in 0..15", [](Engine& engine, uint64_t) { return engine() % 16; }),
            draw_on_another_thread(
                "90% empty, else 1..199",
                [](Engine& engine, uint64_t) { return engine() % 10 == 0 ? 1 + engine() % 199 : 0; }),
            std::async(std::launch::async, power_law_shape, item_count),
            draw_on_another_thread("length 32, and one of 2^27",
                                   [](Engine&, uint64_t used) { return used == item_count / 4 ? item_count / 2 : 32; }),
        };
        auto* made = new std::vector<Shape>;
        for (const int log_length : {0, 2, 4, 6, 8, 10, 16, 24, 28})
            made->push_back(uniform_shape(uint64_t{1} << log_length));
        for (auto& shape : ragged)
            made->push_back(shape.get());
        return made;
    }();
    return *all;
}

} // namespace bench
