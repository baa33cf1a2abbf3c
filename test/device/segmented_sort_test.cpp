#include "support/sorts.hpp"

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

using namespace support;
using std::vector;

namespace {

struct Choices {
    Layout layout = Layout::adjacent;
    Pattern pattern = Pattern::random;
    bool has_values = true;
    bool descending = false;
    bool overwrites = false;
};

template <class Key, class Value>
void check_sort(const vector<uint64_t>& lengths, const Choices& choices, const jitprim_env& env = {}) {
    CAPTURE(lengths.size(), choices.layout, choices.pattern, choices.has_values, choices.descending,
            choices.overwrites);
    std::mt19937_64 engine(lengths.size());
    const auto segments = lay_out<int32_t>(lengths, choices.layout, engine);
    Pairs<BitsOf<Key>, Value> pairs(patterned_keys<BitsOf<Key>>(choices.pattern, segments.items, engine), engine);
    pairs.expect_each_sorted(segments, choices.descending, value_number<Key>);
    const DeviceArray begins(segments.begins);
    const DeviceArray ends(segments.ends);
    call(jitprim_segmented_sort,
         {as_keys<Key>(pairs.keys), segments.items, jitprim_ranges(begins.data(), ends.data(), CCCL_INT32, ends.size()),
          as_keys<Key>(pairs.keys_out), only_if(choices.has_values, pairs.values.begin()),
          only_if(choices.has_values, pairs.values_out.begin()), choices.descending, choices.overwrites},
         env);
    pairs.require_result(choices.has_values);
    if (!choices.overwrites)
        pairs.require_inputs_intact();
}

const vector<uint64_t> edge_lengths{0, 1, 2, 16, 17, 18, 34, 35, 351, 352, 353, 543, 544, 545, 0, 4352, 4353, 8705};

} // namespace

TEST_CASE("segmented sort takes every mix of lengths", "[sort][sanitize]") {
    const Lengths kind = GENERATE(from_range(all_lengths));
    CAPTURE(kind);
    std::mt19937_64 engine(static_cast<size_t>(kind));
    const auto lengths = random_lengths(kind, 10'000 + 3000 * device_scale(), engine);
    check_sort<int32_t, uint32_t>(lengths, {.has_values = false});
    check_sort<int32_t, uint32_t>(lengths, {.layout = Layout::gaps, .pattern = Pattern::few_distinct});
    check_sort<int32_t, uint32_t>(lengths, {.layout = Layout::shuffled, .descending = true, .overwrites = true},
                                  {.tuning = {.threads_per_block = 64, .items_per_thread = 3}});
}

TEMPLATE_TEST_CASE("segmented sort is stable for every pattern of keys", "[sort][sanitize]", int8_t, Half, uint32_t,
                   float, int64_t, double) {
    for (const Pattern pattern : all_patterns) {
        check_sort<TestType, Affine>(edge_lengths, {.pattern = pattern, .overwrites = pattern == Pattern::random});
        check_sort<TestType, Affine>(edge_lengths, {.pattern = pattern, .has_values = false, .descending = true});
    }
}

TEST_CASE("segmented sort moves large values", "[sort]") {
    check_sort<uint16_t, AffineWords<uint64_t, 128>>(edge_lengths, {.overwrites = true});
}

TEST_CASE("segmented sort of fixed sizes, and of offsets that are out of range", "[sort]") {
    std::mt19937_64 engine(1);
    for (const size_t size : {0, 1, 16, 600, 5000}) {
        Pairs<uint32_t, uint8_t> pairs(random_items<uint32_t>(3 * size + 2, engine), engine);
        for (size_t segment = 0; segment < 3; ++segment)
            pairs.expect_sorted(segment * size, (segment + 1) * size, false, std::identity{});
        call(jitprim_segmented_sort,
             {pairs.keys.begin(), pairs.keys.size(), jitprim_fixed_size(size, 3), pairs.keys_out.begin()});
        pairs.require_result(false);
    }
    const DeviceArray keys(vector{4U, 3U, 2U, 1U});
    const DeviceArray<uint32_t> out(4);
    jitprim_segmented_sort_args args{
        keys.begin(), 4, {.begins = jitprim_counting(-7, 9, CCCL_INT64), .count = 3}, out.begin()};
    call(jitprim_segmented_sort, args);
    CHECK(out.read() == vector{3U, 4U, 1U, 2U});
    args.segments = jitprim_fixed_size(3, 2);
    CHECK_INVALID(jitprim_segmented_sort(nullptr, &args, nullptr), "pass the count of 4");
}

TEST_CASE("segments that overlap or leave the keys spoil no other segment", "[sort][sanitize]") {
    std::mt19937_64 engine(2);
    const int32_t count = GENERATE(900, 30'000);
    const auto keys = random_items<uint32_t>(static_cast<size_t>(count), engine);
    const int32_t last_begin = count / 4 * 3;
    const DeviceArray in(keys);
    const DeviceArray<uint32_t> out(keys.size());
    const DeviceArray begins(vector{-5, count / 8, last_begin});
    const DeviceArray ends(vector{count / 4, count / 2, count + 1000});
    call(jitprim_segmented_sort,
         {in.begin(), keys.size(), jitprim_ranges(begins.data(), ends.data(), CCCL_INT32, 3), out.begin()});
    vector expected(keys.begin() + last_begin, keys.end());
    std::ranges::sort(expected);
    const auto sorted = out.read();
    require_equal(vector(sorted.begin() + last_begin, sorted.end()), expected);
}
