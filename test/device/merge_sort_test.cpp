#include "support/sorts.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <bit>
#include <cmath>

using namespace support;
using std::vector;

namespace {

// Only the low five bits of the first byte count, which makes for many ties between different keys.
const cccl_op_t by_low_bits = function("by_low_bits", R"(
extern "C" __device__ void by_low_bits(const unsigned char* left, const unsigned char* right, bool* result) {
    *result = *left % 32 < *right % 32;
})");

template <class Key>
uint64_t low_bits(const Key& key) {
    return *reinterpret_cast<const uint8_t*>(&key) % 32;
}

template <class Key, class Value>
void sort_and_check(Pairs<Key, Value>& pairs, jitprim_merge_sort_args args, bool has_values, bool in_place,
                    const jitprim_env& env = {}) {
    CAPTURE(pairs.keys.size(), has_values, in_place);
    args.keys = pairs.keys.begin();
    args.count = pairs.keys.size();
    args.keys_out = (in_place ? pairs.keys : pairs.keys_out).begin();
    args.values = only_if(has_values, pairs.values.begin());
    args.values_out = only_if(has_values, (in_place ? pairs.values : pairs.values_out).begin());
    call(jitprim_merge_sort, args, env);
    pairs.require_result(has_values, !in_place);
    if (!in_place)
        pairs.require_inputs_intact();
}

// Short runs give many passes over few keys.
constexpr jitprim_env small_tiles{.tuning = {32, 3, 2}};

} // namespace

TEST_CASE("merge sort is stable for every pattern of keys", "[sort][sanitize]") {
    std::mt19937_64 engine(1);
    for (const Pattern pattern : all_patterns) {
        for (const bool descending : {false, true}) {
            CAPTURE(pattern, descending);
            const size_t count = 20'001 + (pattern == Pattern::random ? 8000 * device_scale() : 0);
            Pairs<uint32_t, uint32_t> pairs(patterned_keys<uint32_t>(pattern, count, engine), engine);
            pairs.expect_sorted(0, count, descending, std::identity{});
            sort_and_check(pairs, {.descending = descending}, true, descending);
        }
    }
}

TEST_CASE("merge sort at the edges of tiles, in place and not", "[sort][sanitize]") {
    std::mt19937_64 engine(2);
    const auto check = [&](size_t count, const jitprim_env& env) {
        for (const int variant : {0, 1, 2, 3}) {
            Pairs<uint32_t, uint16_t> pairs(random_items<uint32_t>(count, engine), engine);
            pairs.expect_sorted(0, count, false, low_bits<uint32_t>);
            sort_and_check(pairs, {.op = by_low_bits}, variant % 2 == 1, variant >= 2, env);
        }
    };
    for (const size_t count : {0, 1, 2, 18, 19, 20, 608, 609, 4845, 9690, 9691, 19'381, 38'761})
        check(count, {});
    for (const size_t count : {93, 94, 186, 187, 372, 373, 559, 744, 745, 1000, 2977, 5000})
        check(count, small_tiles);
}

