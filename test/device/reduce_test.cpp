#include "support/operators.hpp"
#include "support/runs.hpp"
#include "support/segments.hpp"

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <bit>
#include <numeric>

using namespace support;

namespace {

// Around the edges of vectors, tiles and blocks, and one that takes several tiles a warp.
std::vector<size_t> sizes_for(size_t item_bytes, std::mt19937_64& engine) {
    std::vector<size_t> sizes{0, 1, 2, 31, 32, 33};
    for (const size_t bytes : {2048, 4096, 8 * 2048, 24 * 2048}) {
        for (const size_t step : {0, 1, 2})
            sizes.push_back(bytes / item_bytes + step - 1);
    }
    for (int extra = 0; extra < 4; ++extra)
        sizes.push_back(engine() % (200'000 / item_bytes));
    sizes.push_back(device_scale() * 600'000 / item_bytes + 3);
    return sizes;
}

template <class T, class Combine>
void check_every_size(const cccl_op_t& op, Combine combine, cccl_determinism_t determinism = CCCL_RUN_TO_RUN) {
    std::mt19937_64 engine(sizeof(T));
    const T init = random_items<T>(1, engine)[0];
    Reducer reducer(
        {.in = pointer<T>(), .out = pointer<T>(), .op = op, .init = value(init), .determinism = determinism});
    for (const size_t size : sizes_for(sizeof(T), engine)) {
        const std::vector<T> items = random_items<T>(size, engine);
        const T expected = std::accumulate(items.begin(), items.end(), init, combine);
        for (const size_t offset : {size_t{0}, size_t{1 + engine() % 33}}) {
            CAPTURE(size, offset);
            const DeviceArray<T> in(items, offset);
            REQUIRE(reducer.result<T>(in.begin(), size) == expected);
        }
    }
}

std::vector<float> normal_floats(size_t count) {
    std::mt19937_64 engine(7);
    std::vector<float> items(count);
    // From integers alone, so that they are the same with every standard library.
    for (float& item : items)
        item = std::ldexp(static_cast<float>(static_cast<int32_t>(engine())), -20 - static_cast<int>(engine() % 12));
    return items;
}

} // namespace

TEMPLATE_TEST_CASE("reduce sums every size at every alignment", "[reduce][sanitize]", int8_t, uint8_t, int16_t,
                   uint16_t, int32_t, uint32_t, int64_t, uint64_t, float, double) {
    check_every_size<TestType>(builtin(CCCL_PLUS), WrappingSum{});
}

TEMPLATE_TEST_CASE("reduce keeps the order of structs", "[reduce]", Affine, (AffineWords<uint8_t, 1>),
                   (AffineWords<uint8_t, 3>), (AffineWords<uint16_t, 2>), (AffineWords<uint32_t, 1>),
                   (AffineWords<uint32_t, 4, 16>), (AffineWords<uint64_t, 3>), (AffineWords<uint32_t, 32, 128>),
                   (AffineWords<uint64_t, 128>)) {
    check_every_size<TestType>(TestType::op(), TestType::combine);
}

TEST_CASE("reduce keeps order at every level of determinism", "[reduce]") {
    check_every_size<Affine>(Affine::op(), Affine::combine, GENERATE(CCCL_NOT_GUARANTEED, CCCL_GPU_TO_GPU));
}

TEST_CASE("reduce vectorises a struct whose address never meets a vector boundary", "[reduce]") {
    std::mt19937_64 engine(1);
    const std::vector<Affine> items = random_items<Affine>(3000, engine);
    std::vector<uint32_t> words;
    for (const Affine& item : items)
        words.insert(words.end(), {item.scale, item.shift});
    const DeviceArray<uint32_t> in(words, 1);
    const Affine init{3, 5};
    Reducer reducer({.in = pointer<Affine>(), .out = pointer<Affine>(), .op = Affine::op(), .init = value(init)});
    CHECK(reducer.result<Affine>(pointer(reinterpret_cast<Affine*>(in.data())), items.size()) ==
          std::accumulate(items.begin(), items.end(), init, Affine::combine));
}

TEST_CASE("reduce gives its operator and iterator only real data", "[reduce][sanitize]") {
    SpanIterator spans{};
    const Span init = Span::init();
    Reducer reducer({.in = spans.descriptor(), .out = pointer<Span>(), .op = Span::op(), .init = value(init)});
    std::mt19937_64 engine(2);
    for (const size_t size : sizes_for(sizeof(Span), engine)) {
        CAPTURE(size);
        spans.limit = size;
        CHECK(reducer.result<Span>(spans.descriptor(), size) ==
              (size == 0 ? init : Span{0, static_cast<uint32_t>(size)}));
    }
}

TEST_CASE("reduce repeats its bits, and rounds like a tree", "[reduce]") {
    std::vector<float> items = normal_floats(100'000);
    for (float& item : items)
        item = std::abs(item);
    const DeviceArray<float> in(items);
    const float init = 0;
    Reducer reducer({.in = in.begin(), .out = pointer<float>(), .init = value(init)});
    const auto first = reducer.result<float>(in.begin(), items.size());
    CHECK(std::abs(first / std::accumulate(items.begin(), items.end(), 0.0) - 1) < 2e-7);
    for (int run = 0; run < 7; ++run)
        CHECK(reducer.result<float>(in.begin(), items.size()) == first);
}

TEST_CASE("GPU_TO_GPU gives the same bits at every address and on every device", "[reduce]") {
    const std::vector<float> items = normal_floats(1'000'003);
    const float init = 0.25F;
    Reducer reducer(
        {.in = pointer<float>(), .out = pointer<float>(), .init = value(init), .determinism = CCCL_GPU_TO_GPU});
    const double exact = std::accumulate(items.begin(), items.end(), 0.25);
    for (const size_t offset : {0, 1, 2, 7}) {
        const DeviceArray<float> in(items, offset);
        const auto sum = reducer.result<float>(in.begin(), items.size());
        CHECK(std::abs(sum - exact) < 0.5);
        // An H200 and the emulator, with 132 and 2 multiprocessors, agree on these.
        CHECK(std::bit_cast<uint32_t>(sum) == 0x496C619F);
    }
}

TEST_CASE("GPU_TO_GPU and --fmad=false both round a product before adding to it", "[reduce]") {
    // Fused, (1 + 2^-13)^2 - 1 would keep its term of 2^-26.
    const DeviceArray<float> in(std::vector{1 + 0x1p-13F});
    const float init = -1;
    const cccl_op_t op =
        function("op", R"(extern "C" __device__ void op(float* a, float* b, float* c) { *c = *a + *b * *b; })");
    std::array flags{"--fmad", "false", "--use_fast_math"};
    cccl_build_config config{flags.data(), flags.size(), nullptr, 0};
    ReduceRequest request{.in = in.begin(), .out = pointer<float>(), .op = op, .init = value(init)};
    if (GENERATE(true, false))
        request.determinism = CCCL_GPU_TO_GPU;
    else
        request.config = &config;
    CHECK(Reducer(request).result<float>(in.begin(), 1) == 0x1p-12F);
}

TEST_CASE("reduce counts 2^33 items", "[reduce][big]") {
    SKIP_IF_EMULATED();
    StepIterator odd_numbers{1, 2};
    const uint64_t init = 5;
    const uint64_t count = (uint64_t{1} << 33) + 77;
    Reducer reducer({.in = odd_numbers.descriptor(), .out = pointer<uint64_t>(), .init = value(init)});
    CHECK(reducer.result<uint64_t>(odd_numbers.descriptor(), count) == count * count + init);
    CHECK(reducer.result<uint64_t>(odd_numbers.descriptor(), uint64_t{1} << 33) == init);

    const DeviceArray<uint8_t> bytes(count, 3);
    Reducer from_memory({.in = bytes.begin(), .out = pointer<uint64_t>(), .init = value(init)});
    CHECK(from_memory.result<uint64_t>(bytes.begin(), count) == 255 * count + init);
}
