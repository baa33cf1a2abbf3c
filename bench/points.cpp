#include "points.hpp"

#include "compatible.hpp"
#include "helper_kernels.hpp"
#include "own_api.hpp"

#include <cccl/c/transform.h>
#include <fmt/format.h>

namespace bench {

using namespace support;

namespace {

// Field k of an item holds k + 1 times the item's number.
const HelperKernels& kernels() {
    static const HelperKernels made(std::string(running_sum_source) + R"(
__device__ unsigned char byte_of(u64 number, u64 byte, u64 field_bytes) {
    return number * (byte / field_bytes + 1) >> 8 * (byte % field_bytes);
}

KERNEL fill(u64 count, unsigned char* items, u64 size, u64 field_bytes) {
    FOR_INDEX for (u64 byte = 0; byte < size; ++byte)
        items[index * size + byte] = byte_of(running_sum(index + 1) - running_sum(index), byte, field_bytes);
}

KERNEL fill_offsets(u64 count, void* offsets, u64 size, u64 first, u64 step) {
    FOR_INDEX size == 4 ? static_cast<unsigned*>(offsets)[index] = first + index * step
                        : static_cast<u64*>(offsets)[index] = first + index * step;
}

// Result i is `factor` times the sum of the `length` items from first + i * step on. A length of 0 stands for an
// exclusive scan that starts again every `step` items, and skips those from `first` on.
KERNEL wrong_results(u64 count, const unsigned char* results, u64 size, u64 field_bytes, u64 factor, u64 length,
                     u64 first, u64 step, u64* wrong) {
    FOR_INDEX if (length != 0 || index % step < first) {
        const u64 begin = length == 0 ? index / step * step : first + index * step;
        const u64 sum = running_sum(length == 0 ? index : begin + length) - running_sum(begin);
        for (u64 byte = 0; byte < size; ++byte)
            if (results[index * size + byte] != byte_of(factor * sum, byte, field_bytes))
                atomicAdd(wrong, 1);
    }
}

// Counts the items whose first byte is odd, and adds up their last bytes above that.
KERNEL sum_odd_items(u64 count, const unsigned char* items, u64 size, u64* sum) {
    FOR_INDEX if (items[index * size] % 2 != 0)
        atomicAdd(sum, 1 + (u64(items[index * size + size - 1]) << 32));
})");
    return made;
}

cccl_iterator_t array_of(const cccl_type_info& type, void* data) {
    return {.size = type.size, .alignment = type.alignment, .value_type = type, .state = data};
}

// The data of one point, and its descriptors.
class Workload {
public:
    explicit Workload(const Point& point)
        : point_(point), stride_(point.length + uint64_t{point.order == Order::gaps}),
          segments_(point.length == 0 ? 0 : point.items / stride_),
          result_count_(point.job == Job::reduce             ? 1
                        : point.job == Job::segmented_reduce ? segments_
                                                             : point.items),
          first_begin_(point.order == Order::reversed ? (segments_ - 1) * stride_ : 0),
          begin_step_(point.order == Order::reversed ? 0 - stride_ : stride_),
          items_(point.items * point.item_bytes, point.skipped * point.item_bytes),
          results_(result_count_ * point.item_bytes, point.skipped * point.item_bytes),
          begins_((segments_ + 1) * point.offset_bytes), ends_(begins_.size()), source_(source()) {
        kernels().for_each_index("fill", point.items, items_.data(), point.item_bytes, point.field_bytes);
        kernels().for_each_index("fill_offsets", segments_ + 1, begins_.data(), point.offset_bytes, first_begin_,
                                 begin_step_);
        kernels().for_each_index("fill_offsets", segments_ + 1, ends_.data(), point.offset_bytes,
                                 first_begin_ + point.length, begin_step_);
        const bool is_struct = point.item_bytes != point.field_bytes;
        const auto integer = static_cast<cccl_type_enum>(CCCL_UINT8 + std::countr_zero(point.field_bytes));
        type_ = {point.item_bytes, point.field_bytes, is_struct ? CCCL_STORAGE : integer};
        in_ = array_of(type_, items_.data());
        out_ = array_of(type_, results_.data());
        add_ = is_struct ? function("add", source_) : builtin(CCCL_PLUS);
    }

    [[nodiscard]] double bytes() const {
        const uint64_t read = segments_ == 0 ? point_.items : segments_ * point_.length;
        const uint64_t written = point_.job == Job::select           ? read / 2
                                 : point_.job == Job::segmented_scan ? read
                                                                     : result_count_;
        const uint64_t offsets = point_.order == Order::adjacent ? segments_ : 2 * segments_;
        return static_cast<double>((read + written) * point_.item_bytes + offsets * point_.offset_bytes);
    }

