// Transform, for, search, histogram and compaction through the compatible ABI: each is compiled from null addresses,
// stored, restored and replayed in a graph.
#include "support/ltoir.hpp"
#include "support/restored_builds.hpp"

#include <cccl/c/binary_search.h>
#include <cccl/c/for.h>
#include <cccl/c/histogram.h>
#include <cccl/c/three_way_partition.h>
#include <cccl/c/unique_by_key.h>

using namespace support;
using std::vector;

namespace {

const cccl_iterator_t ints = pointer<int32_t>();

} // namespace

TEST_CASE("compatible transforms, and for with a late link", "[transform][for]") {
    const DeviceArray data(vector{1, 2, 3});
    const DeviceArray<int32_t> out(3);
    BUILD_OF(transform) unary;
    BUILD_OF(transform) binary;
    REQUIRE_OK(compile(unary, cccl_device_unary_transform_compile, ints, ints, builtin(CCCL_NEGATE)));
    REQUIRE_OK(compile(binary, cccl_device_binary_transform_compile, ints, ints, ints, builtin(CCCL_MINUS)));
    RESTORE_AND_LOAD(transform, unary);
    RESTORE_AND_LOAD(transform, binary);
    CHECK((unary.loaded_bytes_per_iteration == 4 && binary.loaded_bytes_per_iteration == 8 && unary.transform_kernel));
    CHECK_INVALID(cccl_device_unary_transform(binary, data.begin(), out.begin(), 3, builtin(CCCL_MINUS), nullptr),
                  "in2");

    BUILD_OF(for) each;
    const cccl_op_t twice = function("twice", "", CCCL_OP_LTOIR);
    const std::string code = make_ltoir(R"(extern "C" __device__ void twice(int* item) { *item *= 2; })");
    const void* module = code.data();
    const size_t size = code.size();
    REQUIRE_OK(compile(each, cccl_device_for_compile, ints, twice));
    REQUIRE_OK(cccl_device_for_link_ltoir(&each, &module, &size, 1));
    RESTORE_AND_LOAD(for, each);

    const Graph graph([&](CUstream stream) {
        REQUIRE_OK(cccl_device_for(each, data.begin(), 3, twice, stream));
        REQUIRE_OK(cccl_device_unary_transform(unary, data.begin(), out.begin(), 3, builtin(CCCL_NEGATE), stream));
        return cccl_device_binary_transform(binary, out.begin(), data.begin(), out.begin(), 3, builtin(CCCL_MINUS),
                                            stream);
    });
    graph.replay();
    graph.replay();
    CHECK(out.read() == vector{-8, -16, -24});
}

TEST_CASE("compatible binary search", "[search]") {
    const DeviceArray data(vector{1, 3, 3, 5});
    const DeviceArray<int32_t> out(4);
    const cccl_op_t less = builtin(CCCL_LESS);
    BUILD_OF(binary_search) build;
    CHECK_INVALID(compile(build, cccl_device_binary_search_compile, CCCL_BINARY_SEARCH_UPPER_BOUND, ints, ints, ints,
                          function("less", "")),
                  "no code");
    REQUIRE_OK(
        compile(build, cccl_device_binary_search_compile, CCCL_BINARY_SEARCH_UPPER_BOUND, ints, ints, ints, less));
    RESTORE_AND_LOAD(binary_search, build);
    CHECK((build.transform.payload && build.transform.library && build.transform.transform_kernel));
    Graph([&](CUstream stream) {
        return cccl_device_binary_search(build, data.begin(), 4, data.begin(), 4, out.begin(), less, stream);
    }).replay();
    CHECK(out.read() == vector{1, 3, 3, 4});
    REQUIRE_OK(cccl_device_binary_search(build, ints, 0, data.begin(), 4, out.begin(), less, nullptr));
    CHECK(out.read() == vector{0, 0, 0, 0});
}

