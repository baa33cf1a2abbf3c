// Scan through our own API.
#include "support/calls.hpp"
#include "support/plans.hpp"
#include "support/scans.hpp"
#include "support/segments.hpp"

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <bit>

using namespace support;
using std::vector;

namespace {

const cccl_op_t plus = jitprim_builtin(CCCL_PLUS);

template <class Out, class In>
vector<Out> scan(const vector<In>& items, jitprim_scan_args args, const jitprim_env& env = {}, size_t in_offset = 0,
                 size_t out_offset = 0) {
    const DeviceArray in(items, in_offset);
    const DeviceArray<Out> out(items.size(), out_offset);
    args.in = in.begin();
    args.out = out.begin();
    args.count = items.size();
    run_with_scratch([&](void* temp, size_t* bytes) {
        jitprim_env with_scratch = env;
        with_scratch.scratch = temp;
        with_scratch.scratch_bytes = *bytes;
        with_scratch.scratch_query = temp == nullptr ? bytes : nullptr;
        return jitprim_scan(nullptr, &args, &with_scratch);
    });
    return out.read();
}

vector<float> normal_floats(size_t count) {
    std::mt19937_64 engine(5);
    std::normal_distribution<float> normal;
    vector<float> items(count);
    std::ranges::generate(items, [&] { return normal(engine); });
    return items;
}

} // namespace

