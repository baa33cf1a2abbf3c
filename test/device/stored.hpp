// Opens the blobs of earlier releases for the stored_*_test.cpp files.
//
// A test describes its call once. Under test/stored/write, a release compiles that call if it has no blob yet, and the
// test ends there. In every other run the blob is opened, and the test goes on to run it.
#pragma once

#include "support/calls.hpp"
#include "support/plans.hpp"
#include "support/stored.hpp"

namespace support {

constexpr int stored_target = 90;

// The stored blob `name`, such as "0.1.0/reduce". `make()` compiles it, and is called only for writing.
template <class Make>
std::string stored_blob(const std::string& name, Make make) {
    const std::filesystem::path path = JITPRIM_STORED_DIR "/" + name + ".gz";
    if (std::getenv("JITPRIM_TEST_WRITE_STORED") != nullptr) {
        if (!exists(path))
            write_gzip(path, make());
        SKIP("only writing");
    }
    if (device_target() != stored_target)
        SKIP("the stored blobs are for sm_90");
    return read_gzip(path);
}

// The library that wrote a blob uses its kernels as they are, and writes the same bytes again.
inline void skip_if_kernels_are_real(const std::string& stored, const std::string& rewritten) {
    if (is_emulated() && stored == rewritten)
        SKIP("the emulator cannot run a real cubin");
}

inline void skip_if_ltoir_cannot_link() {
    if (is_emulated() && std::getenv("JITPRIM_TEST_WRITE_STORED") == nullptr)
        SKIP("the emulator cannot link real LTO-IR");
}

template <class Make>
OwnedPlan stored_plan(const std::string& name, Make make) {
    const std::string blob = stored_blob(name, [&] { return serialize(make()); });
    OwnedPlan plan = deserialize(blob);
    skip_if_kernels_are_real(blob, serialize(plan));
    return plan;
}

// Items that are all different, in no order, and small enough for a sum of any type to be exact.
template <class T>
std::vector<T> scrambled(std::size_t count = 101) {
    std::vector<T> items;
    for (std::size_t index = 0; index < count; ++index)
        items.push_back(static_cast<T>((37 * index + 11) % count));
    return items;
}

namespace halves {
constexpr Half big{0x7B53}, minus_big{0xFB53}; // 60,000
constexpr Half infinity{0x7C00};
// Their sum is `big`, unless it overflows on the way.
inline const std::vector cancelling{big, big, minus_big};
} // namespace halves

} // namespace support
