// Suites that are lists of points.
#include "points.hpp"
#include "suites.hpp"

#include <fmt/format.h>

namespace bench {
namespace {

std::vector<Point> points() {
    std::vector<Point> all;
    for (const Job job : {Job::reduce, Job::scan, Job::segmented_reduce}) {
        const uint64_t length = job == Job::segmented_reduce ? 100 : 0;
        for (int power = 10; power <= 30; power += 2)
            all.push_back({.job = job, .items = uint64_t{1} << power, .length = length});
        for (const uint64_t bytes : {1, 2, 8, 16, 24})
            all.push_back({.job = job, .item_bytes = bytes, .length = length});
        all.push_back({.job = job, .length = length, .skipped = 1});
    }
    const Job job = Job::segmented_reduce;
    for (const uint64_t length : {3, 5, 9, 13, 17, 33, 65, 129, 257, 513, 1025, 4097, 16385, 65537})
        all.push_back({.job = job, .length = length});
    for (const uint64_t segments : {2, 16, 128, 1024}) {
        for (const uint64_t length : {1 << 12, 1 << 16})
            all.push_back({.job = job, .items = segments * length, .length = length});
    }
    for (const uint64_t length : {13, 1 << 16}) {
        all.push_back({.job = job, .length = length, .offset_bytes = 4});
        for (const uint64_t bytes : {1, 24})
            all.push_back({.job = job, .item_bytes = bytes, .length = length});
    }
    for (const Job other : {Job::transform, Job::select, Job::segmented_scan}) {
        const uint64_t length = other == Job::segmented_scan ? 100 : 0;
        for (const uint64_t bytes : {1, 2, 4, 8, 24})
            all.push_back({.job = other, .item_bytes = bytes, .length = length});
        all.push_back({.job = other, .length = length, .skipped = 1});
    }
    return all;
}

} // namespace

// Looks for cliffs between the points of the other suites: in sizes, types, lengths, offsets and alignments.
void sweep(const Contenders& contenders) {
    constexpr double cliff = 0.95;
    std::string cliffs;
    Table table("sweep", names_of(contenders));
    for (const Point& point : points()) {
        if (const double ratio = measure_point(table, contenders, point); ratio != 0 && ratio < cliff)
            cliffs += fmt::format("\n- {}: {:.2f}", point.name(), ratio);
    }
    if (contenders.size() > 1)
        fmt::print("\nUnder {}× {}:{}\n", cliff, contenders.back().name, cliffs.empty() ? " none" : cliffs);
}

void structs(const Contenders& contenders) {
    Table table("structs", names_of(contenders));
    for (const uint64_t bytes : {3, 16, 64, 256}) {
        for (const Job job :
             {Job::transform, Job::reduce, Job::scan, Job::select, Job::segmented_reduce, Job::segmented_scan}) {
            measure_point(table, contenders,
                          {.job = job,
                           .item_bytes = bytes,
                           .items = (uint64_t{512} << 20) / bytes,
                           .length = job < Job::segmented_reduce ? 0U : 100U,
                           .field_bytes = bytes % 4 == 0 ? 4U : 1U});
        }
    }
}

void gaps(const Contenders& contenders) {
    Table table("segments that do not adjoin", names_of(contenders));
    for (const Job job : {Job::segmented_reduce, Job::segmented_scan}) {
        for (const Order order : {Order::gaps, Order::reversed})
            measure_point(table, contenders, {.job = job, .length = 100, .order = order});
    }
}

} // namespace bench
