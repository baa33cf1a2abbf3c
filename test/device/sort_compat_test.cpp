// The sorts through the compatible ABI. Each is built from null addresses, and then sorts keys alone and pairs.
#include "support/ltoir.hpp"
#include "support/restored_builds.hpp"
#include "support/sorts.hpp"

#include <catch2/generators/catch_generators.hpp>
#include <cccl/c/merge_sort.h>
#include <cccl/c/radix_sort.h>
#include <cccl/c/segmented_sort.h>

using namespace support;

namespace {

const cccl_iterator_t words = pointer<uint32_t>();
const cccl_iterator_t structs = pointer<Affine>();

struct Problem {
    bool has_values = GENERATE(false, true);
    std::mt19937_64 engine{1};
    size_t count = 21'000;
    Pairs<uint32_t, Affine> pairs{random_items<uint32_t>(count, engine), engine};
    // Absent values carry any type.
    cccl_iterator_t values = has_values ? pairs.values.begin() : pointer<uint8_t>();
    cccl_iterator_t values_out = has_values ? pairs.values_out.begin() : pointer<uint8_t>();
};

} // namespace

TEST_CASE_METHOD(Problem, "compatible radix sort", "[sort]") {
    BUILD_OF(radix_sort) build;
    const auto compile_with = [&](const cccl_op_t& decomposer) {
        return compile(build, cccl_device_radix_sort_compile, CCCL_DESCENDING, words, structs, decomposer, nullptr);
    };
    CHECK_UNBUILDABLE(compile_with(function("split", "code")), "use merge sort");
    REQUIRE_OK(compile_with({}));
    RESTORE_AND_LOAD(radix_sort, build);
    CHECK((build.order == CCCL_DESCENDING && build.value_type.size == 8 && build.alt_upsweep_kernel != nullptr));
    int selector = -1;
    replay([&](void* temp, size_t* bytes, CUstream stream) {
        return cccl_device_radix_sort(build, temp, bytes, pairs.keys.begin(), pairs.keys_out.begin(), values,
                                      values_out, {}, count, 4, 20, false, &selector, stream);
    });
    CHECK(selector == 1);
    pairs.expect_sorted(0, count, true, [](uint32_t key) { return key >> 4 & 0xFFFF; });
    pairs.require_result(has_values);

    selector = -1;
    run_with_scratch([&](void* temp, size_t* bytes) {
        return cccl_device_radix_sort(build, temp, bytes, words, words, words, words, {}, 0, 0, 32, true, &selector,
                                      nullptr);
    });
    CHECK(selector == 1);
}

TEST_CASE_METHOD(Problem, "compatible merge sort, with a late link", "[sort]") {
    BUILD_OF(merge_sort) build;
    const cccl_op_t less = function("less", "");
    REQUIRE_OK(compile(build, cccl_device_merge_sort_compile, words, structs, words, structs, less));
    const std::string code = make_ltoir(
        R"(extern "C" __device__ void less(unsigned* left, unsigned* right, bool* result) { *result = *left % 99 < *right % 99; })");
    const void* module = code.data();
    const size_t size = code.size();
    REQUIRE_OK(cccl_device_merge_sort_link_ltoir(&build, &module, &size, 1));
    RESTORE_AND_LOAD(merge_sort, build);
    replay([&](void* temp, size_t* bytes, CUstream stream) {
        return cccl_device_merge_sort(build, temp, bytes, pairs.keys.begin(), values, pairs.keys_out.begin(),
                                      values_out, count, less, stream);
    });
    pairs.expect_sorted(0, count, false, [](uint32_t key) { return key % 99; });
    pairs.require_result(has_values);
}

