// Reductions of 1- and 2-byte items, which stay packed in vectors and words.
#include "support/calls.hpp"
#include "support/segments.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <numeric>

using namespace support;
using std::vector;

namespace {

// Calls check(items, device items, segments, their descriptor) for every kind of lengths, at any alignment.
template <class Item, class Check>
void for_each_shape(Check check) {
    std::mt19937_64 engine(sizeof(Item));
    for (const Lengths kind : all_lengths) {
        for (const Layout layout : {Layout::adjacent, Layout::gaps}) {
            const uint64_t count = layout == Layout::adjacent ? 20'000 * device_scale() : 3000;
            const auto segments = lay_out<int32_t>(random_lengths(kind, count, engine), layout, engine);
            const auto items = random_items<Item>(segments.items, engine);
            const DeviceArray in(items, engine() % 16);
            const DeviceArray begins(segments.begins);
            const DeviceArray ends(segments.ends);
            CAPTURE(kind, layout, in.address() % 16);
            const auto ranges = jitprim_ranges(begins.data(), ends.data(), CCCL_INT32, segments.size());
            const cccl_iterator_t array = in.begin();
            check(items, array, segments, ranges);
            // With the number of items, few segments take a kernel of their own.
            if (kind == Lengths::few_long || kind == Lengths::near_tiles)
                check(items, jitprim_bounded(&array, items.size()), segments, ranges);
        }
    }
}

} // namespace

TEMPLATE_TEST_CASE("segments of narrow items keep their order", "[narrow][sanitize]", (AffineWords<uint8_t, 1>),
                   (AffineWords<uint16_t, 1>)) {
    const TestType init{{3}};
    for_each_shape<TestType>([&](const auto& items, const cccl_iterator_t& in, const auto& segments, auto given) {
        const DeviceArray<TestType> out(segments.size());
        call(jitprim_segmented_reduce, {in, given, out.begin(), TestType::op(), value(init)});
        require_equal(out.read(), reduce_on_host(items, segments, init, TestType::combine));
    });
}

TEMPLATE_TEST_CASE("sums and extremes of small integers", "[narrow][sanitize]", int8_t, uint8_t, int16_t, uint16_t) {
    const bool is_maximum = sizeof(TestType) == 1 ? std::is_signed_v<TestType> : std::is_unsigned_v<TestType>;
    const cccl_op_t extreme = builtin(is_maximum ? CCCL_MAXIMUM : CCCL_MINIMUM);
    const auto locate = [&](auto first, auto last) {
        return (is_maximum ? std::max_element(first, last) : std::min_element(first, last)) - first;
    };
    for_each_shape<TestType>([&](const auto& items, const cccl_iterator_t& in, const auto& segments, auto given) {
        const TestType none = is_maximum ? std::numeric_limits<TestType>::min() : std::numeric_limits<TestType>::max();
        vector<TestType> best(segments.size(), none);
        vector<int32_t> indices(segments.size(), -1);
        for (size_t segment = 0; segment < segments.size(); ++segment) {
            if (segments.begins[segment] < segments.ends[segment]) {
                const auto first = items.begin() + segments.begins[segment];
                indices[segment] = static_cast<int32_t>(locate(first, items.begin() + segments.ends[segment]));
                best[segment] = first[indices[segment]];
            }
        }
        const DeviceArray<int64_t> sums(segments.size());
        const DeviceArray<TestType> out(segments.size());
        const DeviceArray<int32_t> index_out(segments.size());
        call(jitprim_segmented_reduce, {in, given, sums.begin(), builtin(CCCL_PLUS)});
        call(jitprim_segmented_reduce, {in, given, out.begin(), extreme});
        call(jitprim_segmented_reduce, {.in = in, .segments = given, .op = extreme, .index_out = index_out.begin()});
        require_equal(sums.read(), reduce_on_host(items, segments, int64_t{0}, std::plus{}));
        require_equal(out.read(), best);
        require_equal(index_out.read(), indices);

        if (items.empty())
            return;
        call(jitprim_reduce, {in, items.size(), sums.begin(), builtin(CCCL_PLUS)});
        call(jitprim_reduce, {in, items.size(), out.begin(), extreme});
        call(jitprim_reduce, {.in = in, .count = items.size(), .op = extreme, .index_out = index_out.begin()});
        const auto index = locate(items.begin(), items.end());
        CHECK(sums.read()[0] == std::accumulate(items.begin(), items.end(), int64_t{0}));
        CHECK(out.read()[0] == items.begin()[index]);
        CHECK(index_out.read()[0] == index);
    });
}

TEST_CASE("an operator never meets narrow items of two segments", "[narrow][sanitize]") {
    const cccl_op_t same = function("same", R"(
extern "C" __device__ void same(const unsigned short* left, const unsigned short* right, unsigned short* result) {
    if (*left != *right)
        __trap();
    *result = *left;
})");
    for (const uint64_t size : {4, 7, 8, 9, 24, 77, 1000, 1024, 5001}) {
        CAPTURE(size);
        vector<uint16_t> numbers(50'000 / size);
        std::iota(numbers.begin(), numbers.end(), uint16_t{0});
        vector<uint16_t> items;
        for (const uint16_t number : numbers)
            items.insert(items.end(), size, number);
        const DeviceArray in(items, size % 3);
        const DeviceArray<uint16_t> out(numbers.size());
        call(jitprim_segmented_reduce, {in.begin(), jitprim_fixed_size(size, numbers.size()), out.begin(), same});
        require_equal(out.read(), numbers);
    }
}
