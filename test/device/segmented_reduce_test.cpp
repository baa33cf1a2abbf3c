#include "support/ltoir.hpp"
#include "support/operators.hpp"
#include "support/runs.hpp"
#include "support/segments.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <numeric>

using namespace support;
using std::vector;

namespace {

// Enough items that a batch of short segments is full, and one of long ones is deferred.
uint64_t filling_items(size_t item_bytes) {
    return device_scale() * 16'000 / std::max<size_t>(1, item_bytes / 16);
}

template <class Out, class Offset>
vector<Out> results(SegmentedReducer& reducer, const Segments<Offset>& segments, size_t hint = 0) {
    const DeviceArray<Offset> begins(segments.begins, 1);
    const DeviceArray<Offset> ends(segments.ends);
    reducer.request.begins = begins.begin();
    reducer.request.ends = ends.begin();
    return reducer.results<Out>(segments.size(), hint);
}

template <class T, class Offset>
SegmentedReduceRequest request_for(const cccl_op_t& op, const T& init) {
    return {.in = pointer<T>(),
            .out = pointer<T>(),
            .begins = pointer<Offset>(),
            .ends = pointer<Offset>(),
            .op = op,
            .init = value(init)};
}

// Every mix of lengths, adjacent and in one other layout.
template <class T, class Offset, class Combine>
void check_every_mix(const cccl_op_t& op, Combine combine) {
    std::mt19937_64 engine(sizeof(T) + 100 * sizeof(Offset));
    const T init = random_items<T>(1, engine)[0];
    SegmentedReducer reducer(request_for<T, Offset>(op, init));
    for (const Lengths lengths : all_lengths) {
        for (const Layout layout : {Layout::adjacent, all_layouts[1 + engine() % 3]}) {
            const size_t offset = engine() % 33;
            CAPTURE(lengths, layout, offset);
            const auto segments =
                lay_out<Offset>(random_lengths(lengths, filling_items(sizeof(T)), engine), layout, engine);
            const vector<T> items = random_items<T>(segments.items, engine);
            const DeviceArray<T> in(items, offset);
            reducer.request.in = in.begin();
            require_equal(results<T>(reducer, segments), reduce_on_host(items, segments, init, combine));
        }
    }
}

template <class Offset>
vector<Span> spans_of(const Segments<Offset>& segments) {
    vector<Span> spans;
    for (size_t index = 0; index < segments.size(); ++index) {
        const Span span{static_cast<uint32_t>(segments.begins[index]), static_cast<uint32_t>(segments.ends[index])};
        spans.push_back(span.begin < span.end ? span : Span::init());
    }
    return spans;
}

} // namespace

TEMPLATE_TEST_CASE("segmented reduce sums every mix of lengths", "[segmented_reduce]", uint8_t, int16_t, int64_t, float,
                   double) {
    check_every_mix<TestType, int64_t>(builtin(CCCL_PLUS), WrappingSum{});
}

TEMPLATE_TEST_CASE("segmented reduce takes any integer offsets", "[segmented_reduce][sanitize]", int32_t, uint32_t,
                   int64_t, uint64_t) {
    check_every_mix<int32_t, TestType>(builtin(CCCL_PLUS), WrappingSum{});
}

TEMPLATE_TEST_CASE("segmented reduce keeps the order of structs", "[segmented_reduce]", Affine,
                   (AffineWords<uint8_t, 1>), (AffineWords<uint8_t, 3>), (AffineWords<uint32_t, 1>),
                   (AffineWords<uint32_t, 4, 16>), (AffineWords<uint64_t, 3>), (AffineWords<uint32_t, 32, 128>),
                   (AffineWords<uint64_t, 128>)) {
    check_every_mix<TestType, int32_t>(TestType::op(), TestType::combine);
}

TEMPLATE_TEST_CASE("long segments of small structs keep their order at any alignment", "[segmented_reduce][sanitize]",
                   (AffineWords<uint8_t, 9>), (AffineWords<uint32_t, 3>)) {
    check_every_mix<TestType, int64_t>(TestType::op(), TestType::combine);
}

TEST_CASE("segmented reduce gives its operator and iterator only real data, whatever the hint",
          "[segmented_reduce][sanitize]") {
    SpanIterator spans{};
    const Span init = Span::init();
    SegmentedReduceRequest request = request_for<Span, int64_t>(Span::op(), init);
    request.in = spans.descriptor();
    SegmentedReducer reducer(request);
    std::mt19937_64 engine(3);
    for (const Lengths lengths : all_lengths) {
        for (const Layout layout : all_layouts) {
            const uint64_t items = 1 + engine() % (2 * filling_items(sizeof(Span)));
            const auto segments = lay_out<int64_t>(random_lengths(lengths, items, engine), layout, engine);
            spans.limit = segments.items;
            for (const size_t hint : {size_t{0}, std::array<size_t, 4>{1, 8, 64, 1024}[engine() % 4]}) {
                CAPTURE(lengths, layout, items, hint);
                require_equal(results<Span>(reducer, segments, hint), spans_of(segments));
            }
        }
    }
}

