#include "support/calls.hpp"
#include "support/segments.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <limits>

using namespace support;

namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

template <class T>
int64_t locate_on_host(const std::vector<T>& items, int64_t begin, int64_t end, cccl_op_kind_t kind) {
    int64_t best = -1;
    for (int64_t index = 0; index < end - begin; ++index) {
        const T* segment = items.data() + begin;
        const bool is_better = best < 0 || (std::isnan(segment[best]) && !std::isnan(segment[index])) ||
                               (kind == CCCL_MINIMUM ? segment[index] < segment[best] : segment[index] > segment[best]);
        best = is_better ? index : best;
    }
    return best;
}

template <class T>
std::pair<T, int64_t> locate(const std::vector<T>& items, cccl_op_kind_t kind, size_t offset = 0) {
    const DeviceArray in(items, offset);
    const DeviceArray<T> out(1);
    const DeviceArray<int64_t> index(1);
    call(jitprim_reduce, {.in = in.begin(),
                          .count = items.size(),
                          .out = out.begin(),
                          .op = jitprim_builtin(kind),
                          .index_out = index.begin()});
    return {out.read()[0], index.read()[0]};
}

// The extremes are rare, so that they lie anywhere in long segments, and yet tie.
template <class T>
std::vector<T> items_with_ties(size_t count, std::mt19937_64& engine) {
    std::vector<T> items(count);
    for (T& item : items) {
        const auto rarity = static_cast<int>(std::countr_zero(engine()) / 2);
        item = static_cast<T>(int64_t{50} + (engine() % 2 == 0 ? rarity : -rarity));
        if (std::is_floating_point_v<T> && engine() % 3 == 0)
            item = std::numeric_limits<T>::quiet_NaN();
    }
    return items;
}

} // namespace

TEST_CASE("argmin of rising segments, and of an empty one", "[argmin]") {
    const DeviceArray offsets(std::vector{0, 2, 4, 7, 10, 10});
    const DeviceArray<int32_t> values(5);
    const DeviceArray<int32_t> indices(5);
    jitprim_segmented_reduce_args args{.in = jitprim_counting(1, 1, CCCL_INT32),
                                       .segments = jitprim_offsets(offsets.data(), CCCL_INT32, 5),
                                       .out = values.begin(),
                                       .op = jitprim_builtin(CCCL_MINIMUM),
                                       .index_out = indices.begin()};
    call(jitprim_segmented_reduce, args, {.determinism = JITPRIM_GPU_TO_GPU});
    CHECK(indices.read() == std::vector{0, 0, 0, 0, -1});
    CHECK(values.read() == std::vector{1, 3, 5, 8, std::numeric_limits<int32_t>::max()});

    args.out = {};
    args.transform = jitprim_builtin(CCCL_NEGATE);
    call(jitprim_segmented_reduce, args);
    CHECK(indices.read() == std::vector{1, 1, 2, 2, -1});
}

TEST_CASE("infinities, zeros and NaNs follow one rule at every size", "[argmin]") {
    CHECK(locate(std::vector<float>(10, infinity), CCCL_MINIMUM) == std::pair{infinity, int64_t{0}});
    CHECK(locate(std::vector{-infinity}, CCCL_MAXIMUM) == std::pair{-infinity, int64_t{0}});
    CHECK(locate(std::vector<float>{}, CCCL_MINIMUM) == std::pair{infinity, int64_t{-1}});
    CHECK(locate(std::vector{1.0F, 0.0F, -0.0F}, CCCL_MINIMUM).second == 1);
    CHECK(locate(std::vector<Half>{{0x7E00}, {0x3C00}, {0xC000}, {0xC000}}, CCCL_MINIMUM) ==
          std::pair{Half{0xC000}, int64_t{2}});
    for (const size_t count : {2, 33, 512, 100'001}) {
        std::vector<float> items(count, not_a_number);
        const auto [value, index] = locate(items, CCCL_MAXIMUM);
        CHECK(std::isnan(value));
        CHECK(index == 0);
        items[count / 2] = -infinity;
        CHECK(locate(items, CCCL_MAXIMUM) == std::pair{-infinity, static_cast<int64_t>(count / 2)});
    }
}

TEST_CASE("an index type that is too narrow is refused", "[argmin]") {
    const DeviceArray<int8_t> index(1);
    jitprim_reduce_args args{.in = jitprim_counting(0, 1, CCCL_INT32),
                             .count = 128,
                             .op = jitprim_builtin(CCCL_MAXIMUM),
                             .index_out = index.begin()};
    call(jitprim_reduce, args);
    CHECK(index.read()[0] == 127);
    ++args.count;
    CHECK_INVALID(jitprim_reduce(nullptr, &args, nullptr), "index_out has INT8, which cannot number 129 items");
}

TEST_CASE("an index that its type cannot hold becomes -1", "[argmin]") {
    std::vector<int32_t> items(900, 1);
    items[127] = items[300 + 128] = items[600 + 260] = 0;
    const DeviceArray in(items);
    const DeviceArray offsets(std::vector<int32_t>{0, 300, 600, 900});
    const DeviceArray indices(std::vector<int8_t>(3));
    call(jitprim_segmented_reduce, {.in = in.begin(),
                                    .segments = jitprim_offsets(offsets.data(), CCCL_INT32, 3),
                                    .op = jitprim_builtin(CCCL_MINIMUM),
                                    .index_out = indices.begin()});
    CHECK(indices.read() == std::vector<int8_t>{127, -1, -1});
}

TEMPLATE_TEST_CASE("argmin and argmax of random segments", "[argmin][sanitize]", uint8_t, float, int64_t) {
    std::mt19937_64 engine(sizeof(TestType));
    const cccl_op_kind_t kind = sizeof(TestType) == 4 ? CCCL_MINIMUM : CCCL_MAXIMUM;
    for (const Lengths lengths : all_lengths) {
        for (const Layout layout : {Layout::adjacent, all_layouts[1 + engine() % 3]}) {
            CAPTURE(lengths, layout);
            const auto segments =
                lay_out<int64_t>(random_lengths(lengths, 10'000 * device_scale(), engine), layout, engine);
            const auto items = items_with_ties<TestType>(segments.items, engine);
            const DeviceArray in(items, engine() % 4);
            const DeviceArray begins(segments.begins);
            const DeviceArray ends(segments.ends);
            const DeviceArray<TestType> values(segments.size());
            const DeviceArray<int64_t> indices(segments.size());
            call(jitprim_segmented_reduce,
                 {.in = in.begin(),
                  .segments = jitprim_ranges(begins.data(), ends.data(), CCCL_INT64, segments.size()),
                  .out = values.begin(),
                  .op = jitprim_builtin(kind),
                  .index_out = indices.begin()});

            std::vector<int64_t> expected(segments.size());
            const std::vector<TestType> found = values.read();
            size_t wrong_values = 0;
            for (size_t segment = 0; segment < segments.size(); ++segment) {
                expected[segment] = locate_on_host(items, segments.begins[segment], segments.ends[segment], kind);
                if (expected[segment] >= 0) {
                    const TestType best = items[static_cast<size_t>(segments.begins[segment] + expected[segment])];
                    wrong_values += found[segment] != best && !(std::isnan(best) && std::isnan(found[segment]));
                }
            }
            require_equal(indices.read(), expected);
            CHECK(wrong_values == 0);
            CHECK(locate(items, kind, engine() % 4).second ==
                  locate_on_host(items, 0, static_cast<int64_t>(items.size()), kind));
        }
    }
}
