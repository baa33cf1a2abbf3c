// What a call gives when it says nothing about types or NaNs: no range or precision is lost that the output has room
// for.
#include "support/calls.hpp"
#include "support/segments.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <cmath>
#include <limits>
#include <optional>

using namespace support;
using std::vector;

namespace {

const cccl_op_t plus = builtin(CCCL_PLUS);

// The total of all items, as each algorithm that folds gives it.
template <class Out, class In>
vector<Out> totals_by_every_algorithm(const vector<In>& items, const cccl_op_t& op = plus) {
    const uint64_t count = items.size();
    const DeviceArray in(items, 1);
    const DeviceArray offsets(vector<uint64_t>{0, count});
    const jitprim_segments one_segment = jitprim_offsets(offsets.data(), CCCL_UINT64, 1);
    const DeviceArray<Out> out(count, 1);
    const int8_t key = 0;
    vector<Out> totals;
    call(jitprim_reduce, {.in = in.begin(), .count = count, .out = out.begin(), .op = op});
    totals.push_back(out.read().front());
    call(jitprim_segmented_reduce, {.in = in.begin(), .segments = one_segment, .out = out.begin(1), .op = op});
    totals.push_back(out.read()[1]);
    call(jitprim_reduce_by_key, {jitprim_constant(value(key)), in.begin(), count, jitprim_discard(type_of<int8_t>()),
                                 out.begin(2), jitprim_discard(type_of<int64_t>()), op});
    totals.push_back(out.read()[2]);
    call(jitprim_scan, {.in = in.begin(), .count = count, .out = out.begin(), .op = op});
    totals.push_back(out.read().back());
    const DeviceArray<Out> running(count);
    call(jitprim_segmented_scan, {.in = in.begin(), .segments = one_segment, .out = running.begin(), .op = op});
    totals.push_back(running.read().back());
    if (count <= 64) {
        call(jitprim_warp_reduce, {.in = in.begin(), .count = count, .width = 64, .out = out.begin(), .op = op});
        totals.push_back(out.read().front());
    }
    return totals;
}

template <class Out, class In>
void check_total(const vector<In>& items, Out expected, const cccl_op_t& op = plus) {
    const vector<Out> totals = totals_by_every_algorithm<Out>(items, op);
    require_equal(totals, vector<Out>(totals.size(), expected));
}

template <class Out, class In>
Out transformed(cccl_op_kind_t kind, In left, std::optional<std::type_identity_t<In>> right = {}) {
    const DeviceArray<Out> out(1);
    call(jitprim_transform, {.in = jitprim_constant(value(left)),
                             .count = 1,
                             .out = out.begin(),
                             .op = builtin(kind),
                             .in2 = right ? jitprim_constant(value(*right)) : cccl_iterator_t{}});
    return out.read()[0];
}

template <class Item, class Value>
vector<int32_t> bounds(const vector<Item>& sorted, const vector<Value>& values, bool upper = false,
                       cccl_op_kind_t order = CCCL_LESS) {
    const DeviceArray items(sorted);
    const DeviceArray wanted(values);
    const DeviceArray<int32_t> out(values.size());
    call(jitprim_binary_search,
         {items.begin(), sorted.size(), wanted.begin(), values.size(), out.begin(), builtin(order), upper});
    return out.read();
}

constexpr Half half_60000{0x7B53};
constexpr BFloat16 bfloat_one{0x3F80};

} // namespace

