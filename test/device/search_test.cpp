#include "support/calls.hpp"

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

using namespace support;
using std::vector;

TEMPLATE_TEST_CASE("binary search finds both bounds among equal items", "[search][sanitize]", uint8_t, int32_t,
                   double) {
    const bool upper = GENERATE(false, true);
    std::mt19937_64 engine(sizeof(TestType));
    for (const size_t count : {0, 1, 2, 3, 7, 8, 9, 1000, 8191, 8192, 8193, 70'001}) {
        for (const size_t value_count :
             {size_t{0}, size_t{1}, size_t{37}, count < 1000 ? size_t{300} : 9000 * device_scale()}) {
            CAPTURE(upper, count, value_count);
            vector<TestType> items(count);
            vector<int32_t> values(value_count);
            std::ranges::generate(items, [&] { return static_cast<TestType>(1 + engine() % (count / 2 + 2)); });
            std::ranges::generate(values, [&] { return static_cast<int32_t>(engine() % (count / 2 + 4)); });
            std::ranges::sort(items);
            const DeviceArray<int64_t> out(value_count);
            call(jitprim_binary_search, {.sorted = DeviceArray(items, 1).begin(),
                                         .count = count,
                                         .values = DeviceArray(values).begin(),
                                         .value_count = value_count,
                                         .out = out.begin(),
                                         .upper = upper});
            vector<int64_t> expected(value_count);
            std::ranges::transform(values, expected.begin(), [&](int32_t value) {
                return (upper ? std::upper_bound(items.begin(), items.end(), value)
                              : std::lower_bound(items.begin(), items.end(), value)) -
                       items.begin();
            });
            require_equal(out.read(), expected);
        }
    }
}

TEMPLATE_TEST_CASE("binary search takes many values in many items", "[search][sanitize]", uint16_t, int32_t, double) {
    const bool upper = GENERATE(false, true);
    const auto multiprocessors = static_cast<size_t>(device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
    // From these sizes on, blocks put batches of values in order.
    const size_t count = multiprocessors * (size_t{28} << 10) / sizeof(TestType) + 77;
    const size_t value_count = multiprocessors * (sizeof(TestType) == 4 && upper ? size_t{40'000} : 4096) + 13;
    const auto item_at = [&](size_t index) {
        const size_t step = index * 60'000 / count;
        return static_cast<TestType>(1 + step);
    };
    vector<TestType> items(count), values(value_count);
    for (size_t index = 0; index < count; ++index)
        items[index] = item_at(index);
    std::mt19937_64 engine(sizeof(TestType));
    std::ranges::generate(values, [&] { return static_cast<TestType>(engine() % (engine() % 4 == 0 ? 9 : 61'000)); });
    // Batches that are already in order are left so.
    std::sort(values.begin() + static_cast<ptrdiff_t>(value_count / 2), values.end());
    const DeviceArray<int32_t> out(value_count);
    call(jitprim_binary_search, {.sorted = DeviceArray(items).begin(),
                                 .count = count,
                                 .values = DeviceArray(values, 1).begin(),
                                 .value_count = value_count,
                                 .out = out.begin(),
                                 .upper = upper});
    vector<int32_t> expected(value_count);
    std::ranges::transform(values, expected.begin(), [&](TestType value) {
        return (upper ? std::ranges::upper_bound(items, value) : std::ranges::lower_bound(items, value)) -
               items.begin();
    });
    require_equal(out.read(), expected);
}

TEST_CASE("binary search reads only real items of an iterator, in the caller's order", "[search]") {
    SpanIterator sorted{10, 5010};
    SpanIterator values{0, 5020};
    const DeviceArray<uint32_t> out(5020);
    call(jitprim_binary_search, {.sorted = sorted.descriptor(),
                                 .count = 5000,
                                 .values = values.descriptor(),
                                 .value_count = out.size(),
                                 .out = out.begin(),
                                 .op = jitprim_source("ends_first", R"(
extern "C" __device__ void ends_first(const unsigned* left, const unsigned* right, char* result) {
    *result = left[1] < right[1] ? -128 : 0;
})")});
    vector<uint32_t> expected(out.size());
    for (uint32_t index = 0; index < expected.size(); ++index)
        expected[index] = std::clamp(index, 10U, 5010U) - 10;
    require_equal(out.read(), expected);
}

TEST_CASE("binary search in more than 2^32 items", "[search]") {
    const uint64_t count = (uint64_t{1} << 40) + 3;
    const DeviceArray values(vector<int64_t>{5, 0, -1, -(int64_t{1} << 36), -(int64_t{1} << 50)});
    const DeviceArray<uint64_t> out(values.size());
    jitprim_binary_search_args args{.sorted = jitprim_counting(0, -2, CCCL_INT64),
                                    .count = count,
                                    .values = values.begin(),
                                    .value_count = values.size(),
                                    .out = out.begin(),
                                    .op = jitprim_builtin(CCCL_GREATER)};
    call(jitprim_binary_search, args);
    CHECK(out.read() == vector<uint64_t>{0, 0, 1, uint64_t{1} << 35, count});
    args.out.value_type = jitprim_type(CCCL_UINT32);
    CHECK_INVALID(jitprim_binary_search(nullptr, &args, nullptr), "out has UINT32, which cannot hold");
}
