#include "measure.hpp"

#include "support/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace bench {

using support::check;
using support::DeviceArray;

namespace {

DeviceArray<uint8_t> scratch_for(const Call& call) {
    size_t bytes = 0;
    check(call(nullptr, &bytes));
    return DeviceArray<uint8_t>(bytes);
}

std::vector<double> event_times(const Call& call, const DeviceArray<uint8_t>& scratch, size_t runs) {
    std::vector<CUevent> events(runs + 1);
    for (CUevent& event : events)
        check(cuEventCreate(&event, CU_EVENT_DEFAULT));
    size_t bytes = scratch.size();
    for (CUevent event : events) {
        check(call(scratch.data(), &bytes));
        check(cuEventRecord(event, nullptr));
    }
    check(cuStreamSynchronize(nullptr));
    std::vector<double> microseconds;
    for (size_t run = 0; run < runs; ++run) {
        float milliseconds = 0;
        check(cuEventElapsedTime(&milliseconds, events[run], events[run + 1]));
        microseconds.push_back(1e3 * milliseconds);
    }
    for (CUevent event : events)
        check(cuEventDestroy(event));
    return microseconds;
}

} // namespace

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

Measurement time_on_device(const Call& call) {
    const auto scratch = scratch_for(call);
    const std::vector<double> first = event_times(call, scratch, 3);
    return {median(median(first) > 5000 ? first : event_times(call, scratch, 21)), scratch.size()};
}

std::vector<Measurement> time_in_turns(const std::vector<Call>& calls, int burst, Until until) {
    using Clock = std::chrono::steady_clock;
    std::vector<DeviceArray<uint8_t>> scratch;
    std::ranges::transform(calls, std::back_inserter(scratch), scratch_for);
    std::vector<std::vector<double>> microseconds(calls.size());
    for (size_t round = 0; round < 101 * calls.size(); ++round) {
        const size_t turn = round % calls.size();
        size_t bytes = scratch[turn].size();
        check(cuStreamSynchronize(nullptr));
        const auto start = Clock::now();
        for (int index = 0; index < burst; ++index)
            check(calls[turn](scratch[turn].data(), &bytes));
        if (until == Until::finished)
            check(cuStreamSynchronize(nullptr));
        microseconds[turn].push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count() / burst);
    }
    std::vector<Measurement> measurements(calls.size());
    for (size_t turn = 0; turn < calls.size(); ++turn)
        measurements[turn] = {median(microseconds[turn]), scratch[turn].size()};
    return measurements;
}

double copy_bandwidth() {
    static const double bandwidth = [] {
        const DeviceArray<uint8_t> from(size_t{1} << 30);
        const DeviceArray<uint8_t> to(from.size());
        const Call copy = [&](void* /*temp*/, size_t* /*bytes*/) {
            return cuMemcpyDtoDAsync(to.address(), from.address(), from.size(), nullptr);
        };
        return 2.0 * static_cast<double>(from.size()) / time_on_device(copy).microseconds;
    }();
    return bandwidth;
}

std::vector<std::string> names_of(const Contenders& contenders) {
    std::vector<std::string> names(contenders.size());
    std::ranges::transform(contenders, names.begin(), &Contender::name);
    return names;
}

Table::Table(const std::string& title, const std::vector<std::string>& columns) : log_percent_sums_(columns.size()) {
    std::string header = "| " + title;
    std::string rule = "|---";
    for (const std::string& column : columns) {
        header += fmt::format(" | {} µs | %", column);
        rule += "|--:|--:";
    }
    fmt::print("\n{} | × | scratch KiB |\n{}|--:|--:|\n", header, rule);
}

void Table::add_row(const std::string& workload, double bytes,
                    const std::vector<std::optional<Measurement>>& measurements) {
    add_row(workload, std::vector(measurements.size(), bytes), measurements);
}

void Table::add_row(const std::string& workload, const std::vector<double>& bytes,
                    const std::vector<std::optional<Measurement>>& measurements) {
    std::string row = "| " + workload;
    for (size_t column = 0; column < measurements.size(); ++column) {
        const auto& measurement = measurements[column];
        if (!measurement) {
            row += " | refused |";
            continue;
        }
        const double percent = 100 * bytes[column] / copy_bandwidth() / measurement->microseconds;
        log_percent_sums_[column] += std::log(percent);
        row += fmt::format(" | {:.{}f} | {}", measurement->microseconds, measurement->microseconds < 100 ? 1 : 0,
                           bytes[column] == 0 ? "" : fmt::format("{:.{}f}", percent, percent < 10 ? 1 : 0));
    }
    const auto& ours = measurements.front();
    const auto& other = measurements.back();
    const bool compares = measurements.size() > 1 && ours && other;
    const double work_ratio = bytes.back() == 0 ? 1 : bytes.front() / bytes.back();
    const auto kib = [](const Measurement& measurement) { return (measurement.scratch_bytes + 512) / 1024; };
    fmt::print("{} | {} | {}{} |\n", row,
               compares ? fmt::format("{:.2f}", work_ratio * other->microseconds / ours->microseconds) : "",
               ours ? kib(*ours) : 0, compares ? fmt::format(" against {}", kib(*other)) : "");
    std::fflush(stdout);
    ++rows_;
}

void Table::add_geometric_mean() const {
    fmt::print("| geometric mean");
    for (const double sum : log_percent_sums_)
        fmt::print(" | | {:.1f}", std::exp(sum / rows_));
    fmt::print(" | | |\n");
}

} // namespace bench