TEST_CASE("a built-in sum or product works in the output's type if that has more room", "[defaults][sanitize]") {
    check_total<int64_t>(vector<int8_t>{100, 100, 100}, 300);
    check_total<int32_t>(vector{Boolean::yes, Boolean::no, Boolean::yes, Boolean::yes}, 3);
    check_total<double>(vector<int32_t>(3, 1'000'000'000), 3e9);
    check_total<double>(vector<int64_t>(3, 4'000'000'000'000'000'000), 12e18);
    check_total<double>(vector{16777216.0F, 1.0F, 1.0F, 1.0F}, 16777219.0);
    check_total<uint64_t>(vector<uint8_t>(5, 200), 320'000'000'000, builtin(CCCL_MULTIPLIES));
}

TEST_CASE("an init or a named accumulator still decides the type", "[defaults]") {
    const DeviceArray in(vector<int8_t>{100, 100, 100});
    const DeviceArray<int64_t> out(1);
    const int8_t zero = 0;
    call(jitprim_reduce, {.in = in.begin(), .count = 3, .out = out.begin(), .op = plus, .init = value(zero)});
    CHECK(out.read()[0] == 44);
    call(jitprim_reduce,
         {.in = in.begin(), .count = 3, .out = out.begin(), .op = plus, .accumulator = type_of<int8_t>()});
    CHECK(out.read()[0] == 44);
    const DeviceArray halves(vector(3, half_60000));
    const DeviceArray<float> total(1);
    call(jitprim_reduce,
         {.in = halves.begin(), .count = 3, .out = total.begin(), .op = plus, .accumulator = type_of<Half>()});
    CHECK(std::isinf(total.read()[0]));
}

TEST_CASE("16-bit floats are added in float, and rounded once", "[defaults][sanitize]") {
    const vector cancelling{half_60000, half_60000, Half{0xFB53}};
    const BFloat16 thousand{0x447A};
    check_total(cancelling, half_60000);
    check_total(vector(1000, bfloat_one), thousand);
    CHECK(reduce<Half>(cancelling, plus, Half{0}) == half_60000);

    const DeviceArray ones(vector(1000, bfloat_one));
    const DeviceArray offsets(vector<int64_t>{0, 1000});
    const BFloat16 zero{0};
    SegmentedReducer compatible({.in = ones.begin(),
                                 .out = pointer<BFloat16>(),
                                 .begins = offsets.begin(),
                                 .ends = offsets.begin(1),
                                 .op = plus,
                                 .init = value(zero)});
    CHECK(compatible.results<BFloat16>(1)[0] == thousand);
    CHECK(compatible.build.accumulator_size == sizeof(BFloat16));
}

TEST_CASE("2^24 bfloat16 ones in one segment add up to 2^24", "[defaults]") {
    SKIP_IF_EMULATED();
    check_total(vector(1 << 24, bfloat_one), BFloat16{0x4B80});
}

TEMPLATE_TEST_CASE("the extremes that keep NaN give the first one, wherever it lies", "[defaults][sanitize]", float,
                   double) {
    std::mt19937_64 engine(5);
    vector items = random_items<TestType>(3000 * device_scale(), engine);
    const size_t first = engine() % (items.size() - 700);
    items[first] = -NAN;
    items[first + 1 + engine() % 600] = NAN;
    for (const cccl_op_kind_t kind : {JITPRIM_MINIMUM_OR_NAN, JITPRIM_MAXIMUM_OR_NAN}) {
        const auto is_nan = [](TestType number) { return std::isnan(number); };
        if (kind == JITPRIM_MINIMUM_OR_NAN)
            CHECK(std::ranges::all_of(totals_by_every_algorithm<TestType>(items, builtin(kind)), is_nan));
        const DeviceArray in(items);
        const DeviceArray offsets(vector<uint64_t>{0, first, items.size(), items.size()});
        const DeviceArray<TestType> out(3);
        const DeviceArray<int64_t> indices(3);
        call(jitprim_reduce,
             {.in = in.begin(), .count = items.size(), .op = builtin(kind), .index_out = indices.begin()});
        CHECK(indices.read()[0] == static_cast<int64_t>(first));
        call(jitprim_segmented_reduce, {.in = in.begin(),
                                        .segments = jitprim_offsets(offsets.data(), CCCL_UINT64, 3),
                                        .out = out.begin(),
                                        .op = builtin(kind),
                                        .index_out = indices.begin()});
        const TestType best = kind == JITPRIM_MINIMUM_OR_NAN ? -2 : 2;
        CHECK(indices.read() == vector<int64_t>{std::ranges::find(items, best) - items.begin(), 0, -1});
        CHECK((out.read()[0] == best && std::isnan(out.read()[1]) && out.read()[2] == -best * INFINITY));
    }
    CHECK(reduce<TestType>(vector<TestType>{3, NAN, 1}, builtin(CCCL_MINIMUM), TestType{9}) == 1);
}

TEST_CASE("a built-in transform wraps and rounds only what the output cannot hold", "[defaults]") {
    CHECK(transformed<int32_t, int8_t>(CCCL_PLUS, 100, 100) == 200);
    CHECK(transformed<int8_t, int8_t>(CCCL_PLUS, 100, 100) == -56);
    CHECK(transformed<int16_t, int8_t>(CCCL_NEGATE, -128) == 128);
    CHECK(transformed<double, uint32_t>(CCCL_MULTIPLIES, 4'000'000'000U, 4'000'000'000U) == 16e18);
    CHECK(transformed<Half, int32_t>(CCCL_MINUS, 70001, 70000) == Half{0x3C00});
    CHECK(transformed<float>(CCCL_PLUS, half_60000, half_60000) == 120000);
    CHECK(transformed<double>(CCCL_PLUS, 16777216.0F, 1.0F) == 16777217.0);
    CHECK(transformed<float>(CCCL_DIVIDES, -3, 2) == -1);
}

// Only a GPU can fail this, since the fault that it guards against is the assembler's.
TEMPLATE_TEST_CASE("a negation in a narrow type has wrapped by the time it is widened or compared", "[defaults]",
                   int8_t, int16_t) {
    constexpr TestType lowest = std::numeric_limits<TestType>::min();
    constexpr size_t count = 5001;
    const DeviceArray items(vector(count, lowest), 1);
    const cccl_iterator_t array = items.begin();
    const cccl_iterator_t negated = jitprim_transform_input(&array, builtin(CCCL_NEGATE), array.value_type);
    const DeviceArray<int32_t> out(count);
    call(jitprim_transform, {.in = negated, .count = count, .out = out.begin(), .op = builtin(CCCL_IDENTITY)});
    require_equal(out.read(), vector<int32_t>(count, lowest));
    call(jitprim_transform,
         {.in = negated, .count = count, .out = out.begin(), .op = builtin(CCCL_GREATER), .in2 = array});
    require_equal(out.read(), vector<int32_t>(count, 0));
    call(jitprim_reduce, {.in = negated, .count = count, .out = out.begin(), .op = plus});
    CHECK(out.read()[0] == lowest * static_cast<int32_t>(count));
}

TEST_CASE("a search has the sorts' order of floats", "[defaults]") {
    const vector<float> wanted{NAN, -NAN, -0.0F, INFINITY};
    CHECK(bounds(vector<float>{0, 1, 2, 3, 4}, wanted) == vector{5, 5, 0, 5});
    CHECK(bounds(vector<float>{-0.0F, 0, INFINITY, -NAN, NAN}, wanted) == vector{3, 3, 0, 2});
    CHECK(bounds(vector<float>{-0.0F, 0, INFINITY, -NAN, NAN}, wanted, true) == vector{5, 5, 2, 3});
    CHECK(bounds(vector<float>{NAN, INFINITY, 0}, wanted, true, CCCL_GREATER) == vector{1, 1, 3, 2});
    // An item that ties with a value goes before it under these two.
    CHECK(bounds(vector<float>{-0.0F, 0, INFINITY, -NAN, NAN}, wanted, false, CCCL_LESS_EQUAL) == vector{5, 5, 2, 3});
    CHECK(bounds(vector<float>{NAN, INFINITY, 0}, wanted, false, CCCL_GREATER_EQUAL) == vector{1, 1, 3, 2});
    CHECK(bounds(vector<uint8_t>{0, 44, 255}, vector<int32_t>{-1, 300}, false, CCCL_LESS_EQUAL) == vector{0, 3});
}

TEST_CASE("a search compares numbers of two types by value", "[defaults]") {
    CHECK(bounds(vector<int32_t>{1, 2, 3, 16777217}, vector{2.5F, 16777216.0F, 1e30F}, true) == vector{2, 3, 4});
    CHECK(bounds(vector<uint8_t>{0, 44, 255}, vector<int32_t>{-1, 300}) == vector{0, 3});
    CHECK(bounds(vector<uint64_t>{0, 5, UINT64_MAX}, vector<int64_t>{-1, 5, INT64_MAX}, true) == vector{0, 2, 2});
}

TEST_CASE("an operator of the caller's needs no init, and no items leave the result unwritten",
          "[defaults][sanitize]") {
    std::mt19937_64 engine(8);
    const Affine unwritten{UINT32_MAX, UINT32_MAX};
    const auto fold = [&](const vector<Affine>& items, size_t begin, size_t end) {
        Affine total = begin < end ? items[begin] : unwritten;
        for (size_t item = begin + 1; item < end; ++item)
            total = Affine::combine(total, items[item]);
        return total;
    };
    for (const Lengths kind : all_lengths) {
        const auto segments =
            lay_out<int32_t>(random_lengths(kind, 9000 * device_scale(), engine), Layout::gaps, engine);
        const vector items = random_items<Affine>(segments.items, engine);
        const DeviceArray in(items);
        const DeviceArray begins(segments.begins);
        const DeviceArray ends(segments.ends);
        const DeviceArray<Affine> out(segments.size());
        const DeviceArray<Affine> total(1);
        call(jitprim_segmented_reduce,
             {.in = in.begin(),
              .segments = jitprim_ranges(begins.data(), ends.data(), CCCL_INT32, segments.size()),
              .out = out.begin(),
              .op = Affine::op()});
        call(jitprim_reduce, {.in = in.begin(), .count = items.size(), .out = total.begin(), .op = Affine::op()});
        vector<Affine> expected;
        for (size_t segment = 0; segment < segments.size(); ++segment)
            expected.push_back(fold(items, static_cast<size_t>(segments.begins[segment]),
                                    static_cast<size_t>(segments.ends[segment])));
        require_equal(out.read(), expected);
        CHECK(total.read()[0] == fold(items, 0, items.size()));
    }
}
