// Calls that are small enough for one launch, which then has to do without the others' preparation.
#include "support/calls.hpp"
#include "support/plans.hpp"
#include "support/scans.hpp"
#include "support/segments.hpp"
#include "support/sorts.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <array>
#include <numeric>

using namespace support;
using std::vector;

namespace {

// Runs the call twice from one graph, on the same scratch.
template <class Args, class Check>
void check_one_launch(CUresult (*run)(const jitprim_plan*, const Args*, const jitprim_env*), const Args& args,
                      Check check_results) {
    size_t bytes = 0;
    const jitprim_env query{.scratch_query = &bytes};
    REQUIRE_OK(run(nullptr, &args, &query));
    const DeviceArray<uint8_t> scratch(vector<uint8_t>(bytes, 0xFF));
    const Graph graph([&](CUstream stream) {
        const jitprim_env env{.stream = stream, .scratch = scratch.data(), .scratch_bytes = bytes};
        return run(nullptr, &args, &env);
    });
    CHECK(graph.nodes() == 1);
    for (int replay = 0; replay < 2; ++replay)
        check_results([&] { graph.replay(); });
}

} // namespace

TEST_CASE("a reduce of many blocks' items is one launch", "[reduce][sanitize]") {
    std::mt19937_64 engine(1);
    const DeviceArray<Affine> in(30'011 * device_scale() / 2 + 40'000, 1);
    const DeviceArray<Affine> out(1);
    const jitprim_reduce_args args{.in = in.begin(), .count = in.size(), .out = out.begin(), .op = Affine::op()};
    check_one_launch(jitprim_reduce, args, [&](auto replay) {
        const auto items = random_items<Affine>(in.size(), engine);
        in.write(items);
        replay();
        require_equal(out.read(), vector{std::accumulate(items.begin() + 1, items.end(), items[0], Affine::combine)});
    });
}

TEST_CASE("few segments of bounded items are one launch, however long they are", "[segmented_reduce][sanitize]") {
    std::mt19937_64 engine(2);
    const Affine init = Affine::random(engine);
    // Few segments get a block each, and more get a warp each.
    const bool has_more = GENERATE(false, true);
    const DeviceArray<Affine> in((has_more ? 2'500 : 25'000) * device_scale(), 1);
    const cccl_iterator_t array = in.begin();
    const size_t count = (has_more ? 20 : 8) * device_scale() + 1;
    const DeviceArray<int64_t> begins(count);
    const DeviceArray<int64_t> ends(count);
    const DeviceArray<Affine> out(count);
    const jitprim_segmented_reduce_args args{.in = jitprim_bounded(&array, in.size()),
                                             .segments = jitprim_ranges(begins.data(), ends.data(), CCCL_INT64, count),
                                             .out = out.begin(),
                                             .op = Affine::op(),
                                             .init = value(init)};
    // Long segments that overlap have more pieces than the host has foreseen.
    for (const size_t long_ones : {0, 1, 3, 12}) {
        CAPTURE(has_more, long_ones);
        check_one_launch(jitprim_segmented_reduce, args, [&](auto replay) {
            Segments<int64_t> segments;
            for (size_t segment = 0; segment < count; ++segment) {
                const size_t length =
                    engine() % count < long_ones ? engine() % in.size() : engine() % 3 * (engine() % 700);
                segments.begins.push_back(static_cast<int64_t>(engine() % (in.size() - length + 1)));
                segments.ends.push_back(segments.begins.back() + static_cast<int64_t>(length));
            }
            const auto items = random_items<Affine>(in.size(), engine);
            in.write(items);
            begins.write(segments.begins);
            ends.write(segments.ends);
            replay();
            require_equal(out.read(), reduce_on_host(items, segments, init, Affine::combine));
        });
    }
}

