// The types of a reduction in our own API: transforms, conversions, and doing without an init.
#include "support/calls.hpp"
#include "support/segments.hpp"

#include <limits>
#include <numeric>

using namespace support;

namespace {

template <class Out, class In>
Out reduce_without_init(const std::vector<In>& items, cccl_op_kind_t kind, const cccl_type_info& accumulator = {}) {
    const DeviceArray in(items);
    const DeviceArray<Out> out(1);
    call(jitprim_reduce, {.in = in.begin(),
                          .count = items.size(),
                          .out = out.begin(),
                          .op = jitprim_builtin(kind),
                          .accumulator = accumulator});
    return out.read()[0];
}

struct Sample {
    uint64_t weight;
    uint32_t reading;
    uint32_t unused;
};

struct Start {
    uint16_t weight;
};

struct Summary {
    double mean;
    uint64_t weight;
    uint8_t is_done;
};

// Weighted and Totals have one size, and their members in opposite orders.
constexpr const char* five_structs = R"(
struct Sample { unsigned long long weight; unsigned reading, unused; };
struct Weighted { unsigned weight, product; };
struct Totals { unsigned product, weight; };
struct Start { unsigned short weight; };
struct Summary { double mean; unsigned long long weight; bool is_done; };
extern "C" __device__ void weigh(const Sample* in, Weighted* out) { *out = {unsigned(in->weight), unsigned(in->weight * in->reading)}; }
extern "C" __device__ void from_item(const Weighted* in, Totals* out) { *out = {in->product, in->weight}; }
extern "C" __device__ void from_init(const Start* in, Totals* out) { *out = {0, in->weight}; }
extern "C" __device__ void add(const Totals* a, const Totals* b, Totals* out) { *out = {a->product + b->product, a->weight + b->weight}; }
extern "C" __device__ void to_output(const Totals* in, Summary* out) { *out = {double(in->product) / in->weight, in->weight, true}; })";

// Items are never 0, so padding ends the kernel.
constexpr const char* checked_square = R"(
extern "C" __device__ void square(const short* item, long long* result) {
    if (*item == 0)
        __trap();
    *result = (long long)*item * *item;
})";

} // namespace

TEST_CASE("with no init, no items give the identity", "[transform_reduce]") {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    CHECK(reduce_without_init<float, float>({}, CCCL_MINIMUM) == infinity);
    CHECK(reduce_without_init<float, Half>({}, CCCL_MAXIMUM) == -infinity);
    CHECK(reduce_without_init<int8_t, int8_t>({}, CCCL_MINIMUM) == 127);
    CHECK(reduce_without_init<int64_t, int64_t>({}, CCCL_MAXIMUM) == std::numeric_limits<int64_t>::min());
    CHECK(reduce_without_init<uint64_t, uint64_t>({}, CCCL_MINIMUM) == std::numeric_limits<uint64_t>::max());
    CHECK(reduce_without_init<uint16_t, uint16_t>({}, CCCL_MAXIMUM) == 0);
    CHECK(reduce_without_init<uint64_t, uint64_t>({}, CCCL_BIT_AND) == std::numeric_limits<uint64_t>::max());
    CHECK(reduce_without_init<double, double>({}, CCCL_MULTIPLIES) == 1);
    CHECK(reduce_without_init<Boolean, Boolean>({}, CCCL_MINIMUM) == Boolean::yes);
    CHECK(reduce_without_init<Boolean, Boolean>({}, CCCL_LOGICAL_OR) == Boolean::no);
}

TEST_CASE("the identity is never an operand", "[transform_reduce]") {
    const float nan = std::numeric_limits<float>::quiet_NaN();
    CHECK(std::signbit(reduce_without_init<float, float>({-0.0F, -0.0F}, CCCL_PLUS)));
    CHECK(std::isnan(reduce_without_init<float, float>({nan, nan}, CCCL_MINIMUM)));
    CHECK(reduce_without_init<float, float>({nan, 4, nan}, CCCL_MINIMUM) == 4);
}

TEST_CASE("small integers wrap only in an output or an accumulator as small", "[transform_reduce]") {
    const std::vector<uint8_t> bytes(3, 200);
    CHECK(reduce_without_init<int64_t>(bytes, CCCL_PLUS) == 600);
    CHECK(reduce_without_init<uint8_t>(bytes, CCCL_PLUS) == 600 % 256);
    CHECK(reduce_without_init<int64_t>(bytes, CCCL_PLUS, jitprim_type(CCCL_UINT8)) == 600 % 256);
}

