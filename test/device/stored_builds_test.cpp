// Builds that release 0.1.0 wrote through the compatible ABI must serve the calls that they were made for.
#include "device/stored.hpp"
#include "support/ltoir.hpp"
#include "support/restored_builds.hpp"

#include <cccl/c/binary_search.h>
#include <cccl/c/for.h>
#include <cccl/c/histogram.h>
#include <cccl/c/merge_sort.h>
#include <cccl/c/radix_sort.h>
#include <cccl/c/segmented_sort.h>
#include <cccl/c/three_way_partition.h>
#include <cccl/c/transform.h>
#include <cccl/c/unique_by_key.h>

using namespace support;
using std::vector;

namespace {

// `arguments` are those of `compile_entry`, up to the target.
template <class Build, class Deserialize, class Compile, class... Arguments>
void open_stored(Build& build, const std::string& name, Deserialize deserialize_entry, Compile compile_entry,
                 Arguments... arguments) {
    const std::string blob = stored_blob("0.1.0/cccl-" + name, [&] {
        REQUIRE_OK(compile_entry(&build, arguments..., stored_target / 10, stored_target % 10, nullptr, nullptr,
                                 nullptr, nullptr, nullptr));
        return build.serialize();
    });
    REQUIRE_OK(deserialize_entry(&build, blob.data(), blob.size()));
    skip_if_kernels_are_real(blob, build.serialize());
}

// Declares `build`, and loads the stored one into it.
#define LOAD_STORED_AS(name, algorithm, compile_entry, ...)                                                            \
    BUILD_OF(algorithm) build;                                                                                         \
    open_stored(build, name, cccl_device_##algorithm##_deserialize, compile_entry, __VA_ARGS__);                       \
    REQUIRE_OK(cccl_device_##algorithm##_load(&build))

#define LOAD_STORED(name, algorithm, ...)                                                                              \
    LOAD_STORED_AS(name, algorithm, cccl_device_##algorithm##_compile, __VA_ARGS__)

// `arguments` are those of `entry`, between the scratch and the stream.
template <class Entry, class Build, class... Arguments>
void run(Entry entry, const Build& build, Arguments... arguments) {
    run_with_scratch([&](void* temp, size_t* bytes) { return entry(build, temp, bytes, arguments..., nullptr); });
}

const cccl_op_t plus = builtin(CCCL_PLUS);

constexpr std::string_view functions = R"(
extern "C" __device__ void below(const int* limit, const int* item, bool* result) { *result = *item < *limit; }
extern "C" __device__ void is_odd(const int* item, bool* result) { *result = *item & 1; }
extern "C" __device__ void halve(const int* item, float* result) { *result = *item / 2.0f; }
extern "C" __device__ void triple(int* item) { *item *= 3; })";

} // namespace

TEST_CASE("a stored compatible reduce works in the type of its init", "[stored]") {
    const DeviceArray<int8_t> in(vector<int8_t>{100, 100, 100});
    const DeviceArray<int64_t> out(1);
    const int8_t init = 0;
    LOAD_STORED("reduce", reduce, in.begin(), out.begin(), plus, value(init), CCCL_NOT_GUARANTEED);
    CHECK(build.determinism == CCCL_NOT_GUARANTEED);
    CHECK(build.accumulator_size == 1);
    run(cccl_device_reduce_nondeterministic, build, in.begin(), out.begin(), 3U, plus, value(init));
    CHECK(out.read()[0] == 44);
}

TEST_CASE("a stored compatible sum of FLOAT16 adds in float", "[stored]") {
    const DeviceArray<Half> in(halves::cancelling), out(1);
    const Half init{};
    LOAD_STORED("reduce-float16", reduce, in.begin(), out.begin(), plus, value(init), CCCL_RUN_TO_RUN);
    run(cccl_device_reduce, build, in.begin(), out.begin(), 3U, plus, value(init));
    CHECK(out.read()[0] == halves::big);
}

TEST_CASE("a stored compatible reduce whose operator is linked later", "[stored]") {
    const DeviceArray<int32_t> in(scrambled<int32_t>()), out(1);
    const cccl_op_t add = function("add", "", CCCL_OP_LTOIR);
    ReduceBuild build;
    open_stored(build, "reduce-unlinked", cccl_device_reduce_deserialize, cccl_device_reduce_compile, in.begin(),
                out.begin(), add, value(0), CCCL_RUN_TO_RUN);
    const std::string ltoir = make_ltoir(std::string(add_ints));
    const void* module = ltoir.data();
    const size_t size = ltoir.size();
    REQUIRE_OK(cccl_device_reduce_link_ltoir(&build, &module, &size, 1));
    REQUIRE_OK(cccl_device_reduce_load(&build));
    run(cccl_device_reduce, build, in.begin(), out.begin(), 101U, add, value(7));
    CHECK(out.read()[0] == 5057);
}

TEST_CASE("a stored compatible segmented reduce of source iterators", "[stored]") {
    SpanIterator spans{0, 900};
    StepIterator begins{0, 300}, ends{300, 300};
    const DeviceArray<Span> out(3);
    const Span init = Span::init();
    LOAD_STORED("segmented_reduce", segmented_reduce, spans.descriptor(), out.begin(), begins.descriptor(),
                ends.descriptor(), Span::op(), value(init));
    run(cccl_device_segmented_reduce, build, spans.descriptor(), out.begin(), 3U, begins.descriptor(),
        ends.descriptor(), Span::op(), value(init), 0U);
    CHECK(out.read() == vector<Span>{{0, 300}, {300, 600}, {600, 900}});
}

TEST_CASE("a stored compatible scan", "[stored]") {
    const DeviceArray<int32_t> in(vector{1, 2, 3}), out(3), init(vector{7});
    SECTION("exclusive, from a value") {
        LOAD_STORED("scan", scan, in.begin(), out.begin(), plus, type_of<int32_t>(), false, CCCL_VALUE_INIT);
        run(cccl_device_exclusive_scan, build, in.begin(), out.begin(), 3U, plus, value(7));
        CHECK(out.read() == vector{7, 8, 10});
    }
    SECTION("inclusive, from a future value") {
        LOAD_STORED("scan-future", scan, in.begin(), out.begin(), plus, type_of<int32_t>(), true,
                    CCCL_FUTURE_VALUE_INIT);
        CHECK(build.init_kind == CCCL_FUTURE_VALUE_INIT);
        run(cccl_device_inclusive_scan_future_value, build, in.begin(), out.begin(), 3U, plus, init.begin());
        CHECK(out.read() == vector{8, 10, 13});
    }
}

TEST_CASE("a stored compatible scan of FLOAT16 with no init adds in float", "[stored]") {
    const DeviceArray<Half> in(halves::cancelling), out(3);
    LOAD_STORED("scan-float16", scan, in.begin(), out.begin(), plus, type_of<Half>(), true, CCCL_NO_INIT);
    CHECK(build.init_kind == CCCL_NO_INIT);
    run(cccl_device_inclusive_scan_no_init, build, in.begin(), out.begin(), 3U, plus);
    CHECK(out.read() == vector{halves::big, halves::infinity, halves::big});
}

TEST_CASE("a stored compatible transform", "[stored]") {
    const DeviceArray<int32_t> in(vector{1, 2, 3}), in2(vector{10, 20, 30});
    SECTION("unary") {
        const DeviceArray<float> out(3);
        const cccl_op_t halve = function("halve", functions);
        LOAD_STORED_AS("unary_transform", transform, cccl_device_unary_transform_compile, in.begin(), out.begin(),
                       halve);
        REQUIRE_OK(cccl_device_unary_transform(build, in.begin(), out.begin(), 3, halve, nullptr));
        CHECK(out.read() == vector{0.5F, 1.0F, 1.5F});
    }
    SECTION("binary") {
        const DeviceArray<int32_t> out(3);
        const cccl_op_t minus = builtin(CCCL_MINUS);
        LOAD_STORED_AS("binary_transform", transform, cccl_device_binary_transform_compile, in.begin(), in2.begin(),
                       out.begin(), minus);
        REQUIRE_OK(cccl_device_binary_transform(build, in.begin(), in2.begin(), out.begin(), 3, minus, nullptr));
        CHECK(out.read() == vector{-9, -18, -27});
    }
}

TEST_CASE("a stored compatible for", "[stored]") {
    const DeviceArray<int32_t> items(vector{1, 2, 3});
    const cccl_op_t triple = function("triple", functions);
    LOAD_STORED("for", for, items.begin(), triple);
    REQUIRE_OK(cccl_device_for(build, items.begin(), 3, triple, nullptr));
    CHECK(items.read() == vector{3, 6, 9});
}

TEST_CASE("a stored compatible search", "[stored]") {
    const DeviceArray<int32_t> sorted(vector{0, 1, 1, 3, 4}), values(vector{1, -1, 9});
    const DeviceArray<uint64_t> out(3);
    const cccl_op_t less = builtin(CCCL_LESS);
    LOAD_STORED("binary_search", binary_search, CCCL_BINARY_SEARCH_UPPER_BOUND, sorted.begin(), values.begin(),
                out.begin(), less);
    REQUIRE_OK(cccl_device_binary_search(build, sorted.begin(), 5, values.begin(), 3, out.begin(), less, nullptr));
    CHECK(out.read() == vector<uint64_t>{3, 0, 5});
}

// The three sorts were built from null addresses, so each build serves calls with values and calls without.

TEST_CASE("a stored compatible merge sort", "[stored]") {
    const DeviceArray<int32_t> keys(vector{2, 7, 2, 5}), keys_out(4), values(vector{0, 1, 2, 3}), values_out(4);
    const cccl_op_t greater = builtin(CCCL_GREATER);
    const cccl_iterator_t none = pointer<int32_t>();
    LOAD_STORED("merge_sort", merge_sort, none, none, none, none, greater);
    run(cccl_device_merge_sort, build, keys.begin(), none, keys_out.begin(), none, 4U, greater);
    CHECK(keys_out.read() == vector{7, 5, 2, 2});
    run(cccl_device_merge_sort, build, keys.begin(), values.begin(), keys_out.begin(), values_out.begin(), 4U, greater);
    CHECK(values_out.read() == vector{1, 3, 0, 2});
}

TEST_CASE("a stored compatible radix sort orders NaNs by their bits", "[stored]") {
    const DeviceArray<float> keys(vector<float>{1, NAN, -NAN, -1}), keys_out(4);
    const DeviceArray<int32_t> values(vector{0, 1, 2, 3}), values_out(4);
    int selector = -1;
    LOAD_STORED("radix_sort", radix_sort, CCCL_ASCENDING, pointer<float>(), pointer<int32_t>(), cccl_op_t{}, nullptr);
    run(cccl_device_radix_sort, build, keys.begin(), keys_out.begin(), values.begin(), values_out.begin(), cccl_op_t{},
        4U, 0, 32, false, &selector);
    CHECK(values_out.read() == vector{2, 3, 0, 1});
    CHECK(selector == 1);
}

TEST_CASE("a stored compatible segmented sort orders NaNs by their bits", "[stored]") {
    const DeviceArray<float> keys(vector<float>{1, -NAN, NAN, 5, 7}), keys_out(5);
    const DeviceArray<int32_t> values(vector{0, 1, 2, 3, 4}), values_out(5), offsets(vector{0, 3, 5});
    int selector = -1;
    LOAD_STORED("segmented_sort", segmented_sort, CCCL_DESCENDING, pointer<float>(), pointer<int32_t>(),
                offsets.begin(), offsets.begin(1));
    CHECK(build.order == CCCL_DESCENDING);
    run(cccl_device_segmented_sort, build, keys.begin(), keys_out.begin(), values.begin(), values_out.begin(), 5U, 2U,
        offsets.begin(), offsets.begin(1), false, &selector);
    CHECK(values_out.read() == vector{2, 0, 1, 4, 3});
}

TEST_CASE("a stored compatible unique by key", "[stored]") {
    const DeviceArray<int32_t> keys(vector{4, 4, 1, 4}), keys_out(3), values(vector{0, 1, 2, 3}), values_out(3);
    const DeviceArray<uint64_t> count(1);
    const cccl_op_t equal = builtin(CCCL_EQUAL_TO);
    LOAD_STORED("unique_by_key", unique_by_key, keys.begin(), values.begin(), keys_out.begin(), values_out.begin(),
                count.begin(), equal);
    run(cccl_device_unique_by_key, build, keys.begin(), values.begin(), keys_out.begin(), values_out.begin(),
        count.begin(), equal, 4U);
    CHECK(keys_out.read() == vector{4, 1, 4});
    CHECK(values_out.read() == vector{0, 2, 3});
    CHECK(count.read()[0] == 3);
}

TEST_CASE("a stored compatible partition", "[stored]") {
    const DeviceArray<int32_t> in(vector{5, 2, 9, 1, 8, 7}), first(2), second(3), rest(1), counts(2);
    int32_t limit = 5;
    const cccl_op_t below = with_state(function("below", functions), limit), is_odd = function("is_odd", functions);
    LOAD_STORED("three_way_partition", three_way_partition, in.begin(), first.begin(), second.begin(), rest.begin(),
                counts.begin(), below, is_odd);
    run(cccl_device_three_way_partition, build, in.begin(), first.begin(), second.begin(), rest.begin(), counts.begin(),
        below, is_odd, 6U);
    CHECK(first.read() == vector{2, 1});
    CHECK(second.read() == vector{5, 9, 7});
    CHECK(rest.read() == vector{8});
    CHECK(counts.read() == vector{2, 3});
}

TEST_CASE("a stored compatible histogram of floats", "[stored]") {
    const DeviceArray<float> in(vector<float>{0, 0.5, 1, 0.75, -1, NAN});
    const DeviceArray<int32_t> out(2);
    LOAD_STORED("histogram", histogram, 1, 1, in.begin(), 3, out.begin(), type_of<float>(), 1, 1, true);
    run(cccl_device_histogram_even, build, in.begin(), out.begin(), value(3), value(0.0F), value(1.0F), 6, 1, 6);
    CHECK(out.read() == vector{1, 2});
}
