// Top-k, and sorts that read and write iterators. test/python/test_ranking.py has more shapes and types.
#include "support/sorts.hpp"

#include <catch2/catch_template_test_macros.hpp>

using namespace support;
using std::vector;

namespace {

template <class Key>
vector<int64_t> best_first(const vector<BitsOf<Key>>& keys, size_t begin, size_t end, bool smallest) {
    vector<int64_t> order(end - begin);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t index) {
        const uint64_t number = value_number<Key>(keys[begin + index]);
        return smallest ? number : ~number;
    });
    return order;
}

template <class Key>
void check_top_k(Pattern pattern, const vector<uint64_t>& lengths, uint64_t k, bool has_offsets, bool wide = false) {
    CAPTURE(pattern, lengths.size(), lengths[0], k, has_offsets);
    vector<uint64_t> offsets{0};
    std::partial_sum(lengths.begin(), lengths.end(), std::back_inserter(offsets));
    std::mt19937_64 engine(offsets.back());
    const auto host_keys = patterned_keys<BitsOf<Key>>(pattern, offsets.back(), engine);
    const DeviceArray keys(host_keys, 1);
    const DeviceArray cuts(offsets);
    const DeviceArray<BitsOf<Key>> best(lengths.size() * k, 1);
    const DeviceArray<int32_t> indices(best.size(), 1);
    const jitprim_segments segments = has_offsets           ? jitprim_offsets(cuts.data(), CCCL_UINT64, lengths.size())
                                      : lengths.size() == 1 ? jitprim_segments{}
                                                            : jitprim_fixed_size(lengths[0], lengths.size());
    call(jitprim_top_k, {as_keys<Key>(keys), keys.size(), k, as_keys<Key>(best), indices.begin(), segments,
                         segments.count == 0, false, wide});

    vector<int32_t> expected_indices(best.size(), -1);
    vector expected_keys = best.read();
    for (size_t segment = 0; segment < lengths.size(); ++segment) {
        const vector order = best_first<Key>(host_keys, offsets[segment], offsets[segment + 1], false);
        for (size_t place = 0; place < std::min<size_t>(k, order.size()); ++place) {
            expected_indices[segment * k + place] = static_cast<int32_t>(order[place]);
            expected_keys[segment * k + place] = host_keys[offsets[segment] + static_cast<size_t>(order[place])];
        }
    }
    require_equal(indices.read(), expected_indices);
    require_equal(best.read(), expected_keys);
}

} // namespace

