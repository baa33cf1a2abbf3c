#include "support/calls.hpp"

using namespace support;

namespace {

constexpr const char* functions = R"(
struct Mixed { signed char small; double large; short middle; };
extern "C" __device__ void add_members(const Mixed* mixed, double* sum) { *sum = mixed->small + mixed->large + mixed->middle; }
extern "C" __device__ void spread(const int* number, Mixed* mixed) { *mixed = {(signed char)*number, *number / 2.0, (short)-*number}; }
extern "C" __device__ void scale(const float* factor, const int* number, float* product) { *product = *factor * *number; })";

struct Mixed {
    int8_t small;
    double large;
    int16_t middle;
};

// Writes the items of `in` to `out`.
void copy(const cccl_iterator_t& in, const cccl_iterator_t& out, uint64_t count) {
    call(jitprim_segmented_reduce,
         {.in = in, .segments = jitprim_fixed_size(1, count), .out = out, .op = jitprim_builtin(CCCL_PLUS)});
}

} // namespace

TEST_CASE("counting and constant iterators", "[helpers]") {
    CHECK(items_of<int32_t>(jitprim_counting(5, -3, CCCL_INT32), 4) == std::vector{5, 2, -1, -4});
    CHECK(items_of<float>(jitprim_counting(-1, 1, CCCL_FLOAT32), 3) == std::vector{-1.0F, 0.0F, 1.0F});
    CHECK(items_of<uint8_t>(jitprim_counting(254, 1, CCCL_UINT8), 3) == std::vector<uint8_t>{254, 255, 0});
    const Affine map{3, 9};
    CHECK(items_of<Affine>(jitprim_constant(jitprim_value_of(&map, JITPRIM_STRUCT(Affine))), 2) ==
          std::vector{map, map});
}

TEST_CASE("strided and gathering iterators read and write", "[helpers][sanitize]") {
    const DeviceArray numbers(std::vector{10, 11, 12, 13, 14, 15});
    const DeviceArray places(std::vector<uint8_t>{4, 0, 5});
    const cccl_iterator_t base = jitprim_array(numbers.data(), CCCL_INT32);
    const cccl_iterator_t indices = jitprim_array(places.data(), CCCL_UINT8);
    const cccl_iterator_t reversed = jitprim_strided(&base, 5, -1);
    CHECK(items_of<int32_t>(jitprim_strided(&base, 1, 2), 3) == std::vector{11, 13, 15});
    CHECK(items_of<int32_t>(jitprim_gather(&base, &indices), 3) == std::vector{14, 10, 15});
    CHECK(items_of<int32_t>(jitprim_gather(&reversed, &indices), 3) == std::vector{11, 15, 10});

    copy(jitprim_counting(1, 1, CCCL_INT32), jitprim_gather(&reversed, &indices), 3);
    CHECK(numbers.read() == std::vector{3, 1, 12, 13, 14, 2});
}

TEST_CASE("a descriptor follows the array that it points at", "[helpers]") {
    const DeviceArray first(std::vector{1, 2});
    const DeviceArray second(std::vector{3, 4});
    cccl_iterator_t array = first.begin();
    const cccl_iterator_t negated = jitprim_transform_input(&array, jitprim_builtin(CCCL_NEGATE), {});
    CHECK(items_of<int32_t>(negated, 2) == std::vector{-1, -2});
    array.state = second.data();
    CHECK(items_of<int32_t>(negated, 2) == std::vector{-3, -4});
}

TEST_CASE("built-in unary operators", "[helpers]") {
    const cccl_iterator_t numbers = jitprim_counting(0, 100, CCCL_UINT8);
    const auto apply = [&](cccl_op_kind_t kind) {
        return items_of<int32_t>(jitprim_transform_input(&numbers, jitprim_builtin(kind), jitprim_type(CCCL_INT32)), 3);
    };
    CHECK(apply(CCCL_IDENTITY) == std::vector{0, 100, 200});
    CHECK(apply(CCCL_NEGATE) == std::vector{0, 156, 56});
    CHECK(apply(CCCL_BIT_NOT) == std::vector{255, 155, 55});
    CHECK(apply(CCCL_LOGICAL_NOT) == std::vector{1, 0, 0});
}

TEST_CASE("a zip is the struct that C lays out", "[helpers][sanitize]") {
    const DeviceArray<int8_t> smalls(3, 1);
    const DeviceArray<double> larges(3);
    std::array parts{smalls.begin(), larges.begin(), jitprim_discard(jitprim_type(CCCL_INT16))};
    const cccl_iterator_t zip = jitprim_zip(parts.data(), parts.size());
    CHECK(zip.value_type.size == sizeof(Mixed));
    CHECK(zip.value_type.alignment == alignof(Mixed));

    copy(jitprim_counting(1, 1, CCCL_INT32),
         jitprim_transform_output(&zip, jitprim_source("spread", functions), jitprim_type(CCCL_INT32)), 3);
    CHECK(smalls.read() == std::vector<int8_t>{1, 2, 3});
    CHECK(larges.read() == std::vector{0.5, 1.0, 1.5});

    parts[2] = jitprim_counting(100, 100, CCCL_INT16);
    const cccl_iterator_t sums =
        jitprim_transform_input(&zip, jitprim_source("add_members", functions), jitprim_type(CCCL_FLOAT64));
    CHECK(items_of<double>(sums, 3) == std::vector{101.5, 203.0, 304.5});
}

TEST_CASE("helpers nest over a user's iterator, and work in the compatible ABI", "[helpers]") {
    StepIterator steps{1, 2};
    const DeviceArray numbers(std::vector{0, 10, 0, 20, 0, 30});
    const cccl_iterator_t base = numbers.begin();
    const cccl_iterator_t odd = steps.descriptor();
    const cccl_iterator_t gathered = jitprim_gather(&base, &odd);
    float factor = 0.5F;
    const cccl_op_t scale = jitprim_with_state(jitprim_source("scale", functions), &factor, jitprim_type(CCCL_FLOAT32));
    const cccl_iterator_t scaled = jitprim_transform_input(&gathered, scale, jitprim_type(CCCL_FLOAT32));

    const float zero = 0;
    Reducer reducer({.in = scaled, .out = pointer<float>(), .init = value(zero)});
    CHECK(reducer.result<float>(scaled, 3) == 30.0F);
    factor = 2;
    CHECK(reducer.result<float>(scaled, 3) == 120.0F);
}
