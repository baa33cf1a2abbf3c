#include "own_api.hpp"
#include "suites.hpp"

#include "support/device.hpp"
#include "support/operators.hpp"
#include "support/process.hpp"

#include <fmt/core.h>

#include <chrono>

namespace bench {

using namespace support;

namespace {

constexpr int target = 90;
constexpr int rounds = 7;

// `compile(contender, op)` gets an operator that no cache has seen. Contenders take turns, so that all meet the same
// noise from the rest of the machine.
// With `is_repeated`, each compile but the first gets the same one.
template <class Compile>
void time_compiles(const char* algorithm, const Contenders& contenders, Compile compile, bool is_repeated = false) {
    using Clock = std::chrono::steady_clock;
    std::vector<std::vector<double>> milliseconds(contenders.size());
    for (int round = 0; round < rounds; ++round) {
        for (size_t column = 0; column < contenders.size(); ++column) {
            const auto start = Clock::now();
            const std::string name = fmt::format("add_{}", is_repeated ? 0 : start.time_since_epoch().count());
            const std::string source = fmt::format("#define add {}{}", name, add_ints);
            compile(contenders[column], function(name.c_str(), source));
            milliseconds[column].push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
        }
    }
    fmt::print("| {}", algorithm);
    for (const auto& times : milliseconds)
        fmt::print(" | {:.{}f}", median(times), is_repeated ? 2 : 0);
    if (contenders.size() > 1)
        fmt::print(" | {:.1f}", median(milliseconds.back()) / median(milliseconds.front()));
    fmt::print(" |\n");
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
    time_compiles("reduce", contenders, [&](const Contender& contender, const cccl_op_t& op) {
        cccl_device_reduce_build_result_t build{};
        check(contender.compile(FUNCTION_OF(contender, cccl_device_reduce_compile), target, &build, ints, ints, op,
                                value(zero), CCCL_RUN_TO_RUN));
        check(FUNCTION_OF(contender, cccl_device_reduce_cleanup)(&build));
    });
    const auto segmented_reduce = [&](const Contender& contender, const cccl_op_t& op) {
        cccl_device_segmented_reduce_build_result_t build{};
        check(contender.compile(FUNCTION_OF(contender, cccl_device_segmented_reduce_compile), target, &build, ints,
                                ints, offsets, offsets, op, value(zero)));
        check(FUNCTION_OF(contender, cccl_device_segmented_reduce_cleanup)(&build));
    };
    time_compiles("segmented reduce", contenders, segmented_reduce);
    time_compiles("scan", contenders, [&](const Contender& contender, const cccl_op_t& op) {
        cccl_device_scan_build_result_t build{};
        check(contender.compile(FUNCTION_OF(contender, cccl_device_scan_compile), target, &build, ints, ints, op,
                                ints.value_type, false, CCCL_VALUE_INIT));
        check(FUNCTION_OF(contender, cccl_device_scan_cleanup)(&build));
    });
    time_compiles("segmented scan", with_own_api(contenders), [&](const Contender& contender, const cccl_op_t& op) {
        const jitprim_segmented_scan_args args{
            .in = ints, .segments = {.begins = offsets}, .out = ints, .op = op, .exclusive = true, .init = value(zero)};
        const jitprim_env env{.target = target};
        jitprim_plan* plan = nullptr;
        check(FUNCTION_OF(contender, jitprim_segmented_scan_compile)(&plan, &args, &env));
        FUNCTION_OF(contender, jitprim_plan_destroy)(plan);
    });

    const PrivateCache cache;
    time_compiles("segmented reduce, from the disk cache", with_own_api(contenders), segmented_reduce, true);
}

} // namespace bench