    [[nodiscard]] std::optional<Measurement> measure(const Contender& contender) const {
        const bool takes_lengths = FUNCTION_OF(contender, jitprim_bounded) != nullptr;
        if (!takes_lengths && (point_.job == Job::select || point_.job == Job::segmented_scan))
            return std::nullopt;
        const Measurement measurement = takes_lengths ? time_own(contender) : time_compatible(contender);
        verify();
        return measurement;
    }

private:
    [[nodiscard]] std::string source() const {
        constexpr std::array names{"char", "short", "int", "long long"};
        return fmt::format(R"(
struct Item {{ unsigned {0} fields[{1}]; }};
extern "C" __device__ void add(const Item* left, const Item* right, Item* sum) {{
    for (int field = 0; field < {1}; ++field) sum->fields[field] = left->fields[field] + right->fields[field];
}}
extern "C" __device__ void twice(const Item* item, Item* result) {{ add(item, item, result); }}
extern "C" __device__ void is_odd(const Item* item, bool* result) {{ *result = item->fields[0] % 2; }})",
                           names[static_cast<size_t>(std::countr_zero(point_.field_bytes))],
                           point_.item_bytes / point_.field_bytes);
    }

    // Points of one job share a build if this is equal.
    [[nodiscard]] std::string request() const {
        return fmt::format("{} {} {} {} {}", static_cast<int>(point_.job), point_.item_bytes, point_.field_bytes,
                           point_.offset_bytes, point_.order == Order::adjacent);
    }

    [[nodiscard]] cccl_iterator_t offsets_in(const DeviceArray<uint8_t>& offsets, uint64_t skipped = 0) const {
        const uint64_t size = point_.offset_bytes;
        return array_of({size, size, size == 4 ? CCCL_INT32 : CCCL_INT64}, offsets.data() + skipped * size);
    }

    [[nodiscard]] cccl_value_t zero() const {
        static std::array<uint64_t, 32> zeros{};
        return {type_, zeros.data()};
    }

