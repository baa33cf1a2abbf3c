// Timing work on the device, and printing it beside the limit.
#pragma once

#include "contender.hpp"

#include <functional>
#include <optional>

namespace bench {

// Enqueues work on the null stream, or answers a scratch query.
using Call = std::function<CUresult(void* temp, size_t* temp_bytes)>;

struct Measurement {
    double microseconds;
    size_t scratch_bytes;
};

double median(std::vector<double> values);

// The median time between device events, after a warm-up.
Measurement time_on_device(const Call& call);

enum class Until { enqueued, finished };

// The host's median time per call, over bursts of calls in a row. The calls take turns, since a host's speed drifts.
std::vector<Measurement> time_in_turns(const std::vector<Call>& calls, int burst, Until until);

// Bytes read plus bytes written per microsecond, by a device-to-device copy of 1 GiB.
double copy_bandwidth();

std::vector<std::string> names_of(const Contenders& contenders);

// A Markdown table, which compares its first column with its last.
class Table {
public:
    Table(const std::string& title, const std::vector<std::string>& columns);

    // `bytes` is what the job must move, or 0 if it is too small to be bound by memory. An empty optional means that
    // the contender refused.
    void add_row(const std::string& workload, double bytes,
                 const std::vector<std::optional<Measurement>>& measurements);
    // For columns that do different jobs.
    void add_row(const std::string& workload, const std::vector<double>& bytes,
                 const std::vector<std::optional<Measurement>>& measurements);
    void add_geometric_mean() const;

private:
    std::vector<double> log_percent_sums_;
    int rows_ = 0;
};

} // namespace bench
