// Select, three-way partition, unique by key and reduce by key.
#include "support/calls.hpp"
#include "support/segments.hpp"

#include <catch2/catch_template_test_macros.hpp>

using namespace support;
using std::vector;

namespace {

vector<size_t> counts() {
    return {0, 1, 2, 32, 511, 512, 528, 1024, 1025, 4096, 8192, 8193, 12'001 * device_scale()};
}

// Each counts its calls.
struct Test {
    unsigned* calls;
    uint32_t limit;

    cccl_op_t op() {
        return with_state(function("is_below", R"(
struct Test { unsigned* calls; unsigned limit; };
extern "C" __device__ void is_below(Test* test, const unsigned* item, unsigned char* result) {
    atomicAdd(test->calls, 1U);
    *result = *item < test->limit ? 2 : 0;
})"),
                          *this);
    }
};

// Runs of about `length`.
template <class Key>
vector<Key> random_keys(size_t count, uint64_t length, std::mt19937_64& engine) {
    vector<Key> keys(count);
    uint64_t key = 0;
    for (Key& one : keys)
        one = static_cast<Key>((key += engine() % length == 0) % 100);
    return keys;
}

} // namespace

TEST_CASE("select and partition keep order, and test each item once", "[compact][sanitize]") {
    std::mt19937_64 engine(1);
    for (const size_t count : counts()) {
        for (const uint32_t limit : {0U, 1U << 24, 1U << 31, ~0U}) {
            CAPTURE(count, limit);
            const auto items = random_items<uint32_t>(count, engine);
            std::array<vector<uint32_t>, 3> parts;
            for (const uint32_t item : items)
                parts[item < limit ? 0 : item < 3U << 30 ? 1 : 2].push_back(item);
            const DeviceArray in(items, engine() % 2);
            const DeviceArray<uint32_t> first(parts[0].size(), 1);
            const DeviceArray<int64_t> second(parts[1].size());
            const DeviceArray<uint32_t> rest(parts[2].size());
            const DeviceArray<int32_t> sizes(2);
            const DeviceArray calls(vector{0U, 0U});
            Test first_test{calls.data(), limit};
            Test second_test{calls.data() + 1, 3U << 30};
            call(jitprim_three_way_partition, {in.begin(), count, first.begin(), second.begin(), rest.begin(),
                                               sizes.begin(), first_test.op(), second_test.op()});
            CHECK(sizes.read() == vector{static_cast<int32_t>(first.size()), static_cast<int32_t>(second.size())});
            CHECK(calls.read() == vector{static_cast<unsigned>(count), static_cast<unsigned>(count - first.size())});
            require_equal(first.read(), parts[0]);
            require_equal(second.read(), vector<int64_t>(parts[1].begin(), parts[1].end()));
            require_equal(rest.read(), parts[2]);

            const DeviceArray<uint64_t> kept(1);
            call(jitprim_select, {in.begin(), count, in.begin(), kept.begin(), first_test.op()});
            CHECK((kept.read()[0] == first.size() && calls.read()[0] == 2 * count));
            parts[0].insert(parts[0].end(), items.begin() + static_cast<long>(first.size()), items.end());
            require_equal(in.read(), parts[0]);
        }
    }
}

TEMPLATE_TEST_CASE("select by flags, unique by key and reduce by key keep order", "[compact][sanitize]", Affine,
                   (AffineWords<uint8_t, 1>), (AffineWords<uint32_t, 3>), (AffineWords<uint64_t, 128>)) {
    std::mt19937_64 engine(sizeof(TestType));
    for (size_t count : counts()) {
        for (const uint64_t length : {1, 3, 700, 1'000'000}) {
            count = std::min(count, 400'000 * device_scale() / (sizeof(TestType) * 4));
            CAPTURE(count, length);
            const auto keys = random_keys<int16_t>(count, length, engine);
            const auto values = random_items<TestType>(count, engine);
            vector<int32_t> run_keys;
            vector<TestType> firsts;
            vector<TestType> totals;
            vector<TestType> flagged;
            for (size_t item = 0; item < count; ++item) {
                if (keys[item] != 0)
                    flagged.push_back(values[item]);
                if (item != 0 && keys[item] == keys[item - 1]) {
                    totals.back() = TestType::combine(totals.back(), values[item]);
                    continue;
                }
                run_keys.push_back(keys[item]);
                firsts.push_back(values[item]);
                totals.push_back(values[item]);
            }

            const DeviceArray keys_in(keys, engine() % 2);
            const DeviceArray in(values, engine() % 2);
            const std::array keys_out{DeviceArray<int32_t>(run_keys.size()), DeviceArray<int32_t>(run_keys.size())};
            const std::array out{DeviceArray<TestType>(firsts.size()), DeviceArray<TestType>(totals.size()),
                                 DeviceArray<TestType>(flagged.size())};
            const DeviceArray<uint64_t> sizes(3);
            call(jitprim_unique_by_key,
                 {keys_in.begin(), count, keys_out[0].begin(), sizes.begin(0), in.begin(), out[0].begin()});
            call(jitprim_reduce_by_key, {keys_in.begin(), in.begin(), count, keys_out[1].begin(), out[1].begin(),
                                         sizes.begin(1), TestType::op()});
            call(jitprim_select, {.in = in.begin(),
                                  .count = count,
                                  .out = out[2].begin(),
                                  .count_out = sizes.begin(2),
                                  .flags = keys_in.begin()});
            REQUIRE(sizes.read() == vector<uint64_t>{firsts.size(), totals.size(), flagged.size()});
            require_equal(keys_out[0].read(), run_keys);
            require_equal(keys_out[1].read(), run_keys);
            require_equal(out[0].read(), firsts);
            require_equal(out[1].read(), totals);
            require_equal(out[2].read(), flagged);
        }
    }
}

TEST_CASE("reduce by key gives its operator and iterator only real data", "[compact]") {
    std::mt19937_64 engine(4);
    for (const size_t count : counts()) {
        for (const uint64_t length : {2, 300, 1'000'000}) {
            const auto keys = random_keys<float>(count, length, engine);
            vector<Span> runs;
            for (uint32_t item = 0; item < count; ++item) {
                if (item == 0 || keys[item] != keys[item - 1])
                    runs.push_back({item});
                runs.back().end = item + 1;
            }
            SpanIterator spans{0, count};
            const DeviceArray<Span> out(runs.size());
            call(jitprim_reduce_by_key,
                 {DeviceArray(keys).begin(), spans.descriptor(), count, jitprim_discard(type_of<float>()), out.begin(),
                  jitprim_discard(type_of<int64_t>()), Span::op()});
            require_equal(out.read(), runs);
        }
    }
}

TEST_CASE("run-length encoding, and keys compared with the one just before", "[compact]") {
    const DeviceArray keys(vector{7, 7, 7, 8, 9, 9, 20});
    const DeviceArray<int32_t> keys_out(4);
    const DeviceArray<int32_t> lengths(4);
    const DeviceArray<int32_t> size(1);
    const int32_t one = 1;
    call(jitprim_reduce_by_key, {keys.begin(), jitprim_constant(value(one)), 7, keys_out.begin(), lengths.begin(),
                                 size.begin(), jitprim_builtin(CCCL_PLUS)});
    CHECK((keys_out.read() == vector{7, 8, 9, 20} && lengths.read() == vector{3, 1, 2, 1} && size.read()[0] == 4));

    call(jitprim_unique_by_key, {.keys = keys.begin(),
                                 .count = 7,
                                 .keys_out = keys_out.begin(),
                                 .count_out = size.begin(),
                                 .equal = jitprim_source("is_near", R"(
extern "C" __device__ void is_near(const int* before, const int* key, bool* result) { *result = *key <= *before + 1; })")});
    CHECK((keys_out.read() == vector{7, 20, 9, 20} && size.read()[0] == 2));
}

TEST_CASE("select and reduce by key replay in one graph", "[compact]") {
    const size_t count = 30'000;
    const DeviceArray<int32_t> in(count);
    const DeviceArray<int32_t> kept(count);
    const DeviceArray<int32_t> keys(count);
    const DeviceArray<int32_t> sums(count);
    const DeviceArray<int32_t> counts(2);
    const jitprim_select_args select{
        .in = in.begin(), .count = count, .out = kept.begin(), .count_out = counts.begin(0), .flags = in.begin()};
    const jitprim_reduce_by_key_args reduce{
        in.begin(), in.begin(), count, keys.begin(), sums.begin(), counts.begin(1), jitprim_builtin(CCCL_PLUS)};
    const Graph graph([&](CUstream stream) {
        const jitprim_env env{.stream = stream};
        REQUIRE_OK(jitprim_select(nullptr, &select, &env));
        return jitprim_reduce_by_key(nullptr, &reduce, &env);
    });
    for (const int32_t zeros : {100, 20'000}) {
        vector<int32_t> items(count, 2);
        std::fill_n(items.begin(), zeros, 0);
        in.write(items);
        graph.replay();
        const int32_t twos = static_cast<int32_t>(count) - zeros;
        CHECK(counts.read() == vector{twos, 2});
        CHECK(sums.read()[1] == 2 * twos);
    }
}

TEST_CASE("reduce by key takes the largest keys with the largest values", "[compact][sanitize]") {
    using Key = AffineWords<uint64_t, 32>;
    using Value = AffineWords<uint64_t, 128>;
    std::mt19937_64 engine(1);
    const auto run_keys = random_items<Key>(50, engine);
    const auto values = random_items<Value>(2 * run_keys.size(), engine);
    vector<Key> keys;
    vector<Value> totals;
    for (const Key& key : run_keys) {
        totals.push_back(Value::combine(values[keys.size()], values[keys.size() + 1]));
        keys.insert(keys.end(), 2, key);
    }
    const DeviceArray keys_in(keys);
    const DeviceArray in(values);
    const DeviceArray<Key> keys_out(run_keys.size());
    const DeviceArray<Value> out(run_keys.size());
    const DeviceArray<int32_t> count(1);
    const cccl_op_t equal = function("equal", R"(
extern "C" __device__ void equal(const long long* left, const long long* right, bool* result) { *result = *left == *right; })");
    call(jitprim_reduce_by_key, {.keys = keys_in.begin(),
                                 .in = in.begin(),
                                 .count = keys.size(),
                                 .keys_out = keys_out.begin(),
                                 .out = out.begin(),
                                 .count_out = count.begin(),
                                 .op = Value::op(),
                                 .equal = equal});
    require_equal(keys_out.read(), run_keys);
    require_equal(out.read(), totals);
}
