// Searches jitprim_env's tuning for each algorithm on this GPU. What it finds belongs in the table at the top of the
// algorithm's file in src/algorithms.
#include "helper_kernels.hpp"
#include "own_api.hpp"
#include "suites.hpp"
#include "words.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

namespace bench {

using namespace support;

namespace {

// Threads per block, items per thread and blocks per multiprocessor, where 0 is the table's own choice.
using Setting = std::array<uint32_t, 3>;

const std::array<std::vector<uint32_t>, 3> candidates{{
    {64, 128, 256, 384, 512, 1024},
    {1, 2, 4, 8, 11, 16, 17, 23, 32, 64},
    {1, 2, 3, 4, 5, 6, 8, 12, 16},
}};

// A setting must win by more than the noise.
constexpr double least_gain = 0.99;

// The workloads have integer results, which no setting may change.
uint64_t take_digest(const DeviceArray<int32_t>& results) {
    static const HelperKernels kernels(R"(
KERNEL digest(u64 count, unsigned* words, u64* sum) {
    const u64 index = blockIdx.x * u64{blockDim.x} + threadIdx.x;
    u64 term = index < count ? (2 * index + 1) * 0x9E3779B97F4A7C15 * words[index] : 0;
    if (index < count)
        words[index] = ~0U;
    for (int distance = 1; distance < 32; distance *= 2)
        term += __shfl_xor_sync(~0U, term, distance);
    if (index % 32 == 0)
        atomicAdd(sum, term);
})");
    return kernels.total("digest", results.size(), results.data());
}

template <class Args>
class Search {
public:
    using Run = CUresult (*)(const jitprim_plan*, const Args*, const jitprim_env*);

    Search(Run run, std::vector<Args> workloads, const DeviceArray<int32_t>& results)
        : run_(run), workloads_(std::move(workloads)), results_(results) {}

    // Changes one member at a time, until none helps.
    void print(const char* name) {
        Setting best{};
        for (Setting before{1}; before != best;) {
            before = best;
            for (size_t member = 0; member < best.size(); ++member) {
                for (const uint32_t value : candidates[member]) {
                    Setting tried = best;
                    tried[member] = value;
                    const double bar = least_gain * microseconds(best);
                    best = microseconds(tried) < bar ? tried : best;
                }
            }
        }
        fmt::print("| {} | {:.0f} | {:.0f} | {} | {} | {} |\n", name, microseconds({}), microseconds(best), best[0],
                   best[1], best[2]);
        std::fflush(stdout);
    }

private:
    double microseconds(const Setting& setting) {
        if (!times_.contains(setting))
            times_[setting] = measure({setting[0], setting[1], setting[2]});
        return times_[setting];
    }

    // The geometric mean over the workloads, or infinity if the library refuses the tuning.
    double measure(const jitprim_tuning& tuning) {
        double log_sum = 0;
        for (size_t index = 0; index < workloads_.size(); ++index) {
            const Call call = call_of(run_, workloads_[index], nullptr, tuning);
            if (size_t bytes = 0; call(nullptr, &bytes) != CUDA_SUCCESS)
                return INFINITY;
            log_sum += std::log(time_on_device(call).microseconds);
            const uint64_t digest = take_digest(results_);
            if (digests_.try_emplace(index, digest).first->second != digest)
                throw std::runtime_error(fmt::format("the tuning {}, {}, {} changes the results",
                                                     tuning.threads_per_block, tuning.items_per_thread,
                                                     tuning.blocks_per_multiprocessor));
        }
        return std::exp(log_sum / static_cast<double>(workloads_.size()));
    }

    Run run_;
    std::vector<Args> workloads_;
    const DeviceArray<int32_t>& results_;
    std::map<Setting, double> times_;
    std::map<size_t, uint64_t> digests_;
};

template <class Args>
std::vector<Args> on_all_shapes(Args args) {
    std::vector<Args> workloads;
    for (const Shape& shape : shapes()) {
        args.segments = segments_of(shape);
        workloads.push_back(args);
    }
    return workloads;
}

} // namespace

#define TUNE(algorithm, ...)                                                                                           \
    Search<jitprim_##algorithm##_args>(FUNCTION_OF(contenders.front(), jitprim_##algorithm), __VA_ARGS__, results)     \
        .print(#algorithm)

void tune(const Contenders& contenders) {
    const Words& words = Words::get();
    const DeviceArray<int32_t> results(item_count);
    const DeviceArray<int64_t> kept(1);
    const cccl_iterator_t in = Items::get().ints.begin(), keys = words.random.begin(), out = results.begin();
    const cccl_op_t sum = builtin(CCCL_PLUS);
    const uint64_t count = item_count, quarter = item_count / 4;
    std::array<int32_t, 2> bounds{0, Words::limit};
    const Shape rows = power_law_shape(quarter);

    fmt::print("\n| int32 | Table µs | Best µs | Threads | Items | Blocks |\n|---|--:|--:|--:|--:|--:|\n");
    TUNE(reduce, {{.in = in, .count = count, .out = out, .op = sum}});
    TUNE(segmented_reduce, on_all_shapes(jitprim_segmented_reduce_args{.in = in, .out = out, .op = sum}));
    TUNE(scan, {{.in = in, .count = count, .out = out, .op = sum}});
    TUNE(segmented_scan, on_all_shapes(jitprim_segmented_scan_args{.in = in, .out = out, .op = sum}));
    TUNE(transform, {{.in = in, .count = count, .out = out, .op = builtin(CCCL_NEGATE)}});
    TUNE(binary_search,
         {{.sorted = words.rising.begin(), .count = quarter, .values = keys, .value_count = quarter, .out = out}});
    TUNE(histogram, {{.in = keys,
                      .count = count,
                      .out = out,
                      .bins = 256,
                      .lower = {in.value_type, bounds.data()},
                      .upper = {in.value_type, &bounds[1]}}});
    TUNE(select, {{.in = in, .count = count, .out = out, .count_out = kept.begin(), .flags = words.bits.begin()}});
    TUNE(unique_by_key, {{.keys = words.bits.begin(), .count = count, .keys_out = out, .count_out = kept.begin()}});
    TUNE(radix_sort, {{.keys = keys, .count = count / 2, .keys_out = out}});
    TUNE(merge_sort, {{.keys = keys, .count = quarter, .keys_out = out}});
    TUNE(segmented_sort, {{.keys = keys, .count = quarter, .segments = segments_of(rows), .keys_out = out}});
}

} // namespace bench
