// Offsets and indices out of range touch nothing outside a bounded iterator, and are reported. Every array here ends
// where its allocation does, so the emulator and compute-sanitizer see any access past it.
#include "support/calls.hpp"
#include "support/plans.hpp"
#include "support/segments.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <limits>
#include <numeric>

using namespace support;
using std::vector;

namespace {

const cccl_op_t plus = builtin(CCCL_PLUS);
const cccl_op_t copy = builtin(CCCL_IDENTITY);

template <class T>
struct Bounded {
    explicit Bounded(const vector<T>& values) : array(values) {}
    explicit Bounded(size_t size) : array(size) {}

    DeviceArray<T> array;
    cccl_iterator_t base = array.begin();
    cccl_iterator_t items = jitprim_bounded(&base, array.size());
};

void require_reported(std::string_view words) {
    CHECK_FAILS(jitprim_check(nullptr), JITPRIM_ERROR_OUT_OF_RANGE, std::string(words));
    REQUIRE_OK(jitprim_check(nullptr));
}

// Segments that do not overlap even once they are cut: the first begins too early, and the last ones end too late.
template <class Offset>
Segments<Offset> stray_segments(Lengths kind, Layout layout, size_t& length, std::mt19937_64& engine) {
    vector lengths = random_lengths(kind, 9000 * device_scale(), engine);
    lengths.back() = 40;
    auto segments = lay_out<Offset>(lengths, layout, engine);
    length = segments.items - 1 - engine() % (segments.items / 4);
    *std::ranges::max_element(segments.ends) = std::numeric_limits<Offset>::max();
    if (std::is_signed_v<Offset> && layout == Layout::adjacent)
        segments.begins.front() = std::numeric_limits<Offset>::min();
    return segments;
}

template <class Offset>
size_t cut(Offset offset, size_t length) {
    return std::min(static_cast<size_t>(std::max<Offset>(offset, 0)), length);
}

} // namespace

TEMPLATE_TEST_CASE("segments are cut off at the bounds of their items, and that is reported", "[bounds][sanitize]",
                   int32_t, int64_t, uint64_t) {
    std::mt19937_64 engine(sizeof(TestType));
    for (const Lengths kind : {Lengths::tiny, Lengths::near_tiles, Lengths::one_giant, Lengths::few_long}) {
        for (const Layout layout : {Layout::adjacent, Layout::shuffled}) {
            CAPTURE(kind, layout);
            size_t length = 0;
            const auto segments = stray_segments<TestType>(kind, layout, length, engine);
            const vector items = random_items<uint32_t>(length, engine);
            vector<uint32_t> sums(segments.size());
            vector<uint32_t> running(length, UINT32_MAX);
            vector<uint32_t> sorted = running;
            for (size_t segment = 0; segment < segments.size(); ++segment) {
                const size_t begin = cut(segments.begins[segment], length);
                const size_t end = std::max(begin, cut(segments.ends[segment], length));
                for (size_t item = begin; item < end; ++item) {
                    running[item] = sums[segment] += items[item];
                    sorted[item] = items[item];
                }
                std::sort(sorted.data() + begin, sorted.data() + end);
            }

            const Bounded in(items);
            const DeviceArray begins(segments.begins);
            const DeviceArray ends(segments.ends);
            const jitprim_segments ranges{begins.begin(), ends.begin(), segments.size()};
            const DeviceArray<uint32_t> totals(segments.size());
            const DeviceArray<uint32_t> scanned(length);
            const DeviceArray<uint32_t> keys_out(length);
            const std::string words = "an offset of a segment was out of range for its " + std::to_string(length);
            call(jitprim_segmented_reduce, {.in = in.items, .segments = ranges, .out = totals.begin(), .op = plus});
            require_reported(words);
            require_equal(totals.read(), sums);
            call(jitprim_segmented_scan, {.in = in.items, .segments = ranges, .out = scanned.begin(), .op = plus});
            require_reported(words);
            require_equal(scanned.read(), running);
            call(jitprim_segmented_sort,
                 {.keys = in.items, .count = length, .segments = ranges, .keys_out = keys_out.begin()});
            require_reported(words);
            require_equal(keys_out.read(), sorted);
        }
    }
}

