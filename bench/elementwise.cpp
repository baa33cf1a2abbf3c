// Transform, binary search and histogram.
#include "compatible.hpp"
#include "suites.hpp"
#include "words.hpp"

#include <cccl/c/binary_search.h>
#include <cccl/c/histogram.h>
#include <fmt/format.h>

#include <bit>

namespace bench {

using namespace support;

void transform(const Contenders& contenders) {
    const Items& items = Items::get();
    const DeviceArray<float> results(item_count);
    const std::vector<float> floats = items.floats.read();
    const cccl_op_t op = builtin(CCCL_NEGATE);
    Table table("transform", names_of(contenders));
    for (const size_t skipped : {0, 1}) {
        const uint64_t count = item_count - skipped;
        const cccl_iterator_t in = items.floats.begin(skipped);
        Digest expected;
        for (size_t item = skipped; item < item_count; ++item)
            expected.append(std::bit_cast<uint32_t>(-floats[item]));
        const auto call = [&](auto run, const auto& build, void* temp, size_t* bytes) {
            *bytes = 1;
            return temp == nullptr ? CUDA_SUCCESS : run(build, in, results.begin(), count, op, nullptr);
        };
        table.add_row(skipped == 0 ? "float32" : "float32, input off by one item", 8.0 * item_count,
                      FUNCTIONS(transform, unary_transform, unary_transform)
                          .measure(
                              contenders, call, [&] { verify_words("transform", results.data(), expected); }, in,
                              results.begin(), op));
    }
}

void binary_search(const Contenders& contenders) {
    const Words& words = Words::get();
    const uint64_t count = words.rising.size();
    const DeviceArray<int32_t> results(count);
    const cccl_op_t op = function("less", R"(
extern "C" __device__ void less(const int* left, const int* right, bool* result) { *result = *left < *right; })");
    const std::vector<int32_t> rising = words.rising.read();
    Digest expected;
    for (size_t item = 0; item < count; ++item) {
        const auto near = static_cast<uint32_t>(words.on_host[item] / 16);
        expected.append(near + (rising[near] < words.on_host[item]));
    }
    const auto call = [&](auto run, const auto& build, void* temp, size_t* bytes) {
        *bytes = 1;
        return temp == nullptr
                   ? CUDA_SUCCESS
                   : run(build, words.rising.begin(), count, words.random.begin(), count, results.begin(), op, nullptr);
    };
    Table("binary search", names_of(contenders))
        .add_row("2^26 random keys in 2^26", 0,
                 FUNCTIONS(binary_search, binary_search, binary_search)
                     .measure(
                         contenders, call, [&] { verify_words("search", results.data(), expected); },
                         CCCL_BINARY_SEARCH_LOWER_BOUND, words.rising.begin(), words.random.begin(), results.begin(),
                         op));
}

void histogram(const Contenders& contenders) {
    const Words& words = Words::get();
    const int32_t lower = 0;
    const int32_t upper = Words::limit;
    Table table("histogram", names_of(contenders));
    for (const int bin_bits : {8, 11, 15, 17}) {
        const int levels = (1 << bin_bits) + 1;
        std::vector<uint32_t> counts(size_t{1} << bin_bits);
        for (const int32_t word : words.on_host)
            ++counts[static_cast<size_t>(word >> (30 - bin_bits))];
        Digest expected;
        for (const uint32_t count : counts)
            expected.append(count);
        const DeviceArray<int32_t> results(counts.size());
        const auto samples = static_cast<int64_t>(item_count);
        const auto call = [&](auto run, const auto& build, void* temp, size_t* bytes) {
            return run(build, temp, bytes, words.random.begin(), results.begin(), value(levels), value(lower),
                       value(upper), samples, 1, samples, nullptr);
        };
        table.add_row(fmt::format("{} bins", counts.size()), 4.0 * item_count,
                      FUNCTIONS(histogram, histogram, histogram_even)
                          .measure(
                              contenders, call, [&] { verify_words("histogram", results.data(), expected); }, 1, 1,
                              words.random.begin(), levels, results.begin(), type_of<int32_t>(), 1, samples, true));
    }
}

} // namespace bench