TEMPLATE_TEST_CASE("scan sums every size at every alignment", "[scan][sanitize]", uint8_t, int16_t, int32_t, double) {
    const bool exclusive = GENERATE(false, true);
    std::mt19937_64 engine(sizeof(TestType));
    for (const size_t count : {0, 1, 2, 31, 33, 511, 512, 1024, 1025, 4095, 4096, 4097, 8191, 8192, 8193, 30'001}) {
        for (const size_t misalignment : {0, 1}) {
            CAPTURE(exclusive, count, misalignment);
            const auto items = random_items<TestType>(count, engine);
            require_equal(scan<TestType>(items, {.op = plus, .exclusive = exclusive}, {}, misalignment * (engine() % 4),
                                         misalignment * (engine() % 4)),
                          scan_on_host<TestType>(items, TestType{}, exclusive, WrappingSum{}));
        }
    }
}

TEMPLATE_TEST_CASE("scan keeps operand order for structs of any size", "[scan]", Affine, (AffineWords<uint8_t, 3>),
                   (AffineWords<uint32_t, 3>), (AffineWords<uint32_t, 4>), (AffineWords<uint64_t, 5>),
                   (AffineWords<uint64_t, 32>), (AffineWords<uint8_t, 101>), (AffineWords<uint64_t, 128, 128>)) {
    std::mt19937_64 engine(sizeof(TestType));
    const auto init = TestType::random(engine);
    const bool exclusive = sizeof(TestType) % 8 == 0;
    for (const size_t count : {size_t{1}, size_t{100}, 40'000 * device_scale() / sizeof(TestType) + 7}) {
        CAPTURE(count);
        const auto items = random_items<TestType>(count, engine);
        require_equal(
            scan<TestType>(items, {.op = TestType::op(), .exclusive = exclusive, .init = value(init)}, {}, count % 2),
            scan_on_host<TestType>(items, init, exclusive, TestType::combine));
    }
}

TEST_CASE("the look-back keeps order through every level, on real data only", "[scan][sanitize]") {
    const bool exclusive = GENERATE(false, true);
    const Span init = Span::init();
    // Tiles of 32 items make the tree three levels high.
    const jitprim_env small_tiles{.tuning = {.threads_per_block = 32, .items_per_thread = 1}};
    for (const jitprim_env& env : {small_tiles, jitprim_env{}}) {
        for (const uint32_t count : {1, 32, 33, 1024, 1025, 1056, 5000, 32 * 1024, 32 * 1024 + 70}) {
            CAPTURE(exclusive, count);
            SpanIterator spans{0, count};
            const DeviceArray<Span> out(count);
            call(jitprim_scan,
                 {.in = spans.descriptor(),
                  .count = count,
                  .out = out.begin(),
                  .op = Span::op(),
                  .exclusive = exclusive,
                  .init = value(init)},
                 env);
            vector<Span> expected(count, init);
            for (uint32_t item = exclusive; item < count; ++item)
                expected[item] = {0, item + !exclusive};
            require_equal(out.read(), expected);
        }
    }
}

TEST_CASE("scan works in place, and replays in a graph with an init from the device", "[scan][sanitize]") {
    std::mt19937_64 engine(3);
    const DeviceArray<Affine> data(20'000 * device_scale() + 5);
    const DeviceArray<Affine> init(1);
    const jitprim_scan_args args{.in = data.begin(),
                                 .count = data.size(),
                                 .out = data.begin(),
                                 .op = Affine::op(),
                                 .exclusive = true,
                                 .device_init = init.begin()};
    const OwnedPlan plan = deserialize(serialize(compile(jitprim_scan_compile, args)));
    const Graph graph([&](CUstream stream) {
        const jitprim_env env{.stream = stream};
        return jitprim_scan(plan.get(), &args, &env);
    });
    for (int replay = 0; replay < 3; ++replay) {
        const auto items = random_items<Affine>(data.size(), engine);
        const Affine first = Affine::random(engine);
        data.write(items);
        init.write({first});
        graph.replay();
        require_equal(data.read(), scan_on_host<Affine>(items, first, true, Affine::combine));
    }
}

TEST_CASE("an init on the device may be the last result of the scan before", "[scan]") {
    const DeviceArray ones(vector(8197, 1));
    const DeviceArray out(vector(8197, 100));
    for (int run = 0; run < 12; ++run) {
        call(jitprim_scan, {.in = ones.begin(),
                            .count = 8197,
                            .out = out.begin(),
                            .op = plus,
                            .exclusive = true,
                            .device_init = out.begin(8196)});
        REQUIRE(out.read()[0] == 100 + run * 8196);
    }
}

TEST_CASE("a float scan repeats its bits, and with GPU_TO_GPU at any address", "[scan]") {
    const vector<float> items = normal_floats(is_emulated() ? 50'000 : 1 << 24);
    const vector<float> first = scan<float>(items, {.op = plus});
    for (int run = 1; run < 8; ++run)
        require_equal(scan<float>(items, {.op = plus}), first);
    const jitprim_env portable{.determinism = JITPRIM_GPU_TO_GPU};
    require_equal(scan<float>(items, {.op = plus}, portable, 1, 3), scan<float>(items, {.op = plus}, portable));

    double sum = 0;
    double largest_error = 0;
    for (size_t item = 0; item < items.size(); ++item)
        largest_error = std::max(largest_error, std::abs((sum += items[item]) - first[item]));
    CHECK(largest_error < 0.02);
}

TEST_CASE("the types of a scan are independent", "[scan]") {
    const DeviceArray in(vector<int32_t>{2'000'000'000, 2'000'000'000});
    const DeviceArray out(vector<int64_t>{-5, 0, 0});
    call(jitprim_scan,
         {.in = in.begin(), .count = 2, .out = out.begin(1), .op = plus, .accumulator = jitprim_type(CCCL_INT64)});
    CHECK(out.read() == vector<int64_t>{-5, 2'000'000'000, 4'000'000'000});
    CHECK(scan<int32_t>(vector<uint8_t>{200, 100}, {.op = plus}) == vector{200, 300});
    CHECK(scan<float>(vector{1, 2, 3}, {.op = plus, .transform = jitprim_builtin(CCCL_NEGATE)}) ==
          vector{-1.0F, -3.0F, -6.0F});
}

TEST_CASE("the identity starts an exclusive scan, and is no operand", "[scan]") {
    const vector<float> sums = scan<float>(vector{-0.0F, -0.0F, 1.0F}, {.op = plus, .exclusive = true});
    CHECK(std::bit_cast<uint32_t>(sums[0]) == 0);
    CHECK(std::bit_cast<uint32_t>(sums[2]) == 0x80000000);
    CHECK(scan<int8_t>(vector<int8_t>{3, 1, 4}, {.op = jitprim_builtin(CCCL_MAXIMUM), .exclusive = true}) ==
          vector<int8_t>{-128, 3, 3});
}

TEST_CASE("both scans take more than 2^32 items", "[scan][segmented_scan][big]") {
    SKIP_IF_EMULATED();
    const uint64_t count = (uint64_t{1} << 32) + 100'003;
    const DeviceArray<uint32_t> sums(count);
    const uint32_t three = 3;
    const cccl_iterator_t threes = jitprim_constant(value(three));

    // Counts the results that are not 3 * (index + 1), and spoils them.
    const auto wrong_sums = [&] {
        const std::array parts{sums.begin(), jitprim_counting(3, 3, CCCL_UINT32)};
        const DeviceArray<uint64_t> wrong(1);
        call(jitprim_transform_reduce, {.in = jitprim_zip(parts.data(), 2),
                                        .count = count,
                                        .out = wrong.begin(),
                                        .op = plus,
                                        .transform = jitprim_source("differ", R"(
extern "C" __device__ void differ(const unsigned* pair, unsigned long long* result) { *result = pair[0] != pair[1]; })"),
                                        .transformed = jitprim_type(CCCL_UINT64)});
        check(cuMemsetD8(sums.address(), 0xFF, count * sizeof(uint32_t)));
        return wrong.read()[0];
    };
    call(jitprim_scan, {.in = threes, .count = count, .out = sums.begin(), .op = plus});
    CHECK(wrong_sums() == 0);

    const DeviceArray offsets(vector<uint64_t>{0, 0, count});
    call(jitprim_segmented_scan,
         {.in = threes, .segments = jitprim_offsets(offsets.data(), CCCL_UINT64, 2), .out = sums.begin(), .op = plus});
    CHECK(wrong_sums() == 0);

    // Short segments, each of which starts from the sum before it.
    const uint64_t length = 1000;
    const cccl_iterator_t multiples = jitprim_counting(0, length, CCCL_UINT64);
    const cccl_op_t clamp = jitprim_with_state(jitprim_source("clamp_offset", R"(
using u64 = unsigned long long;
extern "C" __device__ void clamp_offset(const u64* limit, const u64* offset, u64* result) {
    *result = *offset < *limit ? *offset : *limit;
})"),
                                               &count, jitprim_type(CCCL_UINT64));
    call(jitprim_segmented_scan,
         {.in = threes,
          .segments = {.begins = jitprim_transform_input(&multiples, clamp, {}), .count = count / length + 1},
          .out = sums.begin(),
          .op = plus,
          .device_init = jitprim_counting(0, 3 * length, CCCL_UINT32)});
    CHECK(wrong_sums() == 0);
}
