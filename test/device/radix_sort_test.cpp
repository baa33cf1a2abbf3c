#include "support/sorts.hpp"

#include <catch2/catch_template_test_macros.hpp>

using namespace support;
using std::vector;

namespace {

struct Choices {
    bool has_values = true;
    bool descending = false;
    bool overwrites = false;
    int begin_bit = 0;
    int end_bit = 0;
};

template <class Key, class Value>
void check_sort(Pattern pattern, size_t count, const Choices& choices, const jitprim_env& env = {}) {
    CAPTURE(pattern, count, choices.descending, choices.overwrites, choices.begin_bit, choices.end_bit);
    std::mt19937_64 engine(count);
    Pairs<BitsOf<Key>, Value> pairs(patterned_keys<BitsOf<Key>>(pattern, count, engine), engine);
    pairs.expect_sorted(0, count, choices.descending, [&](uint64_t bits) {
        if (choices.begin_bit == 0 && choices.end_bit == 0)
            return value_number<Key>(bits);
        const int end_bit = choices.end_bit == 0 ? 64 : choices.end_bit;
        return (radix_number<Key>(bits) & ~uint64_t{0} >> (64 - end_bit)) >> choices.begin_bit;
    });
    int selector = choices.overwrites ? -1 : 1;
    call(jitprim_radix_sort,
         {as_keys<Key>(pairs.keys), count, as_keys<Key>(pairs.keys_out),
          only_if(choices.has_values, pairs.values.begin()), only_if(choices.has_values, pairs.values_out.begin()),
          choices.descending, choices.begin_bit, choices.end_bit, choices.overwrites ? &selector : nullptr},
         env);
    REQUIRE((selector == 0 || selector == 1));
    pairs.require_result(choices.has_values, selector == 1);
    if (!choices.overwrites)
        pairs.require_inputs_intact();
}

} // namespace

TEMPLATE_TEST_CASE("radix sort is stable for every pattern of keys", "[sort][sanitize]", uint8_t, int16_t, Half,
                   BFloat16, uint32_t, float, int64_t, double) {
    for (const Pattern pattern : all_patterns) {
        const size_t count = 9001 + (pattern == Pattern::random ? 5000 * device_scale() : 0);
        check_sort<TestType, uint32_t>(pattern, count, {});
        check_sort<TestType, uint32_t>(pattern, count, {.descending = true, .overwrites = true});
    }
}

TEST_CASE("radix sort keeps the infinities and their neighbours in order", "[sort]") {
    std::vector<uint16_t> every_half(1 << 16);
    std::iota(every_half.begin(), every_half.end(), 0);
    for (const bool descending : {false, true}) {
        std::mt19937_64 engine(1);
        Pairs<uint16_t, uint32_t> pairs(every_half, engine);
        pairs.expect_sorted(0, every_half.size(), descending, value_number<Half>);
        call(jitprim_radix_sort, {as_keys<Half>(pairs.keys), every_half.size(), as_keys<Half>(pairs.keys_out),
                                  pairs.values.begin(), pairs.values_out.begin(), descending});
        pairs.require_result(true);
    }
}

TEST_CASE("radix sort at the edges of tiles, and over many of them", "[sort][sanitize]") {
    for (const size_t count : {0, 1, 2, 33, 767, 768, 769, 5119, 5120, 5121, 12'288, 16'385, 69'632, 69'633})
        check_sort<int32_t, uint8_t>(Pattern::random, count, {.has_values = false, .overwrites = count % 2 == 0});
    check_sort<uint16_t, uint64_t>(Pattern::random, 20'000 * device_scale(), {},
                                   {.tuning = {.threads_per_block = 256, .items_per_thread = 3}});
}