TEST_CASE("long segments are joined in order among any number of others", "[segmented_reduce][sanitize]") {
    std::mt19937_64 engine(4);
    const Affine init = Affine::random(engine);
    SegmentedReducer reducer(request_for<Affine, int32_t>(Affine::op(), init));
    // Around the counts at which the batches grow, and at which their tree of sizes gets a second level.
    for (const size_t count : {1, 2, 33, 1024, 1025, 16'384, 16'385, 131'072, 131'073}) {
        CAPTURE(count);
        vector<uint64_t> lengths(count);
        for (const size_t segment : {size_t{0}, engine() % count, engine() % count, count - 1})
            lengths[segment] = 1000 + engine() % filling_items(sizeof(Affine));
        const auto segments = lay_out<int32_t>(lengths, Layout::adjacent, engine);
        const vector<Affine> items = random_items<Affine>(segments.items, engine);
        const DeviceArray<Affine> in(items);
        reducer.request.in = in.begin();
        require_equal(results<Affine>(reducer, segments), reduce_on_host(items, segments, init, Affine::combine));
    }
}

TEST_CASE("an operator that returns its right operand gives each segment's last item", "[segmented_reduce]") {
    const std::string ltoir =
        make_ltoir(R"(extern "C" __device__ void op(void*, int* right, int* result) { *result = *right; })");
    check_every_mix<int32_t, int64_t>(function("op", ltoir, CCCL_OP_LTOIR),
                                      [](int32_t, int32_t right) { return right; });
}

TEST_CASE("segments that are absent, empty or reversed read nothing", "[segmented_reduce][sanitize]") {
    const int32_t init = 7;
    SegmentedReducer reducer(request_for<int32_t, uint64_t>(builtin(CCCL_PLUS), init));
    reducer.run(0); // with every address null
    CHECK(results<int32_t>(reducer, Segments<uint64_t>{{5}, {2}}) == vector{7});
    CHECK(results<int32_t>(reducer, Segments<uint64_t>{{UINT64_MAX}, {0}}) == vector{7});
    CHECK(results<int32_t>(reducer, Segments<uint64_t>{{0, 9, 1ULL << 63}, {0, 9, 3}}) == vector{7, 7, 7});
    SegmentedReducer narrow(request_for<int32_t, uint32_t>(builtin(CCCL_PLUS), init));
    CHECK(results<int32_t>(narrow, Segments<uint32_t>{{5, UINT32_MAX}, {2, 0}}) == vector{7, 7});
}

TEST_CASE("signed offsets may reach before a pointer", "[segmented_reduce]") {
    const DeviceArray<int32_t> in(vector{1, 2, 4, 8, 16});
    const int32_t init = 0;
    SegmentedReducer reducer(request_for<int32_t, int8_t>(builtin(CCCL_PLUS), init));
    reducer.request.in = in.begin(3);
    CHECK(results<int32_t>(reducer, Segments<int8_t>{{-3, -1, 1}, {-1, 2, -2}}) == vector{3, 28, 0});
}

TEST_CASE("row sums through step-counting offsets, with every hint", "[segmented_reduce][sanitize]") {
    StepIterator begins{};
    StepIterator ends{};
    const int64_t init = 0;
    SegmentedReduceRequest request{
        .out = pointer<int64_t>(), .begins = begins.descriptor(), .ends = ends.descriptor(), .init = value(init)};
    // The second iterator names the first one's functions, and brings LTO-IR of an empty source.
    const std::string nothing = make_ltoir("");
    request.ends.advance = function("advance", nothing, CCCL_OP_LTOIR);
    request.ends.dereference = function("dereference", nothing, CCCL_OP_LTOIR);
    SegmentedReducer reducer(request);

    std::mt19937_64 engine(4);
    for (const uint64_t columns : {1, 4, 5, 8, 64, 1000, 1024}) {
        const uint64_t rows = filling_items(4) / (columns + 2);
        const vector<int32_t> items = random_items<int32_t>(rows * columns, engine);
        const DeviceArray<int32_t> in(items);
        vector<int64_t> expected(rows);
        for (size_t item = 0; item < items.size(); ++item)
            expected[item / columns] += items[item];
        begins = {0, columns};
        ends = {columns, columns};
        reducer.request.in = in.begin();
        for (const size_t hint : {0, 8, 64, 1024}) {
            CAPTURE(columns, hint);
            require_equal(reducer.results<int64_t>(rows, hint), expected);
        }
    }
}

