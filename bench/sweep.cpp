// Looks for cliffs between the points of the other suites: in sizes, types, lengths, offsets and alignments.
#include "compatible.hpp"
#include "helper_kernels.hpp"
#include "suites.hpp"
#include "workload.hpp"

#include <fmt/format.h>

#include <bit>

namespace bench {

using namespace support;

namespace {

// An item is one unsigned integer, or a struct of several. Lane k holds k + 1 times the item's number.
const HelperKernels& kernels() {
    static const HelperKernels made(std::string(running_sum_source) + R"(
__device__ unsigned char byte_of(u64 number, u64 byte, u64 lane_bytes) {
    return number * (byte / lane_bytes + 1) >> 8 * (byte % lane_bytes);
}

KERNEL fill(u64 count, unsigned char* items, u64 size, u64 lane_bytes) {
    FOR_INDEX for (u64 byte = 0; byte < size; ++byte)
        items[index * size + byte] = byte_of(running_sum(index + 1) - running_sum(index), byte, lane_bytes);
}

KERNEL fill_offsets(u64 count, void* offsets, u64 size, u64 length) {
    FOR_INDEX size == 4 ? static_cast<unsigned*>(offsets)[index] = index * length
                        : static_cast<u64*>(offsets)[index] = index * length;
}

// A length of 0 stands for an exclusive scan.
KERNEL wrong_results(u64 count, const unsigned char* results, u64 size, u64 lane_bytes, u64 length, u64* wrong) {
    FOR_INDEX {
        const u64 sum = running_sum(length == 0 ? index : (index + 1) * length) - running_sum(index * length);
        for (u64 byte = 0; byte < size; ++byte)
            if (results[index * size + byte] != byte_of(sum, byte, lane_bytes))
                atomicAdd(wrong, 1);
    }
})");
    return made;
}

enum class Job { reduce, scan, segmented_reduce };

struct Point {
    Job job;
    uint64_t item_bytes = 4;
    uint64_t items = std::bit_floor((uint64_t{1} << 30) / item_bytes);
    uint64_t length = 0; // of each segment
    uint64_t offset_bytes = 8;
    uint64_t skipped = 0; // items between the allocations and the arrays

    [[nodiscard]] uint64_t results() const {
        return job == Job::reduce ? 1 : job == Job::scan ? items : items / length;
    }

    [[nodiscard]] std::string name() const {
        return fmt::format("{} of {} items of {} bytes{}{}{}",
                           job == Job::reduce ? "reduce"
                           : job == Job::scan ? "scan"
                                              : "segmented reduce",
                           items, item_bytes, length == 0 ? "" : fmt::format(", length {}", length),
                           offset_bytes == 4 ? ", int32 offsets" : "", skipped == 0 ? "" : ", misaligned");
    }
};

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
    return all;
}

// The data of one point, and its descriptors.
class Workload {
public:
    explicit Workload(const Point& point)
        : point_(point), lane_bytes_(std::min<uint64_t>(point.item_bytes, 8)),
          items_(point.items * point.item_bytes, point.skipped * point.item_bytes),
          results_(point.results() * point.item_bytes, point.skipped * point.item_bytes),
          offsets_(point.length == 0 ? 0 : (point.results() + 1) * point.offset_bytes),
          source_(fmt::format("extern \"C\" __device__ void add(const size_t* a, const size_t* b, size_t* sum) {{\n"
                              "    for (int lane = 0; lane < {}; ++lane) sum[lane] = a[lane] + b[lane];\n}}",
                              point.item_bytes / 8)) {
        kernels().for_each_index("fill", point.items, items_.data(), point.item_bytes, lane_bytes_);
        kernels().for_each_index("fill_offsets", offsets_.size() / point.offset_bytes, offsets_.data(),
                                 point.offset_bytes, point.length);
    }

    [[nodiscard]] double bytes() const {
        return static_cast<double>(items_.size() + results_.size() + offsets_.size());
    }

    [[nodiscard]] std::vector<std::optional<Measurement>> measure(const Contenders& contenders) const {
        const bool is_struct = point_.item_bytes > 8;
        const auto integer = static_cast<cccl_type_enum>(CCCL_UINT8 + std::countr_zero(lane_bytes_));
        const cccl_type_info type{point_.item_bytes, lane_bytes_, is_struct ? CCCL_STORAGE : integer};
        const cccl_type_info offset{point_.offset_bytes, point_.offset_bytes,
                                    point_.offset_bytes == 4 ? CCCL_INT32 : CCCL_INT64};
        const cccl_iterator_t in = array(type, items_.data()), out = array(type, results_.data());
        const cccl_op_t op = is_struct ? function("add", source_) : builtin(CCCL_PLUS);
        std::array<uint64_t, 3> zeros{};
        const cccl_value_t init{type, zeros.data()};
        const std::string request = fmt::format("{} {}", point_.item_bytes, point_.offset_bytes);
        const auto check_results = [&] { verify(); };
        const auto whole = [&](auto run, const auto& build, void* temp, size_t* bytes) {
            return run(build, temp, bytes, in, out, point_.items, op, init, nullptr);
        };
        if (point_.job == Job::reduce)
            return FUNCTIONS(reduce, reduce, reduce)
                .sharing(request)
                .measure(contenders, whole, check_results, in, out, op, init, CCCL_RUN_TO_RUN);
        if (point_.job == Job::scan)
            return FUNCTIONS(scan, scan, exclusive_scan)
                .sharing(request)
                .measure(contenders, whole, check_results, in, out, op, type, false, CCCL_VALUE_INIT);

        const cccl_iterator_t begins = array(offset, offsets_.data()),
                              ends = array(offset, offsets_.data() + offset.size);
        const auto segmented = [&](auto run, const auto& build, void* temp, size_t* bytes) {
            return run(build, temp, bytes, in, out, point_.results(), begins, ends, op, init, 0, nullptr);
        };
        return FUNCTIONS(segmented_reduce, segmented_reduce, segmented_reduce)
            .sharing(request)
            .measure(contenders, segmented, check_results, in, out, begins, ends, op, init);
    }

private:
    static cccl_iterator_t array(const cccl_type_info& type, void* data) {
        return {.size = type.size, .alignment = type.alignment, .value_type = type, .state = data};
    }

    void verify() const {
        const uint64_t length = point_.job == Job::reduce ? point_.items : point_.length;
        if (kernels().total("wrong_results", point_.results(), results_.data(), point_.item_bytes, lane_bytes_,
                            length) != 0)
            throw std::runtime_error(point_.name() + ": the results are wrong");
        check(cuMemsetD8(results_.address(), 0xFF, results_.size()));
    }

    const Point& point_;
    uint64_t lane_bytes_;
    DeviceArray<uint8_t> items_;
    DeviceArray<uint8_t> results_;
    DeviceArray<uint8_t> offsets_;
    std::string source_;
};

} // namespace

void sweep(const Contenders& contenders) {
    constexpr double cliff = 0.8;
    std::string cliffs;
    Table table("sweep", names_of(contenders));
    for (const Point& point : points()) {
        const Workload workload(point);
        const auto times = workload.measure(contenders);
        table.add_row(point.name(), workload.bytes(), times);
        const auto &ours = times.front(), &other = times.back();
        if (ours && other && other->microseconds < cliff * ours->microseconds)
            cliffs += fmt::format("\n- {}", point.name());
    }
    if (contenders.size() > 1)
        fmt::print("\nUnder {}× {}:{}\n", cliff, contenders.back().name, cliffs.empty() ? " none" : cliffs);
}

} // namespace bench
