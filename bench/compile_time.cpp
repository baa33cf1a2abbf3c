#include "compatible.hpp"
#include "own_api.hpp"
#include "suites.hpp"

#include "support/device.hpp"
#include "support/operators.hpp"
#include "support/process.hpp"

#include <cccl/c/binary_search.h>
#include <cccl/c/for.h>
#include <cccl/c/histogram.h>
#include <cccl/c/merge_sort.h>
#include <cccl/c/radix_sort.h>
#include <cccl/c/segmented_sort.h>
#include <cccl/c/three_way_partition.h>
#include <cccl/c/unique_by_key.h>
#include <fmt/format.h>

#include <chrono>
#include <cmath>

namespace bench {

using namespace support;

namespace {

constexpr int target = 90;
constexpr int rounds = 7;

// Each defines `add`, which a round renames.
constexpr std::string_view map_int = R"(
extern "C" __device__ void add(const int* item, int* result) { *result = *item + 1; })";
constexpr std::string_view change_int = R"(
extern "C" __device__ void add(int* item) { ++*item; })";
constexpr std::string_view test_int = R"(
extern "C" __device__ void add(const int* item, bool* result) { *result = *item < 0; })";
constexpr std::string_view compare_ints = R"(
extern "C" __device__ void add(const int* left, const int* right, bool* result) { *result = *left < *right; })";

constexpr std::string_view is_odd = R"(
extern "C" __device__ void is_odd(const int* item, bool* result) { *result = *item & 1; })";

// `compile(contender, op)` gets an operator that no cache has seen. Contenders take turns, so that all meet the same
// noise from the rest of the machine. With `is_repeated`, every compile after the first gets the same operator. Returns
// the last contender's time divided by the first's.
template <class Compile>
double time_compiles(const char* algorithm, const Contenders& contenders, std::string_view function_source,
                     Compile compile, bool is_repeated = false) {
    using Clock = std::chrono::steady_clock;
    std::vector<std::vector<double>> milliseconds(contenders.size());
    for (int round = 0; round < rounds; ++round) {
        for (size_t column = 0; column < contenders.size(); ++column) {
            const auto start = Clock::now();
            const std::string name = fmt::format("add_{}", is_repeated ? 0 : start.time_since_epoch().count());
            const std::string source = fmt::format("#define add {}{}", name, function_source);
            compile(contenders[column], function(name.c_str(), source));
            milliseconds[column].push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
        }
    }
    fmt::print("| {}", algorithm);
    for (const auto& times : milliseconds)
        fmt::print(" | {:.{}f}", median(times), is_repeated ? 2 : 0);
    const double ratio = median(milliseconds.back()) / median(milliseconds.front());
    if (contenders.size() > 1)
        fmt::print(" | {:.1f}", ratio);
    fmt::print(" |\n");
    return ratio;
}

} // namespace

