#include "words.hpp"

#include "helper_kernels.hpp"

#include <fmt/format.h>

namespace bench {
namespace {

const HelperKernels& kernels() {
    static const HelperKernels made(R"(
KERNEL fill_words(u64 count, int* random, int* bits, int* rising) {
    FOR_INDEX {
        u64 hash = (index + 1) * 0x9E3779B97F4A7C15;
        hash = (hash ^ hash >> 31) * 0xD6E8FEB86659FD93;
        random[index] = (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9 >> 34;
        bits[index] = random[index] & 1;
        if (index < count / 4)
            rising[index] = 16 * index + (random[index] & 15);
    }
}

KERNEL add_digest(u64 count, const unsigned* words, u64* sum) {
    const u64 index = blockIdx.x * u64{blockDim.x} + threadIdx.x;
    u64 term = index < count ? (2 * index + 1) * 0x9E3779B97F4A7C15 * (words[index] + u64{1}) : 0;
    for (int distance = 1; distance < 32; distance *= 2)
        term += __shfl_xor_sync(~0U, term, distance);
    if (index % 32 == 0)
        atomicAdd(sum, term);
})");
    return made;
}

} // namespace

const Words& Words::get() {
    static const Words words = [] {
        Words made;
        kernels().for_each_index("fill_words", item_count, made.random.data(), made.bits.data(), made.rising.data());
        made.on_host = made.random.read();
        return made;
    }();
    return words;
}

void verify_words(const char* workload, const void* results, const Digest& expected) {
    if (kernels().total("add_digest", expected.count, results) != expected.sum)
        throw std::runtime_error(fmt::format("{}: the results are wrong", workload));
    support::check(cuMemsetD8(reinterpret_cast<CUdeviceptr>(results), 0xFF, 4 * expected.count));
}

} // namespace bench