TEST_CASE("column sums through a transposing iterator", "[segmented_reduce][sanitize]") {
    struct Transposed {
        const float* matrix;
        uint64_t rows, columns, index;
    } transposed{};
    constexpr std::string_view source = R"(
struct Transposed { const float* matrix; unsigned long long rows, columns, index; };
extern "C" __device__ void step(Transposed* it, const long long* count) { it->index += *count; }
extern "C" __device__ void read(const Transposed* it, float* value) {
    *value = it->matrix[it->index % it->rows * it->columns + it->index / it->rows];
})";
    StepIterator begins{};
    StepIterator ends{};
    const float init = 0;
    SegmentedReducer reducer({.in = iterator<float>(transposed, "step", "read", source),
                              .out = pointer<float>(),
                              .begins = begins.descriptor(),
                              .ends = ends.descriptor(),
                              .init = value(init)});
    std::mt19937_64 engine(5);
    for (const uint64_t rows : {3, 100, 20'000}) {
        const uint64_t columns = 60'001 / rows;
        const vector<float> items = random_items<float>(rows * columns, engine);
        const DeviceArray<float> matrix(items);
        vector<float> expected(columns);
        for (size_t item = 0; item < items.size(); ++item)
            expected[item % columns] += items[item];
        transposed = {matrix.data(), rows, columns, 0};
        begins = {0, rows};
        ends = {rows, rows};
        require_equal(reducer.results<float>(columns), expected);
    }
}

TEST_CASE("a padded struct with an init that is no identity", "[segmented_reduce][sanitize]") {
    struct Pair {
        short low;
        size_t high;
        bool operator==(const Pair&) const = default;
        static Pair random(std::mt19937_64& engine) { return {static_cast<short>(engine()), engine()}; }
    };
    cccl_op_t op = function("add_pairs", R"(
struct Pair { short low; size_t high; };
extern "C" __device__ void add_pairs(Pair* left, Pair* right, Pair* sum) {
    left->low += right->low;
    *sum = {left->low, left->high + right->high};
})");
    op.type = CCCL_MAXIMUM; // On a struct this is only a label.
    check_every_mix<Pair, uint64_t>(op, [](Pair left, Pair right) {
        return Pair{static_cast<short>(left.low + right.low), left.high + right.high};
    });
}

TEST_CASE("segmented float sums repeat their bits, and stay within 4 epsilon", "[segmented_reduce]") {
    std::mt19937_64 engine(6);
    const float init = 0;
    SegmentedReducer reducer(request_for<float, int64_t>(builtin(CCCL_PLUS), init));
    for (const Lengths lengths : {Lengths::mostly_empty, Lengths::one_giant}) {
        const auto segments =
            lay_out<int64_t>(random_lengths(lengths, filling_items(4), engine), Layout::adjacent, engine);
        vector<float> items(segments.items);
        std::ranges::generate(items, [&] { return std::generate_canonical<float, 24>(engine); });
        const DeviceArray<float> in(items);
        reducer.request.in = in.begin();
        const vector<float> first = results<float>(reducer, segments);
        const vector<double> exact = reduce_on_host(items, segments, 0.0, std::plus{});
        CHECK(std::ranges::equal(
            first, exact, [](double sum, double right) { return std::abs(sum - right) <= 4 * 0x1p-23 * right; }));
        for (int run = 0; run < 3; ++run)
            require_equal(results<float>(reducer, segments), first);
    }
}

TEST_CASE("segmented reduce's scratch is bounded", "[segmented_reduce]") {
    const AffineWords<uint64_t, 128> large{};
    const int32_t small = 0;
    for (const auto& request : {request_for<int32_t, int64_t>(builtin(CCCL_PLUS), small),
                                request_for<AffineWords<uint64_t, 128>, int32_t>(large.op(), large)}) {
        const SegmentedReducer reducer(request);
        for (uint64_t segments = 1; segments != 0; segments <<= 1) {
            size_t bytes = 0;
            REQUIRE_OK(reducer.enqueue(nullptr, &bytes, segments));
            CHECK(bytes <= std::min<uint64_t>((4 << 20) + 16 * std::min<uint64_t>(segments, 1 << 30), 256 << 20));
        }
    }
}