TEST_CASE("a comparator may have shared memory of its own", "[sort]") {
    if (is_emulated())
        SKIP("the emulator has shared memory for the templates alone");
    const cccl_op_t through_shared = function("through_shared", R"(
extern "C" __device__ void through_shared(const unsigned char* left, const unsigned char* right, bool* result) {
    __shared__ volatile int slots[4096];
    slots[4 * threadIdx.x] = *left % 32;
    *result = slots[4 * threadIdx.x] < *right % 32;
})");
    std::mt19937_64 engine(6);
    // The tile passes 48 KiB together with the comparator's memory, and with values by itself.
    for (const bool has_values : {false, true}) {
        Pairs<uint32_t, uint16_t> pairs(random_items<uint32_t>(50'000, engine), engine);
        pairs.expect_sorted(0, pairs.keys.size(), false, low_bits<uint32_t>);
        sort_and_check(pairs, {.op = through_shared}, has_values, false);
    }
}

TEMPLATE_TEST_CASE("merge sort of structs", "[sort][sanitize]", (AffineWords<uint8_t, 3>), Affine,
                   (AffineWords<uint32_t, 3>), (AffineWords<uint64_t, 4, 32>), (AffineWords<uint16_t, 20>),
                   (AffineWords<uint64_t, 32>)) {
    std::mt19937_64 engine(3);
    using Value = std::conditional_t<sizeof(TestType) == 8, AffineWords<uint64_t, 128>, AffineWords<uint8_t, 5>>;
    const size_t count = 160'000 / sizeof(TestType);
    Pairs<TestType, Value> pairs(random_items<TestType>(count, engine), engine);
    pairs.expect_sorted(0, count, false, low_bits<TestType>);
    sort_and_check(pairs, {.op = by_low_bits}, true, false);
}

TEST_CASE("merge sort compares only real keys of an iterator, and converts its results", "[sort]") {
    const cccl_op_t later_first = function("later_first", R"(
extern "C" __device__ void later_first(const unsigned* left, const unsigned* right, bool* result) {
    if (left[1] != left[0] + 1 || right[1] != right[0] + 1)
        __trap();
    *result = left[0] > right[0];
})");
    for (const uint32_t count : {1U, 12U, 3000U, 12'001U}) {
        SpanIterator spans{0, count};
        const DeviceArray<int64_t> order(count);
        call(jitprim_merge_sort, {spans.descriptor(), count, jitprim_discard(type_of<Span>()),
                                  jitprim_counting(0, 1, CCCL_INT32), order.begin(), false, later_first});
        vector<int64_t> expected(count);
        std::iota(expected.rbegin(), expected.rend(), 0);
        require_equal(order.read(), expected);
    }
}

TEST_CASE("merge sort's input may read its output through an iterator", "[sort]") {
    for (const int32_t count : {100, 300, 700}) {
        vector<int32_t> items(static_cast<size_t>(count));
        std::iota(items.begin(), items.end(), 0);
        const DeviceArray keys(items);
        const cccl_iterator_t array = keys.begin();
        const cccl_iterator_t backwards = jitprim_counting(count - 1, -1, CCCL_INT32);
        call(jitprim_merge_sort, {jitprim_gather(&array, &backwards), items.size(), array}, small_tiles);
        require_equal(keys.read(), items);
    }
}

TEST_CASE("the built-in orders have NaNs above infinity", "[sort]") {
    std::mt19937_64 engine(4);
    for (const cccl_op_kind_t kind : {CCCL_LESS, CCCL_GREATER, CCCL_LESS_EQUAL, CCCL_GREATER_EQUAL}) {
        Pairs<uint32_t, uint32_t> pairs(patterned_keys<uint32_t>(Pattern::few_distinct, 1000, engine), engine);
        pairs.expect_sorted(0, 1000, kind == CCCL_GREATER || kind == CCCL_GREATER_EQUAL, value_number<float>);
        call(jitprim_merge_sort,
             {as_keys<float>(pairs.keys), 1000, as_keys<float>(pairs.keys_out), pairs.values.begin(),
              pairs.values_out.begin(), false, jitprim_builtin(kind)},
             small_tiles);
        pairs.require_result(true);
    }
}

TEST_CASE("a comparison that is no order loses no item", "[sort][sanitize]") {
    std::mt19937_64 engine(5);
    const char* source = R"(
extern "C" __device__ void erratic(float* left, float* right, bool* result) { *result = int(*left + *right) % 3; }
extern "C" __device__ void plain(float* left, float* right, bool* result) { *result = *left < *right; })";
    const auto check = [&](const char* name, size_t count, size_t nans, const jitprim_env& env) {
        CAPTURE(name, count, nans);
        vector<float> numbers(count);
        std::ranges::generate(numbers, [&] { return static_cast<float>(engine() % 1'000'000); });
        for (size_t nan = 0; nan < nans; ++nan)
            numbers[engine() % count] = NAN;
        const DeviceArray keys(numbers);
        const DeviceArray<uint32_t> origins(count);
        call(jitprim_merge_sort,
             {keys.begin(), count, keys.begin(), jitprim_counting(0, 1, CCCL_UINT32), origins.begin(), false,
              function(name, source)},
             env);
        vector<uint32_t> order = origins.read();
        const auto is_moved_key = [&](float key, uint32_t origin) {
            return std::bit_cast<uint32_t>(key) == std::bit_cast<uint32_t>(numbers.at(origin));
        };
        CHECK(std::ranges::equal(keys.read(), order, is_moved_key));
        std::ranges::sort(order);
        CHECK(std::ranges::adjacent_find(order) == order.end());
    };
    for (const size_t count : {5, 200, 3100, 20'000}) {
        check("erratic", count, 0, small_tiles);
        for (const size_t nans : {size_t{1}, size_t{3}, count / 50, count / 3})
            check("plain", count, nans, small_tiles);
    }
    for (const size_t nans : {1, 20, 5000})
        check("plain", 40'000 * device_scale(), nans, {});
}
