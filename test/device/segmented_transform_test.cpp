// Segmented transform, repeat and segmented select through the C API, and counts on the device there. The Python tests
// have the softmax, rows and bad offsets.
#include "support/calls.hpp"
#include "support/plans.hpp"
#include "support/segments.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <numeric>

using namespace support;
using std::vector;

namespace {

// Calls check(segments, their descriptor) for CSR offsets of every kind of lengths, and for a few fixed sizes.
template <class Check>
void for_each_shape(uint64_t items, std::mt19937_64& engine, Check check) {
    for (const Lengths kind : all_lengths) {
        const auto segments = lay_out<int64_t>(random_lengths(kind, items, engine), Layout::adjacent, engine);
        const DeviceArray offsets(offsets_of(segments));
        CAPTURE(kind);
        check(segments, jitprim_offsets(offsets.data(), CCCL_INT64, segments.size()));
    }
    for (const uint64_t size : {uint64_t{3}, uint64_t{101}, items / 2 + 1}) {
        Segments<int64_t> segments;
        for (; segments.items < items; segments.ends.push_back(static_cast<int64_t>(segments.items += size)))
            segments.begins.push_back(static_cast<int64_t>(segments.items));
        CAPTURE(size);
        check(segments, jitprim_fixed_size(size, segments.size()));
    }
}

// Calls visit(segment, item) for each item of each segment.
template <class Visit>
void for_each_item(const Segments<int64_t>& segments, Visit visit) {
    for (size_t segment = 0; segment < segments.size(); ++segment) {
        for (int64_t item = segments.begins[segment]; item < segments.ends[segment]; ++item)
            visit(segment, static_cast<size_t>(item));
    }
}

// Gives the total, and traps unless the item lies in it.
cccl_op_t total_around_item() {
    return function("total_around", R"(
extern "C" __device__ void total_around(const unsigned* item, const unsigned* total, unsigned* result) {
    if (item[0] + 1 != item[1] || item[0] < total[0] || item[1] > total[1])
        __trap();
    result[0] = total[0];
    result[1] = total[1];
})");
}

void require_spans(const Segments<int64_t>& segments, const jitprim_segments& given, const jitprim_env& env = {}) {
    SpanIterator spans{0, segments.items};
    const Span init = Span::init();
    const DeviceArray<Span> out(segments.items);
    vector expected = out.read();
    for_each_item(segments, [&](size_t segment, size_t item) {
        expected[item] = {static_cast<uint32_t>(segments.begins[segment]),
                          static_cast<uint32_t>(segments.ends[segment])};
    });
    const jitprim_segmented_transform_args args{.in = spans.descriptor(),
                                                .count = segments.items,
                                                .segments = given,
                                                .out = out.begin(),
                                                .op = Span::op(),
                                                .then = total_around_item(),
                                                .init = value(init)};
    run_with_scratch([&](void* scratch, size_t* bytes) {
        jitprim_env own = env;
        own.scratch = scratch;
        own.scratch_bytes = scratch == nullptr ? 0 : *bytes;
        own.scratch_query = scratch == nullptr ? bytes : nullptr;
        return jitprim_segmented_transform(nullptr, &args, &own);
    });
    require_equal(out.read(), expected);
}

} // namespace

TEST_CASE("a segmented transform shows its operators only real items and whole totals",
          "[segmented_transform][sanitize]") {
    std::mt19937_64 engine(1);
    const uint64_t items = 30'000 * device_scale();
    for_each_shape(items, engine, [](const auto& segments, const auto& given) { require_spans(segments, given); });
    for (const Lengths kind : {Lengths::tiny, Lengths::power_law, Lengths::few_long}) {
        const auto segments = lay_out<int64_t>(random_lengths(kind, items, engine), Layout::shuffled, engine);
        const DeviceArray begins(segments.begins);
        const DeviceArray ends(segments.ends);
        require_spans(segments, jitprim_ranges(begins.data(), ends.data(), CCCL_INT64, segments.size()));
    }
    REQUIRE_OK(jitprim_check(nullptr));
}