void compile_time(const Contenders& contenders) {
    std::string rule = "|---";
    fmt::print("\n| compile");
    for (const Contender& contender : contenders) {
        fmt::print(" | {} ms", contender.name);
        rule += "|--:";
    }
    fmt::print(" | × |\n{}|--:|\n", rule);

    const cccl_iterator_t ints = pointer<int32_t>();
    const cccl_iterator_t offsets = pointer<int64_t>();
    const int32_t zero = 0;
    std::vector<double> ratios;
    // `arguments(op)` gives those of the algorithm's `compile`, as a tuple.
    const auto time = [&](const char* title, const Contenders& who, const auto& functions, std::string_view source,
                          auto arguments, bool is_repeated = false) {
        ratios.push_back(time_compiles(
            title, who, source,
            [&](const Contender& contender, const cccl_op_t& op) {
                auto build =
                    std::apply([&](auto... all) { return functions.build(contender, target, all...); }, arguments(op));
                functions.step(contender, "_cleanup", build);
            },
            is_repeated));
    };
    using std::tuple;
    using Op = const cccl_op_t&;
    const auto segmented = [&](Op op) { return tuple(ints, ints, offsets, offsets, op, value(zero)); };
    time("reduce", contenders, FUNCTIONS(reduce, reduce, reduce), add_ints,
         [&](Op op) { return tuple(ints, ints, op, value(zero), CCCL_RUN_TO_RUN); });
    time("segmented reduce", contenders, FUNCTIONS(segmented_reduce, segmented_reduce, segmented_reduce), add_ints,
         segmented);
    time("scan", contenders, FUNCTIONS(scan, scan, exclusive_scan), add_ints,
         [&](Op op) { return tuple(ints, ints, op, ints.value_type, false, CCCL_VALUE_INIT); });
    time("transform", contenders, FUNCTIONS(transform, unary_transform, unary_transform), map_int,
         [&](Op op) { return tuple(ints, ints, op); });
    // `for` as a macro's argument misleads the formatter.
    const Functions<cccl_device_for_build_result_t, decltype(cccl_device_for_compile), decltype(cccl_device_for)> each{
        "cccl_device_for_compile", "cccl_device_for", "cccl_device_for"};
    time("for", contenders, each, change_int, [&](Op op) { return tuple(ints, op); });
    time("binary search", contenders, FUNCTIONS(binary_search, binary_search, binary_search), compare_ints,
         [&](Op op) { return tuple(CCCL_BINARY_SEARCH_LOWER_BOUND, ints, ints, offsets, op); });
    time("histogram", contenders, FUNCTIONS(histogram, histogram, histogram_even), "",
         [&](Op /*op*/) { return tuple(1, 1, ints, 257, ints, ints.value_type, 1, 1 << 20, true); });
    time("unique by key", contenders, FUNCTIONS(unique_by_key, unique_by_key, unique_by_key), compare_ints,
         [&](Op op) { return tuple(ints, ints, ints, ints, ints, op); });
    time("three-way partition", contenders, FUNCTIONS(three_way_partition, three_way_partition, three_way_partition),
         test_int, [&](Op op) { return tuple(ints, ints, ints, ints, ints, op, function("is_odd", is_odd)); });
    // The peer treats any null array of a sort as absent, even the keys. So pass an address, which nothing reads.
    int32_t key = 0;
    const cccl_iterator_t keys = pointer(&key);
    time("merge sort", contenders, FUNCTIONS(merge_sort, merge_sort, merge_sort), compare_ints,
         [&](Op op) { return tuple(keys, ints, keys, ints, op); });
    time("radix sort", contenders, FUNCTIONS(radix_sort, radix_sort, radix_sort), "", [&](Op /*op*/) {
        return tuple(CCCL_ASCENDING, keys, ints, cccl_op_t{.type = CCCL_STATELESS, .name = ""}, "");
    });
    time("segmented sort", contenders, FUNCTIONS(segmented_sort, segmented_sort, segmented_sort), "",
         [&](Op /*op*/) { return tuple(CCCL_ASCENDING, keys, ints, offsets, offsets); });
    if (contenders.size() > 1) {
        double product = 1;
        for (const double ratio : ratios)
            product *= ratio;
        fmt::print("| geometric mean {}| {:.1f} |\n", std::string(contenders.size(), '|'),
                   std::pow(product, 1 / static_cast<double>(ratios.size())));
    }
    time_compiles("segmented scan", with_own_api(contenders), add_ints,
                  [&](const Contender& contender, const cccl_op_t& op) {
                      const jitprim_segmented_scan_args args{.in = ints,
                                                             .segments = {.begins = offsets},
                                                             .out = ints,
                                                             .op = op,
                                                             .exclusive = true,
                                                             .init = value(zero)};
                      const jitprim_env env{.target = target};
                      jitprim_plan* plan = nullptr;
                      check(FUNCTION_OF(contender, jitprim_segmented_scan_compile)(&plan, &args, &env));
                      FUNCTION_OF(contender, jitprim_plan_destroy)(plan);
                  });

    const PrivateCache cache;
    time("segmented reduce, from the disk cache", with_own_api(contenders),
         FUNCTIONS(segmented_reduce, segmented_reduce, segmented_reduce), add_ints, segmented, true);
}

} // namespace bench
