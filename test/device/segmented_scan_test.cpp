#include "support/calls.hpp"
#include "support/plans.hpp"
#include "support/scans.hpp"
#include "support/segments.hpp"

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

using namespace support;
using std::vector;

namespace {

const cccl_op_t plus = jitprim_builtin(CCCL_PLUS);
constexpr std::array disjoint_layouts{Layout::adjacent, Layout::gaps, Layout::shuffled};

struct DeviceSegments {
    DeviceArray<int64_t> begins;
    DeviceArray<int64_t> ends;

    explicit DeviceSegments(const Segments<int64_t>& segments) : begins(segments.begins), ends(segments.ends) {}

    [[nodiscard]] jitprim_segments ranges() const {
        return jitprim_ranges(begins.data(), ends.data(), CCCL_INT64, begins.size());
    }
};

} // namespace

TEST_CASE("running sums and maxima of three segments", "[segmented_scan]") {
    const DeviceArray offsets(vector{0, 3, 5, 8});
    const DeviceArray data(vector{1, 2, 3, 4, 5, 6, 7, 8});
    jitprim_segmented_scan_args args{.in = data.begin(),
                                     .segments = jitprim_offsets(offsets.data(), CCCL_INT32, 3),
                                     .out = data.begin(),
                                     .op = plus,
                                     .exclusive = true};
    call(jitprim_segmented_scan, args);
    CHECK(data.read() == vector{0, 1, 3, 0, 4, 0, 6, 13});

    data.write({3, 1, 4, 5, 2, 9, 7, 8});
    args.op = jitprim_builtin(CCCL_MAXIMUM);
    args.exclusive = false;
    call(jitprim_segmented_scan, args);
    CHECK(data.read() == vector{3, 3, 4, 5, 5, 9, 9, 9});

    args.segments = jitprim_offsets(nullptr, CCCL_INT32, 0);
    args.in = args.out = pointer<int32_t>();
    call(jitprim_segmented_scan, args);
}