TEST_CASE("a view of four items does not reach its neighbours, and the next call reports it", "[bounds][sanitize]") {
    const DeviceArray eight(vector{1, 2, 3, 4, 5, 6, 7, 8});
    const cccl_iterator_t all = eight.begin();
    const cccl_iterator_t four = jitprim_bounded(&all, 4);
    const DeviceArray offsets(vector{0, 2, 6});
    const jitprim_segments segments = jitprim_offsets(offsets.data(), CCCL_INT32, 2);
    const DeviceArray<int32_t> indices(2);
    const jitprim_segmented_reduce_args largest{
        .in = four, .segments = segments, .op = builtin(CCCL_MAXIMUM), .index_out = indices.begin()};
    call(jitprim_segmented_reduce, largest);
    CHECK(indices.read() == vector{1, 1});

    const int32_t one = 1;
    const jitprim_segmented_scan_args count{
        .in = jitprim_constant(value(one)), .segments = segments, .out = four, .op = plus};
    CHECK_FAILS(jitprim_segmented_scan(nullptr, &count, nullptr), JITPRIM_ERROR_OUT_OF_RANGE, "its 4 items");
    CHECK(eight.read()[1] == 2);
    const Graph graph([&](CUstream stream) {
        const jitprim_env env{.stream = stream};
        return jitprim_segmented_scan(nullptr, &count, &env);
    });
    for (int replay = 0; replay < 2; ++replay) {
        graph.replay();
        require_reported("its 4 items");
    }
    CHECK(eight.read() == vector{1, 2, 1, 2, 5, 6, 7, 8});

    offsets.write({0, 2, 4});
    graph.replay();
    REQUIRE_OK(jitprim_check(nullptr));
}

TEST_CASE("an unsigned end past 2^63 is cut off beside a signed begin too", "[bounds][sanitize]") {
    const Bounded<int32_t> four(vector{4, 3, 2, 1});
    const DeviceArray begins(vector<int32_t>{0, 2});
    const DeviceArray ends(vector<uint64_t>{2, UINT64_MAX});
    const DeviceArray<int32_t> sums(2);
    call(jitprim_segmented_reduce, {four.items, {begins.begin(), ends.begin(), 2}, sums.begin(), plus});
    CHECK(sums.read() == vector{7, 3});
    require_reported("an offset of a segment");
}

TEST_CASE("empty segments may lie anywhere, and no items hold no segment", "[bounds][sanitize]") {
    const Bounded<int32_t> none(0);
    const DeviceArray begins(vector{-1, 9, 0});
    const DeviceArray ends(vector{-1, 7, 3});
    const DeviceArray<int32_t> out(3);
    call(jitprim_segmented_reduce,
         {.in = none.items, .segments = {begins.begin(), ends.begin(), 2}, .out = out.begin(), .op = plus});
    REQUIRE_OK(jitprim_check(nullptr));
    call(jitprim_segmented_reduce,
         {.in = none.items, .segments = {begins.begin(), ends.begin(), 3}, .out = out.begin(), .op = plus});
    require_reported("its 0 items");
    CHECK(out.read() == vector{0, 0, 0});
    call(jitprim_segmented_sort,
         {.keys = none.items, .segments = {begins.begin(), ends.begin(), 3}, .keys_out = none.items});
    require_reported("its 0 items");
}

TEST_CASE("out_begins cannot place a result outside a bounded output", "[bounds][sanitize]") {
    const DeviceArray in(vector{1, 2, 3, 4});
    const DeviceArray out_begins(vector{-1, 2});
    const Bounded<int32_t> out(3);
    call(jitprim_segmented_scan, {.in = in.begin(),
                                  .segments = jitprim_fixed_size(2, 2),
                                  .out = out.items,
                                  .op = plus,
                                  .out_begins = out_begins.begin()});
    require_reported("an offset in out_begins was out of range for its 3 items");
    CHECK(out.array.read() == vector{3, -1, 3});
}