// Small tiles give a long segment more parts than one thread joins.
TEST_CASE("a segmented transform takes other blocks and tiles", "[segmented_transform]") {
    std::mt19937_64 engine(2);
    const jitprim_env env{.tuning = {.threads_per_block = 96, .items_per_thread = 2}};
    for_each_shape(20'000, engine,
                   [&](const auto& segments, const auto& given) { require_spans(segments, given, env); });
}

TEMPLATE_TEST_CASE("segmented transform and repeat take structs", "[segmented_transform][repeat][sanitize]",
                   (AffineWords<uint8_t, 1>), (AffineWords<uint8_t, 3>), (AffineWords<uint32_t, 6>),
                   (AffineWords<uint64_t, 128>)) {
    std::mt19937_64 engine(sizeof(TestType));
    const uint64_t count = std::min<uint64_t>(20'000, 400'000 / sizeof(TestType)) * device_scale();
    for_each_shape(count, engine, [&](const auto& segments, const auto& given) {
        vector items = random_items<TestType>(segments.items, engine);
        const TestType init = TestType::random(engine);
        const vector totals = reduce_on_host(items, segments, init, TestType::combine);
        const DeviceArray in_place(items, engine() % 16);
        const cccl_iterator_t array = in_place.begin();
        call(jitprim_segmented_transform,
             {array, items.size(), given, array, TestType::op(), TestType::op(), false, value(init)});
        for_each_item(segments, [&](size_t segment, size_t item) {
            items[item] = TestType::combine(items[item], totals[segment]);
        });
        require_equal(in_place.read(), items);

        const DeviceArray values(totals);
        call(jitprim_repeat, {values.begin(), items.size(), given, array});
        for_each_item(segments, [&](size_t segment, size_t item) { items[item] = totals[segment]; });
        require_equal(in_place.read(), items);
    });
}

TEST_CASE("segmented select works in place, and a softmax's bits repeat", "[compact][softmax][sanitize]") {
    std::mt19937_64 engine(3);
    for_each_shape(40'000 * device_scale(), engine, [&](const auto& segments, const auto& given) {
        const vector items = random_items<float>(segments.items, engine);
        const DeviceArray in(items, 1);
        const DeviceArray<float> first(items.size());
        const DeviceArray<float> second(items.size());
        call(jitprim_softmax, {in.begin(), items.size(), given, first.begin(), true});
        call(jitprim_softmax, {in.begin(), items.size(), given, second.begin(), true});
        require_equal(first.read(), second.read());

        vector<float> kept;
        vector<int32_t> offsets(segments.size() + 1);
        for_each_item(segments, [&](size_t segment, size_t item) {
            if (items[item] != 0) {
                kept.push_back(items[item]);
                ++offsets[segment + 1];
            }
        });
        std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
        const DeviceArray<int32_t> offsets_out(offsets.size());
        call(jitprim_segmented_select, {.in = in.begin(),
                                        .count = items.size(),
                                        .segments = given,
                                        .out = in.begin(),
                                        .offsets_out = offsets_out.begin(),
                                        .flags = in.begin()});
        require_equal(offsets_out.read(), offsets);
        vector actual = in.read();
        actual.resize(kept.size());
        require_equal(actual, kept);
    });
}