TEST_CASE("a transform sees only real items, at any alignment", "[transform_reduce][sanitize]") {
    std::mt19937_64 engine(7);
    const auto add_square = [](int64_t total, int64_t item) { return total + item * item; };
    for (const Lengths lengths : {Lengths::tiny, Lengths::near_tiles, Lengths::one_giant, Lengths::few_long}) {
        const auto segments = lay_out<int64_t>(random_lengths(lengths, 10'000 * device_scale(), engine),
                                               all_layouts[engine() % 2], engine);
        auto items = random_items<int16_t>(segments.items, engine);
        std::ranges::replace(items, 0, 1);
        const DeviceArray in(items, engine() % 8);
        const DeviceArray begins(segments.begins);
        const DeviceArray ends(segments.ends);
        const DeviceArray<int64_t> out(segments.size());
        const cccl_op_t square = jitprim_source("square", checked_square);
        call(jitprim_segmented_reduce,
             {.in = in.begin(),
              .segments = jitprim_ranges(begins.data(), ends.data(), CCCL_INT64, segments.size()),
              .out = out.begin(),
              .op = jitprim_builtin(CCCL_PLUS),
              .transform = square,
              .transformed = jitprim_type(CCCL_INT64)});
        require_equal(out.read(), reduce_on_host(items, segments, int64_t{0}, add_square));
        call(jitprim_transform_reduce, {.in = in.begin(),
                                        .count = items.size(),
                                        .out = out.begin(),
                                        .op = jitprim_builtin(CCCL_PLUS),
                                        .transform = square,
                                        .transformed = jitprim_type(CCCL_INT64)});
        CHECK(out.read()[0] == std::accumulate(items.begin(), items.end(), int64_t{0}, add_square));
    }
}

TEST_CASE("five different structs, joined by the caller's conversions", "[transform_reduce]") {
    std::vector<Sample> samples(9000);
    for (size_t index = 0; index < samples.size(); ++index)
        samples[index] = {1 + index % 3, static_cast<uint32_t>(index % 3 == 2 ? 10 : 2), 0};
    const DeviceArray in(samples, 1);
    const DeviceArray<Summary> out(3);
    const Start start{6000};
    const auto code = [](const char* name) { return jitprim_source(name, five_structs); };
    const jitprim_transform_reduce_args whole{
        .in = in.begin(),
        .count = samples.size(),
        .out = out.begin(),
        .op = code("add"),
        .init = value(start),
        .transform = code("weigh"),
        .transformed = jitprim_struct(8, 4),
        .accumulator = jitprim_struct(8, 4),
        .convert = {code("from_item"), code("from_init"), jitprim_source("to_output", nullptr)}};
    call(jitprim_transform_reduce, whole);
    CHECK(out.read()[0].mean == 4.5);
    CHECK(out.read()[0].weight == 24'000);

    call(jitprim_segmented_reduce, {.in = whole.in,
                                    .segments = jitprim_fixed_size(3000, 3),
                                    .out = whole.out,
                                    .op = whole.op,
                                    .init = whole.init,
                                    .transform = whole.transform,
                                    .transformed = whole.transformed,
                                    .accumulator = whole.accumulator,
                                    .convert = whole.convert});
    for (const Summary& summary : out.read()) {
        CHECK(summary.mean == 3);
        CHECK(summary.weight == 12'000);
        CHECK(summary.is_done == 1);
    }
}

TEST_CASE("fixed-size segments and CSR offsets keep operand order", "[transform_reduce][sanitize]") {
    std::mt19937_64 engine(8);
    const Affine init{5, 6};
    for (const uint64_t size : {0, 1, 3, 4, 5, 31, 256, 257, 4096, 4097, 30'001}) {
        CAPTURE(size);
        const uint64_t count = 6000 * device_scale() / (size + 4) + 2;
        const auto items = random_items<Affine>(size * count, engine);
        std::vector<uint32_t> offsets(count + 1);
        for (uint64_t segment = 0; segment <= count; ++segment)
            offsets[segment] = static_cast<uint32_t>(segment * size);
        const auto expected = reduce_on_host(
            items, Segments<uint32_t>{{offsets.begin(), offsets.end() - 1}, {offsets.begin() + 1, offsets.end()}}, init,
            Affine::combine);
        const DeviceArray in(items, size % 2);
        const DeviceArray device_offsets(offsets);
        for (const jitprim_segments& segments :
             {jitprim_fixed_size(size, count), jitprim_offsets(device_offsets.data(), CCCL_UINT32, count)}) {
            const DeviceArray<Affine> out(count);
            call(jitprim_segmented_reduce,
                 {.in = in.begin(), .segments = segments, .out = out.begin(), .op = Affine::op(), .init = value(init)});
            require_equal(out.read(), expected);
        }
    }
}

TEST_CASE("fixed sizes whose full batches would end in a thin tile", "[transform_reduce]") {
    std::mt19937_64 engine(9);
    const uint64_t count = 8000 * device_scale() + 1;
    for (const uint64_t size : {5, 9, 19}) {
        CAPTURE(size);
        const auto items = random_items<uint32_t>(size * count, engine);
        std::vector<uint32_t> expected(count);
        for (size_t item = 0; item < items.size(); ++item)
            expected[item / size] += items[item];
        const DeviceArray in(items);
        const DeviceArray<uint32_t> out(count);
        call(jitprim_segmented_reduce, {.in = in.begin(),
                                        .segments = jitprim_fixed_size(size, count),
                                        .out = out.begin(),
                                        .op = jitprim_builtin(CCCL_PLUS)});
        require_equal(out.read(), expected);
    }
}

TEST_CASE("fixed-size segments of more than 2^32 items", "[transform_reduce][big]") {
    SKIP_IF_EMULATED();
    constexpr uint64_t size = (uint64_t{1} << 32) + 3;
    const DeviceArray<uint64_t> out(3);
    const DeviceArray<int64_t> indices(3);
    call(jitprim_segmented_reduce, {.in = jitprim_counting(0, 1, CCCL_UINT64),
                                    .segments = jitprim_fixed_size(size, 3),
                                    .out = out.begin(),
                                    .op = jitprim_builtin(CCCL_MAXIMUM),
                                    .index_out = indices.begin()});
    CHECK(out.read() == std::vector{size - 1, 2 * size - 1, 3 * size - 1});
    CHECK(indices.read() == std::vector<int64_t>(3, size - 1));
    call(jitprim_reduce, {.in = jitprim_counting(0, -1, CCCL_INT64),
                          .count = 2 * size,
                          .op = jitprim_builtin(CCCL_MINIMUM),
                          .index_out = indices.begin()});
    CHECK(indices.read()[0] == 2 * size - 1);
}
