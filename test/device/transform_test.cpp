// Transform and for.
#include "support/calls.hpp"
#include "support/segments.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <numeric>

using namespace support;
using std::vector;

namespace {

constexpr std::array<size_t, 11> counts{0, 1, 15, 255, 2047, 2048, 2065, 4096, 8209, 20'000, 33'333};

// Each call adds 1 to `*calls`.
constexpr std::string_view counting_source = R"(
extern "C" __device__ void triple(unsigned** calls, const int* item, long long* result) {
    atomicAdd(*calls, 1U);
    *result = 3LL * *item;
}
extern "C" __device__ void bump(unsigned** calls, int* item) { atomicAdd(*calls, 1U); ++*item; }
extern "C" __device__ void mark(unsigned** marks, const long long* index) { atomicAdd(*marks + *index, 1U); })";

} // namespace

TEMPLATE_TEST_CASE("binary transform at every alignment", "[transform][sanitize]", uint8_t, int16_t, float, int64_t) {
    std::mt19937_64 engine(sizeof(TestType));
    for (const size_t count : counts) {
        for (const size_t misalignment : {0, 1}) {
            CAPTURE(count, misalignment);
            const auto left = random_items<TestType>(count, engine);
            const auto right = random_items<TestType>(count, engine);
            const DeviceArray in(left, misalignment * (engine() % 17));
            const DeviceArray in2(right, misalignment * (engine() % 3));
            const DeviceArray<TestType> out(count, misalignment * (engine() % 40));
            jitprim_transform_args args{in.begin(), count, out.begin(), jitprim_builtin(CCCL_PLUS), in2.begin()};
            vector<TestType> expected(count);
            std::ranges::transform(left, right, expected.begin(), WrappingSum{});
            call(jitprim_transform, args);
            require_equal(out.read(), expected);
            args.out = in.begin();
            call(jitprim_transform, args);
            require_equal(in.read(), expected);
        }
    }
}

TEST_CASE("transform and for call their operator once an item", "[transform][for][sanitize]") {
    std::mt19937_64 engine(1);
    for (const size_t count : counts) {
        CAPTURE(count);
        vector<int32_t> items(count);
        std::iota(items.begin(), items.end(), -7);
        const DeviceArray in(items, engine() % 4);
        const DeviceArray<int64_t> out(count, engine() % 4);
        const DeviceArray calls(vector{0U});
        unsigned* state = calls.data();
        call(jitprim_for_each, {in.begin(), count, with_state(function("bump", counting_source), state)});
        CHECK(calls.read()[0] == count);
        call(jitprim_transform,
             {in.begin(), count, out.begin(), with_state(function("triple", counting_source), state)});
        CHECK(calls.read()[0] == 2 * count);
        vector<int64_t> expected(count);
        std::ranges::transform(items, expected.begin(), [](int32_t item) { return 3 * (item + 1); });
        require_equal(out.read(), expected);

        const DeviceArray marks{vector<unsigned>(count)};
        state = marks.data();
        call(jitprim_for_each,
             {jitprim_counting(0, 1, CCCL_INT64), count, with_state(function("mark", counting_source), state)});
        require_equal(marks.read(), vector(count, 1U));
    }
}

TEMPLATE_TEST_CASE("transform of structs and iterators", "[transform]", Affine, (AffineWords<uint8_t, 3>),
                   (AffineWords<uint32_t, 2, 8>), (AffineWords<uint64_t, 2, 16>), (AffineWords<uint64_t, 128>)) {
    std::mt19937_64 engine(2);
    const auto items = random_items<TestType>(100'000 / sizeof(TestType) + 300, engine);
    const DeviceArray in(items, 1);
    const DeviceArray<TestType> out(items.size());
    const cccl_iterator_t forwards = in.begin();
    vector<TestType> expected(items.size());
    call(jitprim_transform, {forwards, items.size(), out.begin(), TestType::op(), forwards});
    std::ranges::transform(items, items, expected.begin(), TestType::combine);
    require_equal(out.read(), expected);

    call(jitprim_transform, {forwards, items.size(), out.begin(), TestType::op(),
                             jitprim_strided(&forwards, static_cast<int64_t>(items.size()) - 1, -1)});
    std::transform(items.begin(), items.end(), items.rbegin(), expected.begin(), TestType::combine);
    require_equal(out.read(), expected);
}

TEST_CASE("a built-in transform converts its result", "[transform]") {
    const DeviceArray in(vector(9000, 2.5));
    const DeviceArray<Boolean> is_less(in.size(), 1);
    const DeviceArray<int16_t> negated(in.size());
    call(jitprim_transform,
         {jitprim_counting(0, 1, CCCL_FLOAT64), in.size(), is_less.begin(), jitprim_builtin(CCCL_LESS), in.begin()});
    CHECK(std::ranges::count(is_less.read(), Boolean::yes) == 3);
    call(jitprim_transform, {in.begin(), in.size(), negated.begin(), jitprim_builtin(CCCL_NEGATE)});
    require_equal(negated.read(), vector<int16_t>(in.size(), -2));
}

TEST_CASE("a built-in transform takes operands of two types", "[transform]") {
    const DeviceArray ints(vector{-1, 5});
    const DeviceArray<double> out(2);
    const auto apply = [&](cccl_op_kind_t kind, const auto& right) {
        const DeviceArray in2(right);
        call(jitprim_transform, {ints.begin(), 2, out.begin(), jitprim_builtin(kind), in2.begin()});
        return out.read();
    };
    CHECK(apply(CCCL_PLUS, vector{0.5F, 0.25F}) == vector{-0.5, 5.25});
    CHECK(apply(CCCL_MINIMUM, vector{3U, 4'000'000'000U}) == vector{-1.0, 5.0});
    CHECK(apply(CCCL_MULTIPLIES, vector<uint8_t>{200, 200}) == vector{-200.0, 1000.0});
}

TEST_CASE("a transform refuses to overwrite items that it has yet to read", "[transform]") {
    const DeviceArray<int64_t> longs(4);
    const auto copy = [&](const cccl_iterator_t& in) {
        const jitprim_transform_args args{in, 3, longs.begin(), jitprim_builtin(CCCL_IDENTITY)};
        return jitprim_transform(nullptr, &args, nullptr);
    };
    CHECK_INVALID(copy(longs.begin(1)), "out overlaps in");
    CHECK_INVALID(copy(pointer(reinterpret_cast<int32_t*>(longs.data()))), "out overlaps in");
}