TEST_CASE("a few segments with a hint are one launch, even if the hint is false", "[segmented_reduce][sanitize]") {
    std::mt19937_64 engine(5);
    const Affine init = Affine::random(engine);
    const auto lengths = GENERATE(vector<size_t>{1'001, 1'500, 999}, vector<size_t>{0, 30'001, 1});
    const auto segments = lay_out<int64_t>(lengths, Layout::gaps, engine);
    const auto items = random_items<Affine>(segments.items, engine);
    const DeviceArray<Affine> in(items, 1);
    const cccl_iterator_t array = in.begin();
    const DeviceArray begins(segments.begins);
    const DeviceArray ends(segments.ends);
    const DeviceArray<Affine> out(lengths.size());
    jitprim_segmented_reduce_args args{.in = jitprim_bounded(&array, in.size()),
                                       .segments = jitprim_ranges(begins.data(), ends.data(), CCCL_INT64, out.size()),
                                       .out = out.begin(),
                                       .op = Affine::op(),
                                       .init = value(init)};
    args.segments.max_size = 1'500;
    check_one_launch(jitprim_segmented_reduce, args, [&](auto replay) {
        replay();
        require_equal(out.read(), reduce_on_host(items, segments, init, Affine::combine));
    });
}

TEST_CASE("a scan of a few tiles is one launch", "[scan][sanitize]") {
    if (device_target() < 90)
        SKIP("older GPUs give each tile a block");
    std::mt19937_64 engine(3);
    const DeviceArray<Affine> in(GENERATE(1, 3'000, 10'001), 1);
    const DeviceArray<Affine> out(in.size());
    const jitprim_scan_args args{.in = in.begin(), .count = in.size(), .out = out.begin(), .op = Affine::op()};
    check_one_launch(jitprim_scan, args, [&](auto replay) {
        auto items = random_items<Affine>(in.size(), engine);
        in.write(items);
        replay();
        std::partial_sum(items.begin(), items.end(), items.begin(), Affine::combine);
        require_equal(out.read(), items);
    });
}

TEST_CASE("a segmented sort of few keys is one launch, however long its segments are", "[sort][sanitize]") {
    std::mt19937_64 engine(4);
    const bool descending = GENERATE(false, true);
    const Pattern pattern = GENERATE(Pattern::random, Pattern::few_distinct);
    const auto segments = lay_out<int32_t>({3, 0, 561, 1, 64, 33}, GENERATE(Layout::gaps, Layout::shuffled), engine);
    Pairs<uint32_t, Affine> pairs(patterned_keys<uint32_t>(pattern, segments.items, engine), engine);
    pairs.expect_each_sorted(segments, descending, value_number<float>);
    const DeviceArray begins(segments.begins);
    const DeviceArray ends(segments.ends);
    const jitprim_segmented_sort_args args{as_keys<float>(pairs.keys),
                                           segments.items,
                                           jitprim_ranges(begins.data(), ends.data(), CCCL_INT32, ends.size()),
                                           as_keys<float>(pairs.keys_out),
                                           pairs.values.begin(),
                                           pairs.values_out.begin(),
                                           descending};
    check_one_launch(jitprim_segmented_sort, args, [&](auto replay) {
        replay();
        pairs.require_result(true);
    });
}

TEST_CASE("few rows, and a segmented select of few items, are one launch", "[rows][select][sanitize]") {
    constexpr int64_t rows = 900;
    constexpr int64_t width = 16;
    const vector<int64_t> cuts{0, 0, 7, 500, 501, 640, rows};
    const DeviceArray offsets(cuts);
    const jitprim_segments segments = jitprim_offsets(offsets.data(), CCCL_INT64, cuts.size() - 1);
    vector<int32_t> items(rows * width);
    std::iota(items.begin(), items.end(), 0);
    const DeviceArray in(items);
    const cccl_iterator_t array = in.begin();

    SECTION("rows") {
        const DeviceArray<int32_t> sums(segments.count * width);
        const cccl_iterator_t sum_array = sums.begin();
        const cccl_iterator_t in_rows = jitprim_rows(&array, rows, width, width);
        vector<int32_t> expected(sums.size());
        for (size_t segment = 0; segment < segments.count; ++segment) {
            for (int64_t item = cuts[segment] * width; item < cuts[segment + 1] * width; ++item)
                expected[segment * width + static_cast<size_t>(item % width)] += static_cast<int32_t>(item);
        }
        const jitprim_segmented_reduce_args args{
            in_rows, segments, jitprim_rows(&sum_array, segments.count, width, width), builtin(CCCL_PLUS)};
        check_one_launch(jitprim_segmented_reduce, args, [&](auto replay) {
            replay();
            require_equal(sums.read(), expected);
        });
    }
    SECTION("select") {
        const DeviceArray<int32_t> kept(rows / 2);
        const DeviceArray<int64_t> kept_offsets(cuts.size());
        const jitprim_segmented_select_args args{.in = array,
                                                 .count = rows,
                                                 .segments = segments,
                                                 .out = kept.begin(),
                                                 .offsets_out = kept_offsets.begin(),
                                                 .predicate = function("is_odd", R"(
extern "C" __device__ void is_odd(const int* item, bool* result) { *result = *item % 2; })")};
        std::erase_if(items, [](int32_t item) { return item >= rows || item % 2 == 0; });
        check_one_launch(jitprim_segmented_select, args, [&](auto replay) {
            replay();
            require_equal(kept.read(), items);
            require_equal(kept_offsets.read(), vector<int64_t>{0, 0, 3, 250, 250, 320, 450});
        });
    }
}

TEST_CASE("few rows in segments with begins and ends are one launch", "[rows][segmented_transform][sanitize]") {
    std::mt19937_64 engine(6);
    // Rows of 40 items are cut into several strips, whose blocks each lay out all segments.
    const uint32_t width = GENERATE(1, 40);
    const auto segments = lay_out<int32_t>({3, 0, 21, 1, 0, 0, 14, 2, 9}, Layout::shuffled, engine);
    const DeviceArray begins(segments.begins);
    const DeviceArray ends(segments.ends);
    const jitprim_segments ranges = jitprim_ranges(begins.data(), ends.data(), CCCL_INT32, segments.size());

    const auto items = random_items<uint32_t>(segments.items * width, engine);
    vector<uint32_t> sums(segments.size() * width);
    vector<uint32_t> running(items.size());
    vector<uint32_t> repeated(items.size());
    vector<uint32_t> centred(items.size());
    const auto for_each_item = [&](auto visit) {
        for (size_t segment = 0; segment < segments.size(); ++segment) {
            for (size_t item = segments.begins[segment] * width; item < segments.ends[segment] * width; ++item)
                visit(item, sums[segment * width + item % width]);
        }
    };
    for_each_item([&](size_t item, uint32_t& sum) { running[item] = sum += items[item]; });
    for_each_item([&](size_t item, uint32_t sum) { repeated[item] = sum; });
    for_each_item([&](size_t item, uint32_t sum) { centred[item] = items[item] - sum; });

    const DeviceArray in(items);
    const DeviceArray totals(sums);
    const DeviceArray out(vector<uint32_t>(items.size()));
    const std::array arrays{in.begin(), totals.begin(), out.begin()};
    const cccl_iterator_t in_rows = jitprim_rows(arrays.data(), segments.items, width, width);
    const cccl_iterator_t total_rows = jitprim_rows(&arrays[1], segments.size(), width, width);
    const cccl_iterator_t out_rows = jitprim_rows(&arrays[2], segments.items, width, width);
    const auto check = [](auto run, const auto& args, const auto& written, const vector<uint32_t>& expected) {
        check_one_launch(run, args, [&](auto replay) {
            written.write(vector<uint32_t>(expected.size()));
            replay();
            require_equal(written.read(), expected);
        });
    };
    const cccl_op_t add = builtin(CCCL_PLUS);
    check(jitprim_segmented_reduce, jitprim_segmented_reduce_args{in_rows, ranges, total_rows, add}, totals, sums);
    check(jitprim_segmented_scan, jitprim_segmented_scan_args{in_rows, ranges, out_rows, add}, out, running);
    check(jitprim_repeat, jitprim_repeat_args{total_rows, segments.items, ranges, out_rows}, out, repeated);
    check(jitprim_segmented_transform,
          jitprim_segmented_transform_args{in_rows, segments.items, ranges, out_rows, add, builtin(CCCL_MINUS)}, out,
          centred);
}

TEST_CASE("short segments of one size are one launch, even in several tiles", "[segmented_transform][sanitize]") {
    std::mt19937_64 engine(7);
    constexpr size_t size = 33;
    constexpr size_t count = 700;
    auto items = random_items<uint32_t>(size * count, engine);
    const DeviceArray in(items);
    const DeviceArray<uint32_t> out(items.size());
    for (auto first = items.begin(); first != items.end(); first += size) {
        const uint32_t sum = std::accumulate(first, first + size, 0U);
        std::for_each(first, first + size, [&](uint32_t& item) { item -= sum; });
    }
    const jitprim_segmented_transform_args args{.in = in.begin(),
                                                .count = in.size(),
                                                .segments = {.count = count, .size = size},
                                                .out = out.begin(),
                                                .op = builtin(CCCL_PLUS),
                                                .then = builtin(CCCL_MINUS)};
    check_one_launch(jitprim_segmented_transform, args, [&](auto replay) {
        replay();
        require_equal(out.read(), items);
    });
}

TEST_CASE("a small call shares out the batches that a large call would do at once", "[segmented_reduce][sanitize]") {
    std::mt19937_64 engine(8);
    vector<uint64_t> lengths(1'000 * device_scale());
    std::ranges::generate(lengths, [&] { return engine() % 4; });
    // A small call's limit lies among these, for the reduce and for the scan.
    for (uint64_t length = 500; length < 8'000; length += length / 3)
        lengths[engine() % lengths.size()] = length;
    const auto segments = lay_out<int32_t>(lengths, Layout::adjacent, engine);
    const auto items = random_items<Affine>(segments.items, engine);
    const Affine init = Affine::random(engine);

    const DeviceArray in(items);
    const DeviceArray offsets(offsets_of(segments));
    const DeviceArray<Affine> totals(lengths.size());
    const cccl_iterator_t array = in.begin();
    const cccl_iterator_t bounded = jitprim_bounded(&array, items.size());
    const auto csr = jitprim_offsets(offsets.data(), CCCL_INT32, lengths.size());
    call(jitprim_segmented_reduce, {bounded, csr, totals.begin(), Affine::op(), value(init)});
    require_equal(totals.read(), reduce_on_host(items, segments, init, Affine::combine));

    call(jitprim_segmented_scan, {.in = bounded, .segments = csr, .out = array, .op = Affine::op()});
    require_equal(in.read(), scan_segments(items, items, segments, segments.begins, {}, false, Affine::combine));
}

TEST_CASE("a segmented scan of few items is one launch, whatever its segments and its hint", "[segmented_scan]") {
    const size_t count = GENERATE(10, 5'000);
    const uint64_t max_size = GENERATE(0, 100'000);
    constexpr size_t length = 1'000;
    vector<int32_t> bounds(count + 1);
    for (size_t segment = 0; segment <= count; ++segment)
        bounds[segment] = static_cast<int32_t>(segment * 5 / count * (length / 5));
    const DeviceArray offsets(bounds);
    const DeviceArray in(vector<int32_t>(length, 1));
    const DeviceArray<int32_t> out(length);
    const cccl_iterator_t array = in.begin();
    jitprim_segmented_scan_args args{.in = jitprim_bounded(&array, length),
                                     .segments = jitprim_offsets(offsets.data(), CCCL_INT32, count),
                                     .out = out.begin(),
                                     .op = builtin(CCCL_PLUS)};
    args.segments.max_size = max_size;
    vector<int32_t> expected(length);
    for (size_t item = 0; item < length; ++item)
        expected[item] = static_cast<int32_t>(item % (length / 5) + 1);
    check_one_launch(jitprim_segmented_scan, args, [&](auto replay) {
        replay();
        require_equal(out.read(), expected);
    });
}