TEMPLATE_TEST_CASE("segmented scan sums every mix of lengths in place", "[segmented_scan][sanitize]", uint8_t, int32_t,
                   double) {
    const bool exclusive = GENERATE(false, true);
    std::mt19937_64 engine(sizeof(TestType) + exclusive);
    for (const Lengths lengths : all_lengths) {
        for (const Layout layout : {Layout::adjacent, disjoint_layouts[1 + engine() % 2]}) {
            CAPTURE(exclusive, lengths, layout);
            const auto segments =
                lay_out<int64_t>(random_lengths(lengths, 20'000 * device_scale(), engine), layout, engine);
            const auto items = random_items<TestType>(segments.items, engine);
            const DeviceArray data(items, engine() % 4);
            call(jitprim_segmented_scan, {.in = data.begin(),
                                          .segments = DeviceSegments(segments).ranges(),
                                          .out = data.begin(),
                                          .op = plus,
                                          .exclusive = exclusive});
            require_equal(data.read(), scan_segments(items, items, segments, segments.begins,
                                                     vector<TestType>(segments.size()), exclusive, WrappingSum{}));
        }
    }
}

TEMPLATE_TEST_CASE("segmented scan keeps order, with an init and a place for each segment", "[segmented_scan]", Affine,
                   (AffineWords<uint8_t, 3>), (AffineWords<uint32_t, 4>), (AffineWords<uint64_t, 5>),
                   (AffineWords<uint16_t, 35>), (AffineWords<uint64_t, 128, 128>)) {
    const bool exclusive = sizeof(TestType) % 16 != 0;
    std::mt19937_64 engine(sizeof(TestType));
    const size_t about = std::max<size_t>(600, 160'000 / (sizeof(TestType) + 8)) * device_scale();
    for (const Lengths kind : all_lengths) {
        const Layout layout = all_layouts[engine() % all_layouts.size()];
        CAPTURE(kind, layout);
        const auto segments = lay_out<int64_t>(random_lengths(kind, about, engine), layout, engine);
        vector<uint64_t> lengths;
        for (size_t segment = 0; segment < segments.size(); ++segment)
            lengths.push_back(
                static_cast<uint64_t>(std::max<int64_t>(segments.ends[segment] - segments.begins[segment], 0)));
        const auto places = lay_out<int64_t>(lengths, Layout::gaps, engine);
        const auto items = random_items<TestType>(segments.items, engine);
        const auto inits = random_items<TestType>(segments.size(), engine);
        const auto untouched = random_items<TestType>(places.items, engine);
        const DeviceArray in(items, engine() % 4);
        const DeviceArray out(untouched);
        call(jitprim_segmented_scan, {.in = in.begin(),
                                      .segments = DeviceSegments(segments).ranges(),
                                      .out = out.begin(),
                                      .op = TestType::op(),
                                      .exclusive = exclusive,
                                      .device_init = DeviceArray(inits).begin(),
                                      .out_begins = DeviceArray(places.begins).begin()});
        require_equal(out.read(),
                      scan_segments(untouched, items, segments, places.begins, inits, exclusive, TestType::combine));
    }
}

TEMPLATE_TEST_CASE("long segments among short ones keep order, wherever they lie", "[segmented_scan][sanitize]", Affine,
                   (AffineWords<uint8_t, 3>)) {
    std::mt19937_64 engine(sizeof(TestType));
    for (const Layout layout : disjoint_layouts) {
        CAPTURE(layout);
        // The ring takes segments of more than about 128 KiB. Lengths on both sides of that share their batches.
        std::vector<uint64_t> lengths = random_lengths(Lengths::mostly_empty, 5'000 * device_scale(), engine);
        for (size_t count = 0; count < 2 + 2 * device_scale(); ++count)
            lengths[engine() % lengths.size()] = (90'000 + engine() % 150'000) / sizeof(TestType);
        const auto segments = lay_out<int64_t>(lengths, layout, engine);
        const auto items = random_items<TestType>(segments.items, engine);
        const auto inits = random_items<TestType>(segments.size(), engine);
        const DeviceArray data(items, engine() % 4);
        call(jitprim_segmented_scan, {.in = data.begin(),
                                      .segments = DeviceSegments(segments).ranges(),
                                      .out = data.begin(),
                                      .op = TestType::op(),
                                      .exclusive = true,
                                      .device_init = DeviceArray(inits).begin()});
        require_equal(data.read(),
                      scan_segments(items, items, segments, segments.begins, inits, true, TestType::combine));
    }
}

TEST_CASE("a segmented scan with no length takes more long segments than it has guessed", "[segmented_scan]") {
    // The guess is 22 MiB a multiprocessor.
    const int64_t length = int64_t{12} * device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) << 20;
    const DeviceArray offsets(vector<int64_t>{0, length, length + 5, 2 * length + 5});
    const DeviceArray<uint8_t> data(2 * length + 5);
    REQUIRE_OK(cuMemsetD8(reinterpret_cast<CUdeviceptr>(data.data()), 1, data.size()));
    call(jitprim_segmented_scan, {.in = data.begin(),
                                  .segments = jitprim_offsets(offsets.data(), CCCL_INT64, 3),
                                  .out = data.begin(),
                                  .op = plus,
                                  .exclusive = true});
    for (const int64_t item : {int64_t{0}, length / 2 + 3, length - 1, length + 4, length + 5, 2 * length + 4}) {
        uint8_t sum = 0;
        REQUIRE_OK(cuMemcpyDtoH(&sum, reinterpret_cast<CUdeviceptr>(data.data() + item), 1));
        const int64_t begin = item < length ? 0 : item < length + 5 ? length : length + 5;
        CHECK(sum == static_cast<uint8_t>(item - begin));
    }
}

TEST_CASE("segmented scan gives its operator and iterator only real data, whatever the hint", "[segmented_scan]") {
    const int form = GENERATE(0, 1, 2); // inclusive with no init, inclusive, exclusive
    const Span init = Span::init();
    std::mt19937_64 engine(static_cast<uint64_t>(form));
    for (const Lengths lengths : all_lengths) {
        for (const uint64_t hint : {0, 8}) {
            const Layout layout = disjoint_layouts[engine() % 3];
            CAPTURE(form, lengths, layout, hint);
            const auto segments =
                lay_out<int64_t>(random_lengths(lengths, 12'000 * device_scale(), engine), layout, engine);
            vector<Span> items(segments.items);
            for (uint32_t item = 0; item < items.size(); ++item)
                items[item] = {item, item + 1};
            SpanIterator spans{0, segments.items};
            const DeviceSegments on_device(segments);
            const DeviceArray out(items);
            jitprim_segmented_scan_args args{.in = spans.descriptor(),
                                             .segments = on_device.ranges(),
                                             .out = out.begin(),
                                             .op = Span::op(),
                                             .exclusive = form == 2,
                                             .init = form == 0 ? cccl_value_t{} : value(init)};
            args.segments.max_size = hint;
            call(jitprim_segmented_scan, args);
            require_equal(out.read(),
                          scan_segments(items, items, segments, segments.begins,
                                        vector(form == 0 ? 0 : segments.size(), init), form == 2, Span::combine));
        }
    }
}

TEST_CASE("segmented scan of fixed sizes, replayed in a graph", "[segmented_scan][sanitize]") {
    std::mt19937_64 engine(9);
    for (const uint64_t size : {1, 3, 5, 32, 257, 8192, 8193, 20'011}) {
        CAPTURE(size);
        const uint64_t count = 25'000 * device_scale() / size;
        const DeviceArray<Affine> data(size * count, 1);
        const jitprim_segmented_scan_args args{
            .in = data.begin(), .segments = jitprim_fixed_size(size, count), .out = data.begin(), .op = Affine::op()};
        const Graph graph([&](CUstream stream) {
            const jitprim_env env{.stream = stream};
            return jitprim_segmented_scan(nullptr, &args, &env);
        });
        for (int replay = 0; replay < 2; ++replay) {
            auto items = random_items<Affine>(data.size(), engine);
            data.write(items);
            graph.replay();
            for (Affine* first = items.data(); first != items.data() + items.size(); first += size)
                scan_on_host<Affine>({first, size}, first, std::nullopt, false, Affine::combine);
            require_equal(data.read(), items);
        }
    }
}

TEST_CASE("a segmented float scan repeats its bits, in scratch that does not follow the items", "[segmented_scan]") {
    std::mt19937_64 engine(4);
    const auto segments =
        lay_out<int64_t>(random_lengths(Lengths::few_long, 60'000 * device_scale(), engine), Layout::adjacent, engine);
    vector<float> items(segments.items);
    std::ranges::generate(items, [&] { return std::generate_canonical<float, 24>(engine); });
    const DeviceSegments on_device(segments);
    const DeviceArray in(items);
    const DeviceArray out(items);
    jitprim_segmented_scan_args args{.in = in.begin(), .segments = on_device.ranges(), .out = out.begin(), .op = plus};
    call(jitprim_segmented_scan, args);
    const vector<float> first = out.read();
    for (int run = 0; run < 3; ++run) {
        run_with_scratch([&](void* temp, size_t* bytes) {
            const jitprim_env env{
                .scratch = temp, .scratch_bytes = *bytes, .scratch_query = temp == nullptr ? bytes : nullptr};
            return jitprim_segmented_scan(nullptr, &args, &env);
        });
        require_equal(out.read(), first);
    }

    size_t bytes = 0;
    const jitprim_env query{.scratch_query = &bytes};
    args.segments = jitprim_fixed_size(uint64_t{1} << 50, 10);
    REQUIRE_OK(jitprim_segmented_scan(nullptr, &args, &query));
    CHECK(bytes < 1 << 20);
}