TEMPLATE_TEST_CASE("top-k is exact for every pattern of keys", "[top_k][sanitize]", Half, float) {
    for (const Pattern pattern : all_patterns) {
        for (const auto& [length, k] : {std::pair{3, 5}, {129, 8}, {1023, 2}, {1500, 33}, {9000, 129}, {17'000, 20}})
            check_top_k<TestType>(pattern, vector<uint64_t>(length < 200 ? 35 : 2, length), k, false);
    }
}

TEST_CASE("top-k of segments of any lengths", "[top_k][sanitize]") {
    std::mt19937_64 engine(3);
    for (const uint64_t k : {1, 8, 9, 128, 129}) {
        vector<uint64_t> lengths(k <= 9 ? 400 : 12);
        std::ranges::generate(lengths, [&] { return engine() % (uint64_t{2} << engine() % 8); });
        lengths.insert(lengths.begin() + 5, {4100, 2048, 17'000});
        check_top_k<float>(Pattern::random, lengths, k, true);
    }
}

TEST_CASE("top-k of all items, through both levels of maxima and for any k", "[top_k]") {
    check_top_k<float>(Pattern::random, {1'100'000}, 10, false);
    check_top_k<float>(Pattern::few_distinct, {5000}, 4999, false);
    check_top_k<float>(Pattern::random, {0}, 3, false);
    check_top_k<float>(Pattern::few_distinct, {20'000}, 70, false, true);
}

TEST_CASE("top-k of no segments writes nothing", "[top_k]") {
    const DeviceArray<float> keys(1);
    const DeviceArray<float> best(vector<float>(3, 7));
    const DeviceArray<int32_t> indices(vector<int32_t>(3, 7));
    call(jitprim_top_k, {keys.begin(), 0, 3, best.begin(), indices.begin(), jitprim_fixed_size(0, 0)});
    CHECK(best.read() == vector<float>(3, 7));
    CHECK(indices.read() == vector<int32_t>(3, 7));
}

TEST_CASE("top-k finds items past 2^32", "[top_k][big]") {
    SKIP_IF_EMULATED();
    const uint64_t count = (uint64_t{1} << 32) + 10;
    const DeviceArray<int64_t> indices(2);
    jitprim_top_k_args args{.keys = jitprim_counting(0, 1, CCCL_INT64),
                            .count = count,
                            .k = 2,
                            .index_out = indices.begin(),
                            .whole = true};
    call(jitprim_top_k, args);
    CHECK(indices.read() == vector<int64_t>{count - 1, count - 2});
    args.keys = jitprim_counting(-11, 1, CCCL_UINT32);
    CHECK_INVALID(jitprim_top_k(nullptr, &args, nullptr), "needs wide_positions");
    args.wide_positions = true;
    call(jitprim_top_k, args);
    CHECK(indices.read() == vector<int64_t>{10, 9});
}

TEST_CASE("top-k refuses what it cannot give", "[top_k]") {
    const DeviceArray<float> keys(300);
    const DeviceArray<int8_t> indices(4);
    const auto top_k = [](const jitprim_top_k_args& args) { return jitprim_top_k(nullptr, &args, nullptr); };
    CHECK_INVALID(top_k({keys.begin(), 300, 1}), "keys_out or index_out");
    CHECK_INVALID(top_k({keys.begin(), 300, 1, {}, indices.begin(), {}, true}), "cannot number 300 items");
    CHECK_INVALID(top_k({keys.begin(), 300, 1, {}, indices.begin(), jitprim_fixed_size(100, 4)}), "pass the count");
    CHECK_INVALID(top_k({keys.begin(), 9, uint64_t{1} << 40, {}, indices.begin(), {}, true}), "past the limit");
    CHECK_INVALID(top_k({keys.begin(), 9, 1, {}, indices.begin(), jitprim_fixed_size(3, 3), true}), "cannot both");
}

TEST_CASE("the sorts make indices on the fly, and write them wider", "[sort][sanitize]") {
    std::mt19937_64 engine(5);
    const uint64_t length = 5000 * device_scale();
    const auto host_keys = patterned_keys<uint32_t>(Pattern::random, 2 * length, engine);
    const DeviceArray keys(host_keys, 1);
    const DeviceArray<int64_t> order(keys.size());
    const cccl_iterator_t positions = jitprim_counting(0, 1, CCCL_UINT32);
    call(jitprim_radix_sort,
         {.keys = as_keys<float>(keys), .count = keys.size(), .values = positions, .values_out = order.begin()});
    require_equal(order.read(), best_first<float>(host_keys, 0, keys.size(), true));

    call(jitprim_segmented_sort, {.keys = as_keys<float>(keys),
                                  .count = keys.size(),
                                  .segments = jitprim_fixed_size(length, 2),
                                  .values = positions,
                                  .values_out = order.begin(),
                                  .restarts_values = true});
    vector expected = best_first<float>(host_keys, 0, length, true);
    std::ranges::copy(best_first<float>(host_keys, length, 2 * length, true), std::back_inserter(expected));
    require_equal(order.read(), expected);

    int selector = 0;
    const jitprim_radix_sort_args args{as_keys<float>(keys), 1, {}, positions, order.begin(), false, 0, 0, &selector};
    CHECK_INVALID(jitprim_radix_sort(nullptr, &args, nullptr), "selector needs inputs and outputs that are arrays");
}