TEMPLATE_TEST_CASE("a gather from a bounded base counts negative indices from its end", "[bounds][sanitize]", int8_t,
                   int64_t) {
    const Bounded base(vector{6, 7, 8});
    const DeviceArray places(vector<TestType>{-1, 0, -3, 1});
    const cccl_iterator_t indices = places.begin();
    const DeviceArray<int32_t> out(4);
    const jitprim_transform_args read{jitprim_gather(&base.items, &indices), 4, out.begin(), copy};
    call(jitprim_transform, read);
    REQUIRE_OK(jitprim_check(nullptr));
    CHECK(out.read() == vector{8, 6, 6, 7});

    places.write({3, -4, std::numeric_limits<TestType>::min(), 2});
    call(jitprim_transform, read);
    require_reported("an index of a gather was out of range for its 3 items");
    CHECK(out.read() == vector{6, 6, 6, 8});
    call(jitprim_transform, {jitprim_counting(10, 1, CCCL_INT32), 4, read.in, copy});
    require_reported("an index of a gather");
    CHECK(base.array.read() == vector{6, 7, 13});

    const Bounded<int32_t> none(0);
    call(jitprim_transform, {jitprim_gather(&none.items, &indices), 4, out.begin(), copy});
    require_reported("its 0 items");
    CHECK(out.read() == vector{0, 0, 0, 0});
}

TEST_CASE("wild indices stay within the base in every algorithm", "[bounds][sanitize]") {
    std::mt19937_64 engine(4);
    const size_t count = 5000;
    const Bounded base(vector<int32_t>(100, 1));
    const DeviceArray places(random_items<uint64_t>(count, engine));
    const cccl_iterator_t indices = places.begin();
    const cccl_iterator_t ones = jitprim_gather(&base.items, &indices);
    const Bounded<int32_t> target(100);
    const cccl_iterator_t scattered = jitprim_gather(&target.items, &indices);
    const DeviceArray<int32_t> total(2);
    const auto check = [&](int32_t expected) {
        require_reported("an index of a gather");
        CHECK(total.read()[0] == expected);
    };
    const int32_t lower = 0;
    const int32_t upper = 2;
    call(jitprim_reduce, {.in = ones, .count = count, .out = total.begin(), .op = plus});
    check(5000);
    call(jitprim_segmented_reduce,
         {.in = ones, .segments = jitprim_fixed_size(2500, 2), .out = total.begin(), .op = plus});
    check(2500);
    call(jitprim_warp_reduce, {.in = ones, .count = 64, .width = 64, .out = total.begin(), .op = plus});
    check(64);
    call(jitprim_histogram, {ones, count, total.begin(), 1, value(lower), value(upper)});
    check(5000);
    call(jitprim_binary_search,
         {.sorted = ones, .count = count, .values = ones, .value_count = 1, .out = total.begin()});
    check(0);
    call(jitprim_select, {.in = ones, .count = count, .out = scattered, .count_out = total.begin(), .flags = ones});
    check(5000);
    call(jitprim_unique_by_key, {ones, count, scattered, total.begin()});
    check(1);
    const cccl_iterator_t dropped = jitprim_discard(type_of<int32_t>());
    call(jitprim_three_way_partition, {ones, count, scattered, dropped, dropped, total.begin(), copy, copy});
    check(5000);
    call(jitprim_reduce_by_key, {ones, ones, count, scattered, total.begin(), total.begin(1), plus});
    check(5000);
    call(jitprim_scan, {.in = ones, .count = count, .out = scattered, .op = plus});
    require_reported("an index of a gather");
    call(jitprim_segmented_scan, {.in = ones, .segments = jitprim_fixed_size(2500, 2), .out = scattered, .op = plus});
    require_reported("an index of a gather");
    call(jitprim_merge_sort, {ones, count, scattered});
    require_reported("an index of a gather");
    CHECK(target.array.read() == vector<int32_t>(100, -1));
}