// These segments of rows share a tile, are cut, and need no tiles.
TEST_CASE("a transform by the mean and a repeat take rows", "[segmented_transform][repeat][sanitize]") {
    constexpr uint64_t segments = 3;
    for (const auto& [size, width] : {std::pair<uint64_t, uint64_t>{20, 7}, {3000, 8}, {4, 1100}}) {
        const uint64_t count = segments * size;
        vector<float> means(segments * width);
        std::iota(means.begin(), means.end(), 0.0F);
        vector<float> items(count * width);
        for (size_t item = 0; item < items.size(); ++item)
            items[item] = means[item / width / size * width + item % width] + (item / width % 2 == 0 ? 1.0F : -1.0F);

        const DeviceArray in(items);
        const DeviceArray totals(means);
        const DeviceArray<float> repeated(items.size());
        const cccl_iterator_t arrays[] = {in.begin(), totals.begin(), repeated.begin()};
        const auto rows = [&, width = width](size_t array, uint64_t length) {
            return jitprim_rows(&arrays[array], length, width, static_cast<int64_t>(width));
        };
        const jitprim_segments given = jitprim_fixed_size(size, segments);
        call(jitprim_repeat, {rows(1, segments), count, given, rows(2, count)});
        call(jitprim_segmented_transform,
             {rows(0, count), count, given, rows(0, count), builtin(JITPRIM_MEAN), builtin(CCCL_MINUS)});
        vector expected = repeated.read();
        std::ranges::transform(items, expected, expected.begin(), std::minus{});
        require_equal(in.read(), expected);
    }
}

TEST_CASE("a stored plan keeps its count on the device, and refuses another kind", "[counts][sanitize]") {
    const DeviceArray items(vector<int32_t>{1, 2, 4, 8});
    const DeviceArray count(vector<uint16_t>{3});
    const DeviceArray<int32_t> total(1);
    const cccl_iterator_t all = items.begin();
    jitprim_reduce_args args{jitprim_first(&all, count.data(), CCCL_UINT16), 4, total.begin(), builtin(CCCL_PLUS)};
    const OwnedPlan plan = deserialize(serialize(compile(jitprim_reduce_compile, args)));
    REQUIRE_OK(jitprim_reduce(plan.get(), &args, nullptr));
    CHECK(total.read()[0] == 7);

    args.count = 2;
    REQUIRE_OK(jitprim_reduce(plan.get(), &args, nullptr));
    CHECK_FAILS(jitprim_check(nullptr), JITPRIM_ERROR_OUT_OF_RANGE, "passed its bound of 2");
    CHECK(total.read()[0] == 3);

    for (const auto& [in, words] : {std::pair{all, "in has no count on the device"},
                                    {jitprim_first(&all, count.data(), CCCL_INT16), "in has a count of INT16"},
                                    {jitprim_first(&all, count.data(), CCCL_FLOAT16), "must have an integer type"},
                                    {jitprim_first(&all, nullptr, CCCL_UINT16), "the address of the count is null"},
                                    {jitprim_first(&all, total.data(), CCCL_UINT16), "out overlaps in.count"},
                                    {jitprim_first(nullptr, count.data(), CCCL_UINT16), "in.base is null"}}) {
        args.in = in;
        CHECK_INVALID(jitprim_reduce(plan.get(), &args, nullptr), words);
    }
}

TEST_CASE("segmented transform, repeat and select take more than 2^32 items", "[segmented_transform][repeat][big]") {
    SKIP_IF_EMULATED();
    const int64_t count = (int64_t{1} << 32) + 5;
    const DeviceArray offsets(vector<int64_t>{0, 3, count - 3, count});
    const jitprim_segments segments = jitprim_offsets(offsets.data(), CCCL_INT64, 3);
    const DeviceArray<uint8_t> bytes(count);
    call(jitprim_repeat, {jitprim_counting(0, 3, CCCL_UINT8), count, segments, bytes.begin()});
    // The long segment has 2^32 - 1 threes, whose sum is 253 in a byte.
    call(jitprim_segmented_transform,
         {bytes.begin(), count, segments, bytes.begin(), builtin(CCCL_PLUS), builtin(CCCL_BIT_XOR)});
    CHECK(items_of<uint8_t>(bytes.begin(count - 4), 4) == vector<uint8_t>{3 ^ 253, 6 ^ 18, 6 ^ 18, 6 ^ 18});

    const DeviceArray<int64_t> kept_offsets(4);
    call(jitprim_segmented_select,
         {bytes.begin(), count, segments, bytes.begin(), kept_offsets.begin(), builtin(CCCL_IDENTITY)});
    CHECK(kept_offsets.read() == vector<int64_t>{0, 0, count - 6, count - 3});
}