    [[nodiscard]] Measurement time_own(const Contender& contender) const {
        const cccl_iterator_t in = FUNCTION_OF(contender, jitprim_bounded)(&in_, point_.items);
        const jitprim_segments segments{.begins = offsets_in(begins_),
                                        .ends = point_.order == Order::adjacent ? cccl_iterator_t{} : offsets_in(ends_),
                                        .count = segments_};
        const auto time = [&](auto compile, auto run, const auto& args) {
            static std::map<std::string, jitprim_plan*> plans;
            jitprim_plan*& plan = plans[contender.name + request()];
            if (plan == nullptr)
                check(compile(&plan, &args, nullptr));
            return time_on_device(call_of(run, args, plan));
        };
#define TIME(name, ...)                                                                                                \
    time(FUNCTION_OF(contender, jitprim_##name##_compile), FUNCTION_OF(contender, jitprim_##name),                     \
         jitprim_##name##_args{__VA_ARGS__})
        switch (point_.job) {
        case Job::transform:
            return TIME(transform, in, point_.items, out_, function("twice", source_));
        case Job::reduce:
            return TIME(reduce, in, point_.items, out_, add_, zero());
        case Job::scan:
            return TIME(scan, in, point_.items, out_, add_, true, zero());
        case Job::select:
            return TIME(select, in, point_.items, out_, kept_.begin(), function("is_odd", source_));
        case Job::segmented_reduce:
            return TIME(segmented_reduce, in, segments, out_, add_, zero());
        default:
            return TIME(segmented_scan, in, segments, out_, add_, true, zero());
        }
#undef TIME
    }

    [[nodiscard]] Measurement time_compatible(const Contender& contender) const {
        const auto time = [&](auto functions, auto call, auto... arguments) {
            return functions.sharing(request())
                .measure(
                    {contender}, call, [] {}, arguments...)
                .front()
                .value();
        };
        const auto whole = [&](auto run, const auto& build, void* temp, size_t* bytes) {
            return run(build, temp, bytes, in_, out_, point_.items, add_, zero(), nullptr);
        };
        if (point_.job == Job::reduce)
            return time(FUNCTIONS(reduce, reduce, reduce), whole, in_, out_, add_, zero(), CCCL_RUN_TO_RUN);
        if (point_.job == Job::scan)
            return time(FUNCTIONS(scan, scan, exclusive_scan), whole, in_, out_, add_, type_, false, CCCL_VALUE_INIT);
        if (point_.job == Job::transform) {
            const cccl_op_t twice = function("twice", source_);
            const auto each = [&](auto run, const auto& build, void* temp, size_t* bytes) {
                *bytes = 1;
                return temp == nullptr ? CUDA_SUCCESS : run(build, in_, out_, point_.items, twice, nullptr);
            };
            return time(FUNCTIONS(transform, unary_transform, unary_transform), each, in_, out_, twice);
        }
        const cccl_iterator_t begins = offsets_in(begins_);
        const cccl_iterator_t ends = point_.order == Order::adjacent ? offsets_in(begins_, 1) : offsets_in(ends_);
        const auto segmented = [&](auto run, const auto& build, void* temp, size_t* bytes) {
            return run(build, temp, bytes, in_, out_, segments_, begins, ends, add_, zero(), 0, nullptr);
        };
        return time(FUNCTIONS(segmented_reduce, segmented_reduce, segmented_reduce), segmented, in_, out_, begins, ends,
                    add_, zero());
    }

    [[nodiscard]] bool are_results_right() const {
        const auto are_sums = [&](uint64_t count, uint64_t factor, uint64_t length, uint64_t first, uint64_t step) {
            return kernels().total("wrong_results", count, results_.data(), point_.item_bytes, point_.field_bytes,
                                   factor, length, first, step) == 0;
        };
        switch (point_.job) {
        case Job::transform:
            return are_sums(point_.items, 2, 1, 0, 1);
        case Job::reduce:
            return are_sums(1, 1, point_.items, 0, 0);
        case Job::scan:
            return are_sums(point_.items, 1, 0, point_.items, point_.items);
        case Job::segmented_reduce:
            return are_sums(segments_, 1, point_.length, first_begin_, begin_step_);
        case Job::segmented_scan:
            return are_sums(segments_ * stride_, 1, 0, point_.length, stride_);
        default:
            const uint64_t kept = kept_.read()[0];
            const uint64_t odd = kernels().total("sum_odd_items", point_.items, items_.data(), point_.item_bytes);
            return kept == static_cast<uint32_t>(odd) &&
                   kernels().total("sum_odd_items", kept, results_.data(), point_.item_bytes) == odd;
        }
    }

    void verify() const {
        if (!are_results_right())
            throw std::runtime_error(point_.name() + ": the results are wrong");
        check(cuMemsetD8(results_.address(), 0xFF, results_.size()));
    }

    const Point& point_;
    uint64_t stride_; // from one segment's begin to the next
    uint64_t segments_;
    uint64_t result_count_;
    uint64_t first_begin_;
    uint64_t begin_step_;
    DeviceArray<uint8_t> items_;
    DeviceArray<uint8_t> results_;
    DeviceArray<uint8_t> begins_;
    DeviceArray<uint8_t> ends_;
    DeviceArray<uint64_t> kept_{1};
    std::string source_;
    cccl_type_info type_{};
    cccl_iterator_t in_{};
    cccl_iterator_t out_{};
    cccl_op_t add_{};
};

// The host's speed drifts, which moves the time of a short call by a fifth or more.
constexpr double short_call_microseconds = 50;

void remeasure_in_turns(const Workload& workload, const Contenders& contenders,
                        std::vector<std::optional<Measurement>>& times) {
    constexpr int turns = 15;
    std::vector<std::vector<double>> microseconds(times.size());
    for (size_t turn = 0; turn < turns * times.size(); ++turn) {
        if (const auto time = workload.measure(contenders[turn % times.size()]))
            microseconds[turn % times.size()].push_back(time->microseconds);
    }
    for (size_t index = 0; index < times.size(); ++index) {
        if (times[index])
            times[index]->microseconds = median(microseconds[index]);
    }
}

} // namespace

std::string Point::name() const {
    constexpr std::array jobs{"transform", "reduce", "scan", "select", "segmented reduce", "segmented scan"};
    constexpr std::array orders{"", ", with gaps", ", in reverse order"};
    return fmt::format("{} of {} items of {} bytes{}{}{}{}", jobs[static_cast<size_t>(job)], items, item_bytes,
                       length == 0 ? "" : fmt::format(", length {}", length), orders[static_cast<size_t>(order)],
                       offset_bytes == 4 ? ", int32 offsets" : "", skipped == 0 ? "" : ", misaligned");
}

double measure_point(Table& table, const Contenders& contenders, const Point& point) {
    const Workload workload(point);
    std::vector<std::optional<Measurement>> times;
    for (const Contender& contender : contenders)
        times.push_back(workload.measure(contender));
    if (times.front() && times.front()->microseconds < short_call_microseconds)
        remeasure_in_turns(workload, contenders, times);
    table.add_row(point.name(), workload.bytes(), times);
    const auto &ours = times.front(), &other = times.back();
    return times.size() > 1 && ours && other ? other->microseconds / ours->microseconds : 0;
}

} // namespace bench
