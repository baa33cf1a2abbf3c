// Rows of features through the C API.
#include "support/operators.hpp"
#include "support/plans.hpp"
#include "support/runs.hpp"
#include "support/segments.hpp"

#include <span>

using namespace support;

namespace {

constexpr cccl_type_info span_type{sizeof(Span), sizeof(Span), CCCL_STORAGE};

// An array of rows that begins `offset` items into its allocation, and ends with its last row.
template <class T>
struct Matrix {
    Matrix(uint64_t given_rows, uint64_t given_width, uint64_t padding = 0, uint64_t offset = 0,
           cccl_type_info type = type_of<T>())
        : rows(given_rows), width(given_width), pitch(width + padding),
          items(rows == 0 ? 0 : rows * pitch - padding, offset), base(jitprim_array_of(items.data(), type)) {}

    [[nodiscard]] cccl_iterator_t begin() const {
        return jitprim_rows(&base, rows, width, static_cast<int64_t>(pitch));
    }

    // What the memory holds if item_at(row, column, item) has changed some items of new memory.
    template <class ItemAt>
    [[nodiscard]] std::vector<T> filled(ItemAt item_at) const {
        std::vector<T> all(items.size());
        std::ranges::fill(std::as_writable_bytes(std::span(all)), std::byte{0xFF});
        for (uint64_t row = 0; row < rows; ++row) {
            for (uint64_t column = 0; column < width; ++column)
                item_at(row, column, all[row * pitch + column]);
        }
        return all;
    }

    uint64_t rows;
    uint64_t width;
    uint64_t pitch;
    DeviceArray<T> items;
    cccl_iterator_t base;
};

// Spans join only down a column, so the operator traps on any other pair.
struct Spans : Matrix<Span> {
    Spans(uint64_t given_rows, uint64_t given_width, uint64_t padding = 0, uint64_t offset = 0)
        : Matrix(given_rows, given_width, padding, offset, span_type) {}

    [[nodiscard]] Span over(uint64_t begin, uint64_t end, uint64_t column) const {
        return {static_cast<uint32_t>(column * (rows + 1) + begin), static_cast<uint32_t>(column * (rows + 1) + end)};
    }

    void fill() const {
        items.write(filled([&](uint64_t row, uint64_t column, Span& item) { item = over(row, row + 1, column); }));
    }
};

void check_spans(const Segments<int32_t>& segments, const jitprim_segments& given, const Spans& in,
                 const jitprim_plan* reduce_plan, const jitprim_plan* scan_plan, bool scans) {
    in.fill();
    const Spans totals(segments.size(), in.width, in.pitch - in.width);
    const Span init = Span::init();
    const jitprim_segmented_reduce_args reduce{in.begin(), given, totals.begin(), Span::op(),
                                               jitprim_value_of(&init, span_type)};
    REQUIRE_OK(jitprim_segmented_reduce(reduce_plan, &reduce, nullptr));
    require_equal(totals.items.read(), totals.filled([&](uint64_t segment, uint64_t column, Span& total) {
        const int32_t begin = segments.begins[segment];
        total = begin < segments.ends[segment] ? in.over(begin, segments.ends[segment], column) : init;
    }));
    if (!scans)
        return;

    std::vector<int32_t> begin_of(in.rows, -1);
    for (std::size_t segment = 0; segment < segments.size(); ++segment) {
        for (int32_t row = segments.begins[segment]; row < segments.ends[segment]; ++row)
            begin_of[row] = segments.begins[segment];
    }
    const Spans running(in.rows, in.width);
    const jitprim_segmented_scan_args scan{in.begin(), given, running.begin(), Span::op()};
    REQUIRE_OK(jitprim_segmented_scan(scan_plan, &scan, nullptr));
    require_equal(running.items.read(), running.filled([&](uint64_t row, uint64_t column, Span& total) {
        total = begin_of[row] < 0 ? total : in.over(begin_of[row], row + 1, column);
    }));
}

} // namespace

