// Built-in operators and conversions, seen through reduce.
#include "support/runs.hpp"

#include <bit>
#include <cmath>
#include <limits>

using namespace support;
using std::vector;

TEST_CASE("input, accumulator and output types are independent", "[types]") {
    CHECK(reduce<float>(vector<int32_t>{1, 2, 3}, builtin(CCCL_PLUS), int32_t{0}) == 6.0F);
    CHECK(reduce<uint64_t>(vector<int8_t>(5000, -1), builtin(CCCL_PLUS), uint64_t{6000}) == 1000);
    CHECK(reduce<int32_t>(vector<int64_t>{(1LL << 32) + 1, 2}, builtin(CCCL_PLUS), int32_t{0}) == 3);
    CHECK(reduce<double>(vector<float>{1.75F, 2.75F}, builtin(CCCL_PLUS), int32_t{0}) == 3.0);
    CHECK(reduce<Boolean>(vector<int32_t>{0, 256}, builtin(CCCL_LOGICAL_OR), Boolean::no) == Boolean::yes);
    // The accumulator is not promoted, although the output is wide.
    CHECK(reduce<int64_t>(vector<uint8_t>(300, 1), builtin(CCCL_PLUS), uint8_t{0}) == 44);
}

TEST_CASE("each built-in operator computes what its name says", "[types]") {
    const vector<int32_t> items{14, -7, 6};
    CHECK(reduce<int32_t>(items, builtin(CCCL_MULTIPLIES), 2) == -1176);
    CHECK(reduce<int32_t>(items, builtin(CCCL_MINIMUM), 0) == -7);
    CHECK(reduce<int32_t>(items, builtin(CCCL_MAXIMUM), 0) == 14);
    CHECK(reduce<int32_t>(items, builtin(CCCL_BIT_AND), -1) == (14 & -7 & 6));
    CHECK(reduce<int32_t>(items, builtin(CCCL_BIT_OR), 0) == (14 | -7 | 6));
    CHECK(reduce<int32_t>(items, builtin(CCCL_BIT_XOR), 0) == (14 ^ -7 ^ 6));
    // These do not associate, so one item is all that has a defined result.
    CHECK(reduce<int32_t>(vector{4}, builtin(CCCL_MINUS), 14) == 10);
    CHECK(reduce<int32_t>(vector{4}, builtin(CCCL_DIVIDES), 14) == 3);
    CHECK(reduce<int32_t>(vector{4}, builtin(CCCL_MODULUS), 14) == 2);
}

TEST_CASE("built-in operators on booleans", "[types]") {
    using enum Boolean;
    const vector items{yes, no, yes};
    CHECK(reduce<Boolean>(items, builtin(CCCL_MAXIMUM), no) == yes);
    CHECK(reduce<Boolean>(items, builtin(CCCL_PLUS), no) == yes);
    CHECK(reduce<Boolean>(items, builtin(CCCL_LOGICAL_AND), yes) == no);
    CHECK(reduce<Boolean>(items, builtin(CCCL_NOT_EQUAL_TO), no) == no);
    CHECK(reduce<Boolean>(vector{yes}, builtin(CCCL_LESS), no) == yes);
}

TEST_CASE("minimum and maximum keep infinities and pass over NaN at every size", "[types]") {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    const float nan = std::nanf("");
    Reducer minimum({.in = pointer<float>(), .out = pointer<float>(), .op = builtin(CCCL_MINIMUM), .init = value(nan)});
    Reducer maximum({.in = pointer<float>(), .out = pointer<float>(), .op = builtin(CCCL_MAXIMUM), .init = value(nan)});
    CHECK(minimum.result<float>(DeviceArray(vector(10, infinity)).begin(), 10) == infinity);
    CHECK(maximum.result<float>(DeviceArray(vector{-infinity}).begin(), 1) == -infinity);
    for (const size_t size : {2, 33, 513, 20'000}) {
        vector<float> items(size, nan);
        CHECK(std::isnan(minimum.result<float>(DeviceArray(items).begin(), size)));
        items[size / 2] = 3;
        CHECK(minimum.result<float>(DeviceArray(items).begin(), size) == 3);
        CHECK(maximum.result<float>(DeviceArray(items).begin(), size) == 3);
    }
}

TEST_CASE("half and bfloat16 compute in their own precision", "[types]") {
    constexpr Half half_one{0x3C00};
    constexpr BFloat16 bfloat_one{0x3F80};
    // A serial sum would stop at 2,048 and at 256.
    CHECK(reduce<float>(vector(4096, half_one), builtin(CCCL_PLUS), Half{0}) == 4096);
    CHECK(reduce<float>(vector(1024, bfloat_one), builtin(CCCL_PLUS), BFloat16{0}) == 1024);
    CHECK(reduce<Half>(vector{Half{0xC000}, Half{0x7E00}, half_one}, builtin(CCCL_MINIMUM), half_one) == Half{0xC000});
    CHECK(reduce<Half>(vector{BFloat16{0x4040}}, builtin(CCCL_MULTIPLIES), 0.5F) == Half{0x3E00});
}

TEST_CASE("conversions to half and bfloat16 round once", "[types]") {
    // Each lies just above a tie, which a detour through float would land on and then round down.
    CHECK(reduce<Half>(vector<double>{}, builtin(CCCL_PLUS), 1 + 0x1p-11 + 0x1p-40) == Half{0x3C01});
    CHECK(reduce<BFloat16>(vector<double>{}, builtin(CCCL_PLUS), -(1 + 0x1p-8 + 0x1p-40)) == BFloat16{0xBF81});
    CHECK(reduce<BFloat16>(vector<int64_t>{}, builtin(CCCL_PLUS), int64_t{(1LL << 60) + (1LL << 52) + 1}) ==
          BFloat16{0x5D81});
}
