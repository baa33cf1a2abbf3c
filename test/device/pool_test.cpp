// The default pool gives its memory back. These tests read the GPU's free memory, so nothing may run beside them.
#include "support/calls.hpp"

#include <chrono>
#include <thread>

using namespace support;

namespace {

// What the pool keeps, and as much again for what the driver itself takes meanwhile.
constexpr int64_t allowed_bytes = 128 << 20;

int64_t free_bytes() {
    size_t available = 0;
    size_t total = 0;
    check(cuMemGetInfo(&available, &total));
    return static_cast<int64_t>(available);
}

} // namespace

TEST_CASE("the default pool keeps much memory only during a loop of large calls", "[pool][alone]") {
    SKIP_IF_EMULATED();
    const DeviceArray<uint32_t> keys(1 << 28), sorted(keys.size());
    jitprim_radix_sort_args sort{.keys = keys.begin(), .count = 1, .keys_out = sorted.begin()};
    call(jitprim_radix_sort, sort);
    sort.count = keys.size();
    const int64_t before = free_bytes();
    const auto held_after_a_pause = [&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(1200));
        return before - free_bytes();
    };

    call(jitprim_radix_sort, sort);
    CHECK(before - free_bytes() <= allowed_bytes);
    call(jitprim_radix_sort, sort);
    CHECK(before - free_bytes() >= 1 << 30);
    CHECK(held_after_a_pause() <= allowed_bytes);

    // A loop that is only waited for long after it was enqueued.
    for (int turn = 0; turn < 3; ++turn)
        REQUIRE_OK(jitprim_radix_sort(nullptr, &sort, nullptr));
    held_after_a_pause();
    check(cuStreamSynchronize(nullptr));
    CHECK(before - free_bytes() <= allowed_bytes);
}

TEST_CASE("the default pool keeps little after it has run out of memory", "[pool][alone]") {
    SKIP_IF_EMULATED();
    const DeviceArray<uint32_t> keys(1 << 28), sorted(keys.size());
    jitprim_radix_sort_args sort{.keys = keys.begin(), .count = 1, .keys_out = sorted.begin()};
    call(jitprim_radix_sort, sort);
    sort.count = keys.size();
    const DeviceArray<uint8_t> nearly_all(static_cast<size_t>(free_bytes() - (768 << 20)));
    const int64_t before = free_bytes();
    CHECK_FAILS(jitprim_radix_sort(nullptr, &sort, nullptr), CUDA_ERROR_OUT_OF_MEMORY, "the default pool");
    CHECK(before - free_bytes() <= allowed_bytes);
}