TEST_CASE("operators see only neighbouring rows of one segment, in order", "[rows][sanitize]") {
    std::mt19937_64 engine(1);
    for (const Layout layout : all_layouts) {
        for (const Lengths lengths : all_lengths) {
            // Narrow, medium and wide rows.
            const uint64_t width = std::array{2, 6, 10, 26, 34, 130}[engine() % 6];
            CAPTURE(layout, lengths, width);
            const auto segments =
                lay_out<int32_t>(random_lengths(lengths, 12'000 * device_scale() / width, engine), layout, engine);
            const DeviceArray<int32_t> begins(offsets_of(segments));
            const DeviceArray<int32_t> ends(segments.ends);
            check_spans(segments,
                        layout == Layout::adjacent
                            ? jitprim_offsets(begins.data(), CCCL_INT32, segments.size())
                            : jitprim_ranges(begins.data(), ends.data(), CCCL_INT32, segments.size()),
                        Spans(segments.items, width), nullptr, nullptr, layout != Layout::overlapping);
        }
    }
}

TEST_CASE("one plan serves every width, pitch and address, along short and long axes", "[rows][sanitize]") {
    const Spans model(0, 16);
    const jitprim_segments sized = jitprim_fixed_size(0, 0);
    const OwnedPlan reduce = deserialize(
        serialize(compile(jitprim_segmented_reduce_compile,
                          {model.begin(), sized, model.begin(), Span::op(), jitprim_value_of(nullptr, span_type)})));
    const OwnedPlan scan = compile(jitprim_segmented_scan_compile, {model.begin(), sized, model.begin(), Span::op()});
    std::mt19937_64 engine(2);
    for (const uint64_t width : {1, 2, 3, 16, 17, 66, 301, 5000}) {
        for (const uint64_t count : {1, 3, 200}) {
            const uint64_t size = 1 + 10'000 * device_scale() / width / count;
            const uint64_t padding = engine() % 3;
            const uint64_t offset = engine() % 2;
            CAPTURE(width, count, padding, offset);
            Segments<int32_t> segments;
            for (uint64_t segment = 0; segment < count && width * count < 100'000; ++segment) {
                segments.begins.push_back(static_cast<int32_t>(segment * size));
                segments.ends.push_back(static_cast<int32_t>(segment * size + size));
            }
            check_spans(segments, jitprim_fixed_size(size, segments.size()),
                        Spans(segments.size() * size, width, padding, offset), reduce.get(), scan.get(), true);
        }
    }
}

TEST_CASE("each row reduces to one item, in order", "[rows][sanitize]") {
    for (const uint64_t width : {2, 6, 50, 64, 101, 1000}) {
        CAPTURE(width);
        const Spans in(77, width);
        const auto span = [&](uint64_t row, uint64_t begin, uint64_t end) {
            return Span{static_cast<uint32_t>(row * 2000 + begin), static_cast<uint32_t>(row * 2000 + end)};
        };
        in.items.write(
            in.filled([&](uint64_t row, uint64_t column, Span& item) { item = span(row, column, column + 1); }));
        const Spans out(in.rows, 1);
        const jitprim_reduce_each_row_args args{in.begin(), in.rows, out.base, Span::op()};
        REQUIRE_OK(jitprim_reduce_each_row(nullptr, &args, nullptr));
        require_equal(out.items.read(),
                      out.filled([&](uint64_t row, uint64_t, Span& total) { total = span(row, 0, width); }));
    }
}

TEST_CASE("rows of large structs", "[rows]") {
    using Large = AffineWords<uint64_t, 25>;
    std::mt19937_64 engine(3);
    const Matrix<Large> in(150, 3);
    const Matrix<Large> out(150, 3);
    const std::vector<Large> items = random_items<Large>(in.items.size(), engine);
    in.items.write(items);
    const jitprim_segmented_scan_args args{in.begin(), jitprim_fixed_size(75, 2), out.begin(), Large::op()};
    REQUIRE_OK(jitprim_segmented_scan(nullptr, &args, nullptr));
    std::vector<Large> expected = items;
    for (std::size_t item = 0; item < items.size(); ++item)
        expected[item] = item / 3 % 75 == 0 ? items[item] : Large::combine(expected[item - 3], items[item]);
    CHECK(out.items.read() == expected);
}

TEST_CASE("a scan of rows puts its results at out_begins, and runs in reverse", "[rows]") {
    const Matrix<int32_t> in(5, 2);
    in.items.write({1, 10, 2, 20, 3, 30, 4, 40, 5, 50});
    const DeviceArray<int32_t> offsets(std::vector{0, 2, 5});
    const DeviceArray<int32_t> places(std::vector{3, 0});
    const Matrix<int32_t> out(5, 2);
    jitprim_segmented_scan_args args{in.begin(), jitprim_offsets(offsets.data(), CCCL_INT32, 2), out.begin(),
                                     jitprim_builtin(CCCL_PLUS)};
    args.out_begins = places.begin();
    REQUIRE_OK(jitprim_segmented_scan(nullptr, &args, nullptr));
    CHECK(out.items.read() == std::vector{3, 30, 7, 70, 12, 120, 1, 10, 3, 30});

    const cccl_iterator_t rows = in.begin();
    const cccl_iterator_t backwards = jitprim_strided(&rows, 4, -1);
    const cccl_iterator_t from_the_end = jitprim_counting(5, -1, CCCL_INT64);
    const cccl_iterator_t last_first = jitprim_strided(&args.segments.begins, 2, -1);
    const jitprim_segmented_scan_args reverse{
        backwards, {.begins = jitprim_gather(&from_the_end, &last_first), .count = 2}, backwards, args.op};
    REQUIRE_OK(jitprim_segmented_scan(nullptr, &reverse, nullptr));
    CHECK(in.items.read() == std::vector{3, 30, 2, 20, 12, 120, 9, 90, 5, 50});
}

TEST_CASE("the mean of rows works in the type of its output, and no rows give `empty`", "[rows]") {
    const Matrix<uint8_t> in(3, 2);
    in.items.write({200, 1, 200, 1, 201, 2});
    const DeviceArray<int32_t> offsets(std::vector{0, 0, 3});
    const Matrix<double> out(2, 2);
    const int32_t empty = -1;
    const jitprim_segmented_reduce_args args{.in = in.begin(),
                                             .segments = jitprim_offsets(offsets.data(), CCCL_INT32, 2),
                                             .out = out.begin(),
                                             .op = jitprim_builtin(JITPRIM_MEAN),
                                             .empty = value(empty)};
    REQUIRE_OK(jitprim_segmented_reduce(nullptr, &args, nullptr));
    CHECK(out.items.read() == std::vector{-1.0, -1.0, 601.0 / 3, 4.0 / 3});
}

TEST_CASE("rows that do not fit a call are refused", "[rows]") {
    const Matrix<int32_t> in(6, 4);
    const Matrix<int32_t> narrow(6, 3);
    const Matrix<int32_t> out(6, 4);
    const cccl_op_t plus = jitprim_builtin(CCCL_PLUS);
    const auto scan = [&](const cccl_iterator_t& from, const cccl_iterator_t& to) {
        const jitprim_segmented_scan_args args{from, jitprim_fixed_size(3, 2), to, plus};
        return jitprim_segmented_scan(nullptr, &args, nullptr);
    };
    CHECK_INVALID(scan(in.begin(), narrow.begin()), "out has rows of 3 items, and in has rows of 4");
    CHECK_INVALID(scan(in.begin(), out.base), "out has single items, and the results are rows");
    CHECK_INVALID(scan(in.base, out.begin()), "out has rows, and in has single items");
    CHECK_INVALID(scan(jitprim_rows(&in.base, 5, 4, 4), out.begin()), "in has 5 rows, and the call needs 6");
    const cccl_iterator_t too_few = jitprim_bounded(&in.base, 23);
    CHECK_INVALID(scan(jitprim_rows(&too_few, 6, 4, 4), out.begin()), "leaves the 23 items of its base");
    const cccl_iterator_t shifted = in.items.begin(1);
    CHECK_INVALID(scan(jitprim_rows(&in.base, 6, 3, 4), jitprim_rows(&shifted, 6, 3, 4)), "out.base overlaps in.base");
    CHECK_INVALID(scan(in.begin(), jitprim_rows(&out.base, 6, 4, 2)), "its rows overlap");
    const std::array parts{in.begin(), narrow.begin()};
    CHECK_INVALID(scan(jitprim_zip(parts.data(), 2), out.begin()),
                  "in.parts[1] has rows of 3 items, and an earlier part has rows of 4");
    CHECK_INVALID(scan(jitprim_flattened(&in.base), out.base), "in.base has no rows to flatten");
    const jitprim_scan_args flat{in.begin(), 6, out.begin(), plus};
    CHECK_INVALID(jitprim_scan(nullptr, &flat, nullptr), "in has rows, and must have single items");
}

TEST_CASE("rows of more than 2^32 items, and more than 2^32 rows", "[rows][big]") {
    SKIP_IF_EMULATED();
    const uint64_t items = (uint64_t{1} << 32) + (1 << 22);
    const DeviceArray<uint8_t> bytes(2 * items);
    const cccl_iterator_t base = bytes.begin();
    // All are 255, but for one in the last row.
    check(cuMemsetD8(bytes.address() + 2 * items - 1, 0, 1));
    for (const uint64_t width : {2, 256}) {
        const uint64_t rows = 2 * items / width;
        // Offsets that fall must not leave all rows to one warp, whose places would wrap.
        const DeviceArray<uint64_t> offsets(std::vector<uint64_t>{0, 3, rows, width == 2 ? 0 : rows});
        const Matrix<int64_t> out(3, width);
        jitprim_segmented_reduce_args args{.in = jitprim_rows(&base, rows, width, static_cast<int64_t>(width)),
                                           .segments = jitprim_offsets(offsets.data(), CCCL_UINT64, 3),
                                           .op = jitprim_builtin(CCCL_MINIMUM),
                                           .index_out = out.begin()};
        REQUIRE_OK(jitprim_segmented_reduce(nullptr, &args, nullptr));
        require_equal(out.items.read(), out.filled([&](uint64_t segment, uint64_t column, int64_t& index) {
            index = segment == 2 ? -1 : segment == 1 && column == width - 1 ? static_cast<int64_t>(rows - 4) : 0;
        }));

        args = {args.in, jitprim_offsets(offsets.data(), CCCL_UINT64, 2), out.begin(), jitprim_builtin(CCCL_PLUS)};
        REQUIRE_OK(jitprim_segmented_reduce(nullptr, &args, nullptr));
        const std::vector<int64_t> sums = out.items.read();
        CHECK(sums[width] == static_cast<int64_t>(255 * (rows - 3)));
        CHECK(sums[2 * width - 1] == static_cast<int64_t>(255 * (rows - 4)));

        // The running sums wrap, so the last row holds its count of 255s, negated.
        const jitprim_segmented_scan_args scan{args.in, args.segments, args.in, args.op};
        if (width == 256) {
            REQUIRE_OK(jitprim_segmented_scan(nullptr, &scan, nullptr));
            std::array<uint8_t, 2> last{};
            check(cuMemcpyDtoH(last.data(), bytes.address() + 2 * items - 2, 2));
            CHECK(last == std::array{static_cast<uint8_t>(3 - rows), static_cast<uint8_t>(4 - rows)});
        }
    }
}

TEST_CASE("a warp carries a segment of rows from one window to the next", "[rows][big]") {
    SKIP_IF_EMULATED();
    // Offsets that fall leave nearly all of this segment to one share. Column c of row r is r + c.
    const uint64_t rows = 2'500'000;
    const cccl_iterator_t numbers = jitprim_counting(0, 1, CCCL_INT32);
    const DeviceArray<int32_t> offsets(std::vector<int32_t>{0, rows, 0});
    const Matrix<double> means(2, 32);
    const Matrix<int32_t> places(2, 32);
    const double none = -1;
    jitprim_segmented_reduce_args args{.in = jitprim_rows(&numbers, rows, 32, 1),
                                       .segments = jitprim_offsets(offsets.data(), CCCL_INT32, 2),
                                       .out = means.begin(),
                                       .op = jitprim_builtin(JITPRIM_MEAN),
                                       .empty = value(none)};
    const jitprim_env short_tiles{.tuning = {.items_per_thread = 1}};
    REQUIRE_OK(jitprim_segmented_reduce(nullptr, &args, &short_tiles));
    require_equal(means.items.read(), means.filled([&](uint64_t segment, uint64_t column, double& mean) {
        mean = segment == 0 ? (rows - 1) / 2.0 + static_cast<double>(column) : none;
    }));
    args = {.in = args.in, .segments = args.segments, .op = jitprim_builtin(CCCL_MAXIMUM), .index_out = places.begin()};
    REQUIRE_OK(jitprim_segmented_reduce(nullptr, &args, &short_tiles));
    require_equal(places.items.read(), places.filled([&](uint64_t segment, uint64_t, int32_t& place) {
        place = segment == 0 ? static_cast<int32_t>(rows - 1) : -1;
    }));
}

TEST_CASE("one segment of rows among millions of empty ones", "[rows]") {
    const uint64_t count = 30'000 * device_scale();
    Segments<int32_t> segments{std::vector<int32_t>(count, 0), std::vector<int32_t>(count, 500)};
    std::fill(segments.begins.begin() + static_cast<int64_t>(count / 3) + 1, segments.begins.end(), 500);
    std::fill_n(segments.ends.begin(), count / 3, 0);
    std::vector<int32_t> offsets = segments.begins;
    offsets.push_back(500);
    const DeviceArray<int32_t> on_device(offsets);
    check_spans(segments, jitprim_offsets(on_device.data(), CCCL_INT32, count), Spans(500, 2), nullptr, nullptr, true);
}