TEST_CASE("what the host can see to pass a bound is refused", "[bounds]") {
    const Bounded<int32_t> four(4);
    const DeviceArray<int32_t> out(9);
    const auto transform = [&](const cccl_iterator_t& in, uint64_t count) {
        const jitprim_transform_args args{in, count, out.begin(), copy};
        return jitprim_transform(nullptr, &args, nullptr);
    };
    CHECK_INVALID(transform(four.items, 5), "in has 4 items, and the call needs 5");
    CHECK_INVALID(transform(jitprim_strided(&four.items, 1, 2), 3), "in has 2 items");
    CHECK_INVALID(transform(jitprim_strided(&four.items, 2, -1), 4), "in has 3 items");
    const std::array<jitprim_axis, 2> axes{{{2, 3}, {2, 1}}};
    CHECK_INVALID(transform(jitprim_view(&four.items, axes.data(), 2), 4), "leaves the 4 items of its base");
    const jitprim_select_args select{out.begin(), 5, four.items, out.begin(8), copy};
    CHECK_INVALID(jitprim_select(nullptr, &select, nullptr), "out has 4 items, and the call needs 5");

    jitprim_segmented_reduce_args sums{.in = four.base, .segments = {out.begin()}, .out = out.begin(4), .op = plus};
    const OwnedPlan unbounded = compile(jitprim_segmented_reduce_compile, sums);
    sums.in = four.items;
    CHECK_INVALID(jitprim_segmented_reduce(unbounded.get(), &sums, nullptr),
                  "in has a length, and the plan was compiled without");
    sums.segments = jitprim_fixed_size(3, 2);
    CHECK_INVALID(jitprim_segmented_reduce(nullptr, &sums, nullptr), "in has 4 items, and the call needs 6");
}

TEST_CASE("a view walks an array of several dimensions in row-major order", "[bounds][sanitize]") {
    std::mt19937_64 engine(6);
    for (int round = 0; round < 20; ++round) {
        // A transposed array, with some axes reversed.
        std::array<jitprim_axis, 3> axes{};
        int64_t count = 1;
        int64_t first = 0;
        for (jitprim_axis& axis : axes) {
            axis = {1 + engine() % 17, engine() % 2 == 0 ? count : -count};
            first += axis.stride < 0 ? count * static_cast<int64_t>(axis.length - 1) : 0;
            count *= static_cast<int64_t>(axis.length);
        }
        std::ranges::shuffle(axes, engine);
        vector<int64_t> expected(static_cast<size_t>(count));
        for (size_t item = 0; item < expected.size(); ++item) {
            size_t rest = item;
            int64_t place = first;
            for (auto axis = axes.rbegin(); axis != axes.rend(); rest /= axis++->length)
                place += static_cast<int64_t>(rest % axis->length) * axis->stride;
            expected[static_cast<size_t>(place)] = static_cast<int64_t>(item);
        }
        const DeviceArray<int64_t> array(expected.size());
        const cccl_iterator_t base = array.begin(static_cast<size_t>(first));
        const cccl_iterator_t view = jitprim_view(&base, axes.data(), axes.size());
        call(jitprim_transform, {jitprim_counting(0, 1, CCCL_INT64), expected.size(), view, copy});
        require_equal(array.read(), expected);
    }
}

TEST_CASE("a view divides exactly far beyond 2^32 items", "[bounds]") {
    const cccl_iterator_t places = jitprim_counting(0, 1, CCCL_INT64);
    const uint64_t width = 3'000'000'019;
    const std::array<jitprim_axis, 2> axes{{{3'000'000'000, 0}, {width, 1}}};
    const cccl_iterator_t columns = jitprim_view(&places, axes.data(), 2);
    const DeviceArray<int64_t> out(3);
    call(jitprim_transform,
         {jitprim_strided(&columns, static_cast<int64_t>(2'999'999'999 * width - 1), 1), 3, out.begin(), copy});
    CHECK(out.read() == vector<int64_t>{width - 1, 0, 1});
}