TEST_CASE("radix sort in two buffers needs little scratch, however many keys it has", "[sort]") {
    check_sort<uint16_t, uint32_t>(Pattern::random, 20'000 * device_scale(), {.overwrites = true},
                                   {.tuning = {.threads_per_block = 256, .items_per_thread = 1}});
    size_t bytes = 0;
    int selector = 0;
    const cccl_iterator_t keys = pointer<uint32_t>();
    const jitprim_radix_sort_args args{.keys = keys, .count = 1U << 30, .keys_out = keys, .selector = &selector};
    const jitprim_env query{.scratch_query = &bytes};
    REQUIRE_OK(jitprim_radix_sort(nullptr, &args, &query));
    CHECK(bytes < 9 << 20);
}

TEST_CASE("radix sort looks only at the bits in its range", "[sort]") {
    for (const auto& [begin, end] : {std::pair{0, 1}, {3, 11}, {5, 22}, {7, 7}, {31, 32}, {32, 32}, {9, 0}, {0, 32}}) {
        for (const bool overwrites : {false, true}) {
            check_sort<float, uint32_t>(Pattern::random, 9000, {true, overwrites, overwrites, begin, end});
            check_sort<float, uint32_t>(Pattern::few_distinct, 100, {true, overwrites, overwrites, begin, end});
        }
    }
}

TEMPLATE_TEST_CASE("radix sort moves values of any type", "[sort][sanitize]", (AffineWords<uint8_t, 3>), Affine,
                   (AffineWords<uint32_t, 3>), (AffineWords<uint64_t, 128>)) {
    check_sort<uint16_t, TestType>(Pattern::random, 9000, {});
}

TEST_CASE("radix sort refuses what it would corrupt", "[sort]") {
    const DeviceArray keys(vector{3, 2, 1, 0});
    const auto sort = [](const jitprim_radix_sort_args& args) { return jitprim_radix_sort(nullptr, &args, nullptr); };
    CHECK_INVALID(sort({keys.begin(), 3, keys.begin(1)}), "an output overlaps an input");
    CHECK_INVALID(sort({.keys = keys.begin(), .count = 2, .keys_out = keys.begin(2), .end_bit = 33}), "32 bits");
    CHECK_INVALID(sort({keys.begin(), 1, keys.begin(2), keys.begin(1), keys.begin(2)}), "keys_out overlaps values_out");
    CHECK(keys.read() == vector{3, 2, 1, 0});
}

TEST_CASE("the sorts take more than 2^32 keys", "[sort][big]") {
    SKIP_IF_EMULATED();
    const uint64_t count = (uint64_t{1} << 32) + (5 << 16);
    const DeviceArray<uint16_t> keys(count);
    const DeviceArray<uint16_t> sorted(count);
    const DeviceArray<uint16_t> run_keys(1 << 16);
    const DeviceArray<uint64_t> run_lengths(1 << 16);
    const DeviceArray<uint64_t> runs(1);
    const uint64_t one = 1;
    const auto check_and_spoil = [&] {
        // Counting the runs first keeps a wrong result from overrunning the arrays.
        call(jitprim_unique_by_key, {sorted.begin(), count, jitprim_discard(type_of<uint16_t>()), runs.begin()});
        REQUIRE(runs.read()[0] == 1 << 16);
        call(jitprim_reduce_by_key, {sorted.begin(), jitprim_constant(value(one)), count, run_keys.begin(),
                                     run_lengths.begin(), runs.begin(), jitprim_builtin(CCCL_PLUS)});
        CHECK(std::ranges::is_sorted(run_keys.read()));
        require_equal(run_lengths.read(), vector(1 << 16, count >> 16));
        call(jitprim_transform, {keys.begin(), count, sorted.begin(), jitprim_builtin(CCCL_IDENTITY)});
    };
    // An odd step visits every key equally often.
    call(jitprim_transform,
         {jitprim_counting(0, 40'503, CCCL_UINT16), count, keys.begin(), jitprim_builtin(CCCL_IDENTITY)});
    call(jitprim_radix_sort, {keys.begin(), count, sorted.begin()});
    check_and_spoil();
    call(jitprim_merge_sort, {keys.begin(), count, sorted.begin()});
    check_and_spoil();
    call(jitprim_segmented_sort, {keys.begin(), count, jitprim_fixed_size(count, 1), sorted.begin()});
    check_and_spoil();
}
