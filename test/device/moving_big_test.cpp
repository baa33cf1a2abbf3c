// The algorithms that move or count items, on more than 2^32 of them.
#include "support/calls.hpp"

using namespace support;
using std::vector;

TEST_CASE("transform, for, histogram and compaction take more than 2^32 items",
          "[transform][histogram][compact][big]") {
    SKIP_IF_EMULATED();
    const uint64_t count = (uint64_t{1} << 32) + (3 << 20);
    const DeviceArray<uint8_t> bytes(count, 1);
    const DeviceArray<uint64_t> sizes(2);
    const char* source = R"(
extern "C" __device__ void bump(unsigned char* item) { ++*item; }
extern "C" __device__ void is_late(const unsigned long long* index, bool* result) { *result = *index >= (1ULL << 32) + (3 << 20) - 2; }
extern "C" __device__ void is_early(const unsigned long long* index, bool* result) { *result = *index != 5; })";

    // Item i becomes (i + 1) % 256, and then its negative.
    call(jitprim_transform, {jitprim_counting(0, 1, CCCL_UINT8), count, bytes.begin(), jitprim_builtin(CCCL_IDENTITY)});
    call(jitprim_for_each, {bytes.begin(), count, jitprim_source("bump", source)});
    call(jitprim_transform, {bytes.begin(), count, bytes.begin(), jitprim_builtin(CCCL_NEGATE)});
    const int32_t lower = 0;
    const int32_t upper = 256;
    const DeviceArray<uint64_t> bins(256);
    call(jitprim_histogram, {bytes.begin(), count, bins.begin(), 256, value(lower), value(upper)});
    CHECK(bins.read() == vector(256, count / 256));
    call(jitprim_histogram, {bytes.begin(), count, bins.begin(), 1, value(lower), value(upper)});
    CHECK(bins.read()[0] == count);

    const cccl_iterator_t indices = jitprim_counting(0, 1, CCCL_UINT64);
    const DeviceArray<uint64_t> few(3);
    call(jitprim_three_way_partition,
         {indices, count, few.begin(), jitprim_discard(type_of<uint64_t>()), few.begin(2), sizes.begin(),
          jitprim_source("is_late", source), jitprim_source("is_early", source)});
    CHECK((sizes.read() == vector<uint64_t>{2, count - 3} && few.read() == vector<uint64_t>{count - 2, count - 1, 5}));

    const DeviceArray<uint8_t> copy(count);
    call(jitprim_unique_by_key, {bytes.begin(), count, copy.begin(), sizes.begin()});
    call(jitprim_select, {copy.begin(), count, copy.begin(), sizes.begin(1), jitprim_builtin(CCCL_IDENTITY)});
    CHECK(sizes.read() == vector{count, count - count / 256});
    CHECK(items_of<uint8_t>(copy.begin(count - count / 256 - 2), 2) == vector<uint8_t>{2, 1});

    const uint64_t one = 1;
    call(jitprim_reduce_by_key, {jitprim_constant(value(lower)), jitprim_constant(value(one)), count, few.begin(),
                                 few.begin(1), sizes.begin(), jitprim_builtin(CCCL_PLUS)});
    CHECK((sizes.read()[0] == 1 && few.read() == vector<uint64_t>{0, count, 5}));
}
