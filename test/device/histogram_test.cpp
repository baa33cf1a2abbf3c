#include "support/calls.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <cmath>
#include <limits>
#include <tuple>

using namespace support;
using std::vector;

namespace {

__extension__ using Wide = __int128;

template <class Counter = int32_t, class Sample>
vector<Counter> histogram(const vector<Sample>& samples, jitprim_histogram_args args, size_t offset = 0,
                          const jitprim_env& env = {}) {
    const DeviceArray in(samples, offset);
    const DeviceArray<Counter> out(args.bins);
    args.in = in.begin();
    args.out = out.begin();
    args.count = args.rows == 0 ? samples.size() : args.count;
    call(jitprim_histogram, args, env);
    return out.read();
}

template <class Sample, class Level>
vector<int32_t> even(const vector<Sample>& samples, uint64_t bins, Level lower, Level upper, size_t offset = 0) {
    return histogram(samples, {.bins = bins, .lower = value(lower), .upper = value(upper)}, offset);
}

template <class Sample, class Level>
void check_random_ranges() {
    std::mt19937_64 engine(sizeof(Sample) + 8 * sizeof(Level));
    for (const uint64_t bins : {1, 3, 256, 1000, 13'000, 57'000, 70'001}) {
        for (const bool is_whole_range : {false, true}) {
            const auto random_level = [&] {
                return static_cast<Level>(static_cast<Level>(engine()) >> engine() % (8 * sizeof(Level)));
            };
            auto [lower, upper] = std::minmax({random_level(), random_level()});
            if (is_whole_range || lower == upper)
                std::tie(lower, upper) =
                    std::pair(std::numeric_limits<Level>::min(), std::numeric_limits<Level>::max());
            const Wide range = Wide{upper} - lower;
            // Most lie beside the edge of a bin.
            vector<Sample> samples(engine() % (6000 * device_scale()));
            for (Sample& sample : samples)
                sample = static_cast<Sample>(
                    engine() % 8 == 0 ? engine() : lower + range * (engine() % (bins + 1)) / bins + engine() % 3 - 1);
            vector<int32_t> expected(bins);
            for (const Sample sample : samples) {
                if (Wide{sample} >= lower && Wide{sample} < upper)
                    ++expected[static_cast<size_t>((Wide{sample} - lower) * bins / range)];
            }
            CAPTURE(bins, lower, upper, samples.size());
            require_equal(even(samples, bins, lower, upper, engine() % 16), expected);
        }
    }
}

} // namespace

TEMPLATE_TEST_CASE("integer bins are exact over any range", "[histogram][sanitize]", int8_t, uint16_t, int32_t, int64_t,
                   uint64_t) {
    check_random_ranges<TestType, TestType>();
}

TEST_CASE("samples and bounds may differ in width and sign", "[histogram]") {
    check_random_ranges<uint32_t, int32_t>();
    check_random_ranges<int8_t, uint64_t>();
    check_random_ranges<int64_t, int16_t>();
    CHECK(even(vector<int8_t>{-50, -10, 10, 50}, 4, -60, 64) == vector{1, 1, 1, 1});
    CHECK(even(vector<int8_t>{}, 2, -60, 64) == vector{0, 0});
    CHECK(even(vector<int8_t>{0, 127, -128}, 2, 200, 300) == vector{0, 0});
}

TEST_CASE("floating-point bins leave out NaNs, and keep the last sample in range", "[histogram]") {
    const float infinity = std::numeric_limits<float>::infinity();
    CHECK(even(vector{-0.0F, 0.5F, std::nextafter(3.0F, 0.0F), 3.0F, NAN, infinity, -1.0F}, 3, 0.0F, 3.0F) ==
          vector{2, 0, 1});
    CHECK(even(vector{std::nextafter(0.1F, 0.0F)}, 1000, -7.0F, 0.1F).back() == 1);
    CHECK(even(vector{-3e38F, -1e30F, 1e38F, 3e38F}, 2, -3.2e38F, 3.4e38F) == vector{2, 2});
    CHECK(even(vector{1, 2, 3, 4}, 2, 0.5, 3.5) == vector{1, 2});
    CHECK(even(vector{Half{0x3C00}, Half{0xBC00}, Half{0x4400}}, 2, Half{0xC000}, Half{0x4000}) == vector{1, 1});

    const DeviceArray<int32_t> out(2);
    const float one = 1;
    const jitprim_histogram_args args{
        .in = out.begin(), .out = out.begin(), .bins = 2, .lower = value(one), .upper = value(infinity)};
    CHECK_INVALID(jitprim_histogram(nullptr, &args, nullptr), "must be finite");
}

TEMPLATE_TEST_CASE("a float goes into the bin whose edges hold it", "[histogram][sanitize]", float, double) {
    std::mt19937_64 engine(2);
    for (const auto& [lower, upper] :
         {std::pair{0.0, 4900.0}, {0.0, 1.0}, {-0.3, 0.7}, {1000.0, 1001.0}, {-1e30, 3e33}}) {
        for (const uint64_t bins : {1, 10, 100, 3001}) {
            vector<TestType> edges(bins + 1, static_cast<TestType>(upper));
            for (size_t edge = 0; edge < bins; ++edge) {
                const volatile double distance =
                    static_cast<double>(edge) * ((upper - lower) / static_cast<double>(bins));
                edges[edge] = static_cast<TestType>(distance + lower);
            }
            vector<TestType> samples;
            for (const TestType edge : edges) {
                samples.insert(samples.end(),
                               {edge, std::nextafter(edge, -TestType{INFINITY}),
                                std::nextafter(edge, TestType{INFINITY}),
                                static_cast<TestType>(std::uniform_real_distribution(lower, upper)(engine))});
            }
            vector<int32_t> expected(bins);
            for (const TestType sample : samples) {
                if (sample >= edges.front() && sample < edges.back())
                    ++expected[static_cast<size_t>(std::ranges::upper_bound(edges, sample) - edges.begin() - 1)];
            }
            CAPTURE(lower, upper, bins);
            require_equal(even(samples, bins, lower, upper), expected);
            expected.back() += static_cast<int32_t>(std::ranges::count(samples, edges.back()));
            require_equal(
                histogram(samples,
                          {.bins = bins, .lower = value(lower), .upper = value(upper), .includes_upper = true}),
                expected);
            const DeviceArray given(edges);
            require_equal(histogram(samples, {.bins = bins, .edges = given.begin(), .includes_upper = true}), expected);
        }
    }
}

TEST_CASE("the last bin of integers can hold its upper edge", "[histogram]") {
    const int32_t lower = INT32_MIN;
    const int32_t upper = INT32_MAX;
    CHECK(histogram(vector{lower, 0, upper},
                    {.bins = 2, .lower = value(lower), .upper = value(upper), .includes_upper = true}) == vector{1, 2});
    const DeviceArray edges(vector<int64_t>{-1, 5, INT64_MAX});
    CHECK(histogram(vector<uint64_t>{0, INT64_MAX, UINT64_MAX},
                    {.bins = 2, .edges = edges.begin(), .includes_upper = true}) == vector{1, 1});
}

TEST_CASE("bins that are too fine or too wide for the samples' type stay exact", "[histogram]") {
    CHECK(even(vector{Half{0x3A00}}, 4096, 0.0, 1.0)[3072] == 1);
    CHECK(even(vector{1.0F}, 1000, 1 - 1e-9, 1 + 3e-9 - 1e-13)[250] == 1);
    CHECK(even(vector{-3e38F, 0.0F, INFINITY}, 4, -1e300, 1e300) == vector{0, 1, 1, 0});
    CHECK(even(vector{-1e308, 1.0, 1.7e308}, 2, -1.7e308, 1.79e308) == vector{2, 1});
}

TEST_CASE("float weights add in double, and are rounded once", "[histogram]") {
    const uint64_t count = is_emulated() ? 1 << 17 : 1 << 26;
    const float tenth = 0.1F;
    const float one = 1;
    const float zero = 0;
    const DeviceArray<float> out(2);
    call(jitprim_histogram,
         {.in = jitprim_constant(value(tenth)),
          .count = count,
          .out = out.begin(),
          .bins = 2,
          .lower = value(zero),
          .upper = value(one),
          .weights = jitprim_constant(value(tenth))},
         {.determinism = JITPRIM_NOT_GUARANTEED});
    CHECK(out.read() == vector{tenth * static_cast<float>(count), 0.0F});
}

TEST_CASE("edges that fall or are NaN are reported, wherever they lie", "[histogram][sanitize]") {
    const auto check_after = [](const auto& edges) {
        const DeviceArray given(edges);
        histogram(vector{1.5F, 2.5F}, {.bins = edges.size() - 1, .edges = given.begin()});
        return jitprim_check(nullptr);
    };
    CHECK_FAILS(check_after(vector<float>{3, 2, 1}), JITPRIM_ERROR_OUT_OF_RANGE, "one of a histogram's 3 edges");
    REQUIRE_OK(check_after(vector<float>{-INFINITY, 0, -0.0F, 2, 2, INFINITY}));
    // As doubles, these two would tie.
    CHECK_FAILS(check_after(vector<int64_t>{INT64_MAX, INT64_MAX - 1}), JITPRIM_ERROR_OUT_OF_RANGE, "2 edges");
    for (const size_t bins : {1, 1024, 9000, 70'001}) {
        for (const size_t place : {size_t{0}, bins / 2, bins}) {
            CAPTURE(bins, place);
            vector<float> edges(bins + 1, 1);
            REQUIRE_OK(check_after(edges));
            for (const float wrong : {NAN, place == 0 ? 2.0F : 0.0F}) {
                edges[place] = wrong;
                CHECK_FAILS(check_after(edges), JITPRIM_ERROR_OUT_OF_RANGE, "edges was NaN, or below");
            }
        }
    }
}

TEST_CASE("a histogram with edges, weights and padded rows", "[histogram][sanitize]") {
    std::mt19937_64 engine(3);
    for (const auto& [columns, bins] : {std::pair<size_t, size_t>{1, 1}, {7, 5}, {5000, 300}, {333, 40'000}}) {
        const size_t rows = 10'000 * device_scale() / columns;
        const size_t stride = columns + 3;
        vector<int16_t> samples((rows - 1) * stride + columns);
        vector<int8_t> weights(samples.size());
        vector<float> edges(bins + 1);
        std::ranges::generate(samples, [&] { return static_cast<int16_t>(engine()); });
        std::ranges::generate(weights, [&] { return static_cast<int8_t>(engine()); });
        std::ranges::generate(edges, [&] { return static_cast<float>(static_cast<int16_t>(engine())) / 2; });
        std::ranges::sort(edges);
        vector<int64_t> sums(bins);
        vector<int32_t> counts(bins);
        for (size_t index = 0; index < samples.size(); ++index) {
            const auto bin = static_cast<size_t>(std::ranges::upper_bound(edges, static_cast<float>(samples[index])) -
                                                 edges.begin() - 1);
            if (bin < bins && index % stride < columns) {
                sums[bin] += weights[index];
                ++counts[bin];
            }
        }
        CAPTURE(columns, bins);
        const DeviceArray device_edges(edges);
        const DeviceArray device_weights(weights);
        jitprim_histogram_args args{
            .count = columns, .bins = bins, .edges = device_edges.begin(), .rows = rows, .row_stride = stride};
        require_equal(histogram(samples, args), counts);
        args.weights = device_weights.begin();
        require_equal(histogram<int64_t>(samples, args), sums);
        require_equal(histogram<double>(samples, args, 0, {.determinism = JITPRIM_NOT_GUARANTEED}),
                      vector<double>(sums.begin(), sums.end()));
    }
}
