// Group-by and scatter-reduce. test/python/test_grouping.py has more operators and sizes.
#include "support/calls.hpp"
#include "support/segments.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <map>

using namespace support;
using std::vector;

namespace {

// Half of them are one index.
vector<int32_t> random_indices(size_t count, uint64_t size, std::mt19937_64& engine) {
    vector<int32_t> indices(count);
    std::ranges::generate(indices,
                          [&] { return static_cast<int32_t>(engine() % 2 == 0 ? size / 2 : engine() % size); });
    return indices;
}

// `combine` gets each group's total so far, which is `start` at first, and its next item.
template <class T, class Combine>
void check_scatter(const vector<T>& items, uint64_t size, const cccl_op_t& op, const T& start, Combine combine,
                   bool has_init, const jitprim_env& env = {}) {
    CAPTURE(items.size(), size);
    std::mt19937_64 engine(size);
    const vector host_indices = random_indices(items.size(), size, engine);
    const DeviceArray in(items, 1);
    const DeviceArray indices(host_indices, 1);
    const DeviceArray<T> out(size, 1);
    call(jitprim_scatter_reduce,
         {in.begin(), indices.begin(), items.size(), out.begin(), size, op, has_init ? value(start) : cccl_value_t{}},
         env);
    vector expected(size, start);
    for (size_t item = 0; item < items.size(); ++item) {
        T& total = expected[static_cast<size_t>(host_indices[item])];
        total = combine(total, items[item]);
    }
    require_equal(out.read(), expected);
}

} // namespace

TEST_CASE("group-by gives every output at once", "[group][sanitize]") {
    for (const size_t count : {size_t{0}, size_t{1}, size_t{256}, 4500 * device_scale(), 33'000 * device_scale()}) {
        CAPTURE(count);
        std::mt19937_64 engine(count);
        const vector host_keys = random_indices(count, 100'000, engine);
        std::map<int32_t, vector<uint32_t>> groups;
        for (uint32_t item = 0; item < count; ++item)
            groups[host_keys[item]].push_back(item);
        vector<int32_t> distinct;
        vector<uint32_t> offsets{0};
        vector<uint32_t> order;
        vector<uint32_t> counts;
        vector<uint32_t> inverse(count);
        for (const auto& [key, members] : groups) {
            for (const uint32_t item : members)
                inverse[item] = static_cast<uint32_t>(distinct.size());
            distinct.push_back(key);
            order.insert(order.end(), members.begin(), members.end());
            offsets.push_back(static_cast<uint32_t>(order.size()));
            counts.push_back(static_cast<uint32_t>(members.size()));
        }

        const DeviceArray keys(host_keys, 1);
        const DeviceArray<int32_t> keys_out(groups.size());
        const DeviceArray<uint32_t> offsets_out(groups.size() + 1);
        const DeviceArray<uint32_t> order_out(count);
        const DeviceArray<uint32_t> counts_out(groups.size());
        const DeviceArray<uint32_t> inverse_out(count);
        const DeviceArray<uint64_t> count_out(1);
        call(jitprim_group_by, {keys.begin(), count, keys_out.begin(), offsets_out.begin(), order_out.begin(),
                                counts_out.begin(), inverse_out.begin(), count_out.begin()});
        REQUIRE(count_out.read()[0] == groups.size());
        require_equal(keys_out.read(), distinct);
        require_equal(offsets_out.read(), offsets);
        require_equal(order_out.read(), order);
        require_equal(counts_out.read(), counts);
        require_equal(inverse_out.read(), inverse);
    }
}

TEST_CASE("group-by puts indices out of range after the last group, and reports them", "[group][sanitize]") {
    const DeviceArray keys(vector<int64_t>{2, 3, -1, 0, -4, 2});
    const DeviceArray<int32_t> offsets(4);
    const DeviceArray<int32_t> order(6);
    jitprim_group_by_args args{.keys = keys.begin(),
                               .count = 6,
                               .offsets_out = offsets.begin(),
                               .order_out = order.begin(),
                               .by_index = true,
                               .size = 3,
                               .wide_positions = true};
    call(jitprim_group_by, args);
    CHECK_FAILS(jitprim_check(nullptr), JITPRIM_ERROR_OUT_OF_RANGE, "its 3 groups");
    CHECK(offsets.read() == vector{0, 1, 1, 4});
    CHECK(order.read() == vector{3, 0, 2, 5, 1, 4});
    args.count_out = offsets.begin();
    CHECK_INVALID(jitprim_group_by(nullptr, &args, nullptr), "count_out cannot be given with by_index");
}

TEMPLATE_TEST_CASE("scatter-reduce keeps the order of operands", "[group][sanitize]", Affine,
                   (AffineWords<uint32_t, 25>)) {
    std::mt19937_64 engine(1);
    const TestType start = TestType::random(engine);
    for (const uint64_t size : {1, 17, 2000, 30'000}) {
        const vector items = random_items<TestType>(size == 1 ? 0 : 4000 * device_scale(), engine);
        check_scatter(items, size, TestType::op(), start, TestType::combine, true);
    }
}

TEST_CASE("scatter-reduce with atomics, whether or not the groups fit in shared memory", "[group][sanitize]") {
    std::mt19937_64 engine(2);
    vector<uint64_t> words(9000 * device_scale());
    std::ranges::generate(words, std::ref(engine));
    vector<double> numbers(words.size());
    std::ranges::generate(numbers, [&] { return static_cast<double>(engine() % 1000) - 500; });
    const auto smaller = [](double left, double right) { return std::min(left, right); };
    for (const uint64_t size : {10, 70'000}) {
        check_scatter(words, size, jitprim_builtin(CCCL_BIT_XOR), uint64_t{0}, std::bit_xor{}, false);
        check_scatter(numbers, size, jitprim_builtin(JITPRIM_MINIMUM_OR_NAN), 400.0, smaller, true);
        check_scatter(numbers, size, jitprim_builtin(CCCL_PLUS), 0.0, std::plus{}, false,
                      {.determinism = JITPRIM_NOT_GUARANTEED});
    }
}

TEST_CASE("scatter-reduce refuses what it cannot keep", "[group]") {
    const DeviceArray<float> floats(4);
    const DeviceArray<int32_t> indices(2);
    jitprim_scatter_reduce_args args{
        floats.begin(), indices.begin(), 2, floats.begin(2), 2, jitprim_builtin(CCCL_PLUS)};
    const jitprim_env strict{.determinism = JITPRIM_GPU_TO_GPU};
    CHECK_INVALID(jitprim_scatter_reduce(nullptr, &args, &strict), "JITPRIM_GPU_TO_GPU");
    args.indices = floats.begin();
    CHECK_UNBUILDABLE(jitprim_scatter_reduce(nullptr, &args, nullptr), "indices has FLOAT32");
}