TEST_CASE("a compatible histogram built for 128 bins and one row runs with more of both", "[histogram]") {
    BUILD_OF(histogram) build;
    CHECK_INVALID(compile(build, cccl_device_histogram_compile, 4, 3, ints, 129, ints, type_of<int32_t>(), 1, 1, true),
                  "num_channels");
    REQUIRE_OK(compile(build, cccl_device_histogram_compile, 1, 1, ints, 129, ints, type_of<int32_t>(), 1, 1, true));
    RESTORE_AND_LOAD(histogram, build);
    const DeviceArray samples(vector{0, 2047, 5, 2047, 2048});
    const DeviceArray<int32_t> out(2048);
    replay([&](void* temp, size_t* bytes, CUstream stream) {
        return cccl_device_histogram_even(build, temp, bytes, samples.begin(), out.begin(), value(2049), value(0),
                                          value(2048), 2, 2, 3, stream);
    });
    vector<int32_t> expected(2048);
    expected[0] = 1;
    expected[2047] = 2;
    require_equal(out.read(), expected);
}

TEST_CASE("compatible unique by key and partition", "[compact]") {
    vector<int32_t> items(30'000);
    for (size_t item = 0; item < items.size(); ++item)
        items[item] = static_cast<int32_t>(item / 10'000);
    const DeviceArray in(items);
    const std::array out{DeviceArray<int32_t>(10'000), DeviceArray<int32_t>(20'000)};
    const DeviceArray<uint32_t> counts(2);
    const cccl_op_t equal = builtin(CCCL_EQUAL_TO);

    BUILD_OF(unique_by_key) unique;
    const cccl_iterator_t large{.value_type = {504, 8, CCCL_STORAGE}};
    CHECK_UNBUILDABLE(compile(unique, cccl_device_unique_by_key_compile, large, ints, large, ints, counts.begin(),
                              function("equal", "x")),
                      "256 bytes for keys");
    REQUIRE_OK(compile(unique, cccl_device_unique_by_key_compile, ints, ints, ints, ints, counts.begin(), equal));
    RESTORE_AND_LOAD(unique_by_key, unique);
    replay([&](void* temp, size_t* bytes, CUstream stream) {
        return cccl_device_unique_by_key(unique, temp, bytes, in.begin(), in.begin(), out[0].begin(), out[1].begin(),
                                         counts.begin(), equal, in.size(), stream);
    });
    CHECK((counts.read()[0] == 3 && out[0].read()[2] == 2 && out[1].read()[1] == 1 && out[1].read()[3] == -1));

    // One source serves as both tests.
    BUILD_OF(three_way_partition) partition;
    const cccl_op_t is_one =
        function("is_one", R"(extern "C" __device__ void is_one(int* item, bool* result) { *result = *item == 1; })");
    CHECK_INVALID(compile(partition, cccl_device_three_way_partition_compile, ints, ints, ints, ints, counts.begin(),
                          is_one, function("late", "")),
                  "for both");
    REQUIRE_OK(compile(partition, cccl_device_three_way_partition_compile, ints, ints, ints, ints, counts.begin(),
                       is_one, is_one));
    RESTORE_AND_LOAD(three_way_partition, partition);
    replay([&](void* temp, size_t* bytes, CUstream stream) {
        return cccl_device_three_way_partition(partition, temp, bytes, in.begin(), out[0].begin(), ints, out[1].begin(),
                                               counts.begin(), is_one, is_one, in.size(), stream);
    });
    CHECK(counts.read() == vector{10'000U, 0U});
    CHECK((out[0].read() == vector(10'000, 1) && out[1].read()[9999] == 0 && out[1].read()[10'000] == 2));
}

TEST_CASE("a compatible histogram of halves computes in half, unless that overflows", "[histogram]") {
    // This is 0.09998, and ten times that rounds to 1 in half.
    const DeviceArray samples(vector{Half{0x2E66}});
    const DeviceArray<int32_t> out(100);
    BUILD_OF(histogram) build;
    REQUIRE_OK(
        compile(build, cccl_device_histogram_compile, 1, 1, samples.begin(), 101, ints, type_of<Half>(), 1, 1, true));
    RESTORE_AND_LOAD(histogram, build);
    const auto bin_between = [&](Half lower, Half upper) {
        replay([&](void* temp, size_t* bytes, CUstream stream) {
            return cccl_device_histogram_even(build, temp, bytes, samples.begin(), out.begin(), value(101),
                                              value(lower), value(upper), 1, 1, 1, stream);
        });
        const vector<int32_t> counts = out.read();
        return std::ranges::find(counts, 1) - counts.begin();
    };
    CHECK(bin_between({0}, {0x4900}) == 1);       // 0 to 10
    CHECK(bin_between({0xFBFF}, {0x7BFF}) == 50); // -65504 to 65504
}