// Clients describe absent values as bytes, so such a build is tuned for keys alone.
TEST_CASE("a compatible merge sort for values of one byte is stable, with them and without", "[sort][sanitize]") {
    const cccl_op_t less = function("less", R"(
extern "C" __device__ void less(unsigned* left, unsigned* right, bool* result) { *result = *left % 999 < *right % 999; })");
    const cccl_iterator_t bytes = pointer<uint8_t>();
    BUILD_OF(merge_sort) build;
    REQUIRE_OK(compile(build, cccl_device_merge_sort_compile, words, bytes, words, bytes, less));
    RESTORE_AND_LOAD(merge_sort, build);
    std::mt19937_64 engine(2);
    for (const size_t count : {26, 27, 6858, 6859, 30'001}) {
        for (const bool has_values : {false, true}) {
            CAPTURE(count, has_values);
            Pairs<uint32_t, uint8_t> pairs(random_items<uint32_t>(count, engine), engine);
            run_with_scratch([&](void* temp, size_t* size) {
                return cccl_device_merge_sort(build, temp, size, pairs.keys.begin(),
                                              has_values ? pairs.values.begin() : bytes, pairs.keys_out.begin(),
                                              has_values ? pairs.values_out.begin() : bytes, count, less, nullptr);
            });
            pairs.expect_sorted(0, count, false, [](uint32_t key) { return key % 999; });
            pairs.require_result(has_values);
        }
    }
}

TEST_CASE_METHOD(Problem, "compatible segmented sort, of 700 segments from an iterator", "[sort]") {
    StepIterator begins{0, 30};
    StepIterator ends{30, 30};
    BUILD_OF(segmented_sort) build;
    REQUIRE_OK(compile(build, cccl_device_segmented_sort_compile, CCCL_ASCENDING, words, structs, begins.descriptor(),
                       ends.descriptor()));
    RESTORE_AND_LOAD(segmented_sort, build);
    CHECK((build.partition_runtime_policy != nullptr && build.offset_type.type == CCCL_INT64));
    int selector = -1;
    const auto sort = [&](void* temp, size_t* bytes, CUstream stream, int* side) {
        return cccl_device_segmented_sort(build, temp, bytes, pairs.keys.begin(), pairs.keys_out.begin(), values,
                                          values_out, count, 700, begins.descriptor(), ends.descriptor(), false, side,
                                          stream);
    };
    size_t unused = 0;
    CHECK_UNBUILDABLE(sort(nullptr, &unused, nullptr, nullptr), "selector is null");
    run_with_scratch([&](void* temp, size_t* bytes) {
        return cccl_device_segmented_sort(build, temp, bytes, pairs.keys.begin(), pairs.keys_out.begin(), values,
                                          values_out, count, 0, begins.descriptor(), ends.descriptor(), true, &selector,
                                          nullptr);
    });
    CHECK(selector == 0);
    replay([&](void* temp, size_t* bytes, CUstream stream) { return sort(temp, bytes, stream, &selector); });
    CHECK(selector == 1);
    for (size_t begin = 0; begin < count; begin += 30)
        pairs.expect_sorted(begin, begin + 30, false, std::identity{});
    pairs.require_result(has_values);
}

TEST_CASE("the compatible segmented sort ends on the peer's side, and keeps its order of NaNs", "[sort][sanitize]") {
    const auto check = []<class Key>(Key /*key*/, int expected_side, bool has_values) {
        std::mt19937_64 engine(sizeof(Key));
        const std::vector<int64_t> offsets{0, 1, 30, 700, 3000, 12'001};
        Pairs<BitsOf<Key>, uint64_t> pairs(patterned_keys<BitsOf<Key>>(Pattern::random, 12'001, engine), engine);
        for (size_t segment = 0; segment + 1 < offsets.size(); ++segment)
            pairs.expect_sorted(static_cast<size_t>(offsets[segment]), static_cast<size_t>(offsets[segment + 1]), false,
                                radix_number<Key>);
        const DeviceArray cuts(offsets);
        BUILD_OF(segmented_sort) build;
        REQUIRE_OK(cccl_device_segmented_sort_build(&build, CCCL_ASCENDING, pointer<Key>(), pairs.values.begin(),
                                                    cuts.begin(), cuts.begin(1), device_target() / 10,
                                                    device_target() % 10, nullptr, nullptr, nullptr, nullptr));
        int selector = -1;
        run_with_scratch([&](void* temp, size_t* bytes) {
            return cccl_device_segmented_sort(build, temp, bytes, as_keys<Key>(pairs.keys),
                                              as_keys<Key>(pairs.keys_out),
                                              has_values ? pairs.values.begin() : pointer<uint8_t>(),
                                              has_values ? pairs.values_out.begin() : pointer<uint8_t>(), 12'001, 5,
                                              cuts.begin(), cuts.begin(1), true, &selector, nullptr);
        });
        CHECK(selector == expected_side);
        pairs.require_result(has_values, selector == 1);
    };
    for (const bool has_values : {false, true}) {
        check(float{}, 0, has_values);
        check(Half{}, 1, has_values);
    }
}
