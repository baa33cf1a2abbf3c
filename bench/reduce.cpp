#include "measure.hpp"
#include "suites.hpp"
#include "verify.hpp"

#include "support/operators.hpp"

#include <algorithm>
#include <list>

namespace bench {

using namespace support;

namespace {

struct Row {
    const char* name;
    cccl_iterator_t in;
    cccl_op_t op = builtin(CCCL_PLUS);
    uint64_t count = item_count;
    cccl_determinism_t determinism = CCCL_RUN_TO_RUN;
};

// One contender's build of a row.
class Reduction {
public:
    Reduction(const Contender& contender, const Row& row) : contender_(contender), row_(row), out_(row.in) {
        out_.state = result_.data();
        if (contender.compile(FUNCTION_OF(contender, cccl_device_reduce_compile), device_target(), &build_, row.in,
                              out_, row.op, init_, row.determinism) == CUDA_SUCCESS)
            check(FUNCTION_OF(contender, cccl_device_reduce_load)(&build_));
    }

    [[nodiscard]] bool was_refused() const { return build_.library == nullptr; }

    [[nodiscard]] Call call() const {
        return [this, run = FUNCTION_OF(contender_, cccl_device_reduce)](void* temp, size_t* bytes) {
            return run(build_, temp, bytes, row_.in, out_, row_.count, row_.op, init_, nullptr);
        };
    }

    void verify_and_free() {
        verify_sums(uniform_shape(row_.count, row_.count), out_);
        check(FUNCTION_OF(contender_, cccl_device_reduce_cleanup)(&build_));
    }

private:
    const Contender& contender_;
    const Row& row_;
    DeviceArray<uint64_t> result_{1};
    cccl_iterator_t out_;
    uint64_t zero_ = 0;
    cccl_value_t init_{row_.in.value_type, &zero_};
    cccl_device_reduce_build_result_t build_{};
};

std::vector<std::optional<Measurement>> measure(const Contenders& contenders, const Row& row) {
    std::list<Reduction> reductions;
    std::vector<Call> calls;
    std::vector<std::optional<Measurement>> measurements;
    for (const Contender& contender : contenders) {
        const Reduction& reduction = reductions.emplace_back(contender, row);
        calls.push_back(reduction.call());
        if (row.count == item_count)
            measurements.push_back(reduction.was_refused() ? std::nullopt
                                                           : std::optional(time_on_device(calls.back())));
    }
    if (row.count != item_count)
        std::ranges::copy(time_in_turns(calls, 500, Until::finished), std::back_inserter(measurements));
    for (Reduction& reduction : reductions) {
        if (!reduction.was_refused())
            reduction.verify_and_free();
    }
    return measurements;
}

} // namespace

void reduce(const Contenders& contenders) {
    const Items& items = Items::get();
    Table table("reduce", names_of(contenders));
    for (const Row& row : {
             Row{.name = "int32", .in = items.ints.begin()},
             Row{.name = "float32", .in = items.floats.begin()},
             Row{.name = "int32, user operator", .in = items.ints.begin(), .op = function("add", add_ints)},
             Row{.name = "uint8", .in = items.bytes.begin()},
             Row{.name = "float32, GPU_TO_GPU", .in = items.floats.begin(), .determinism = CCCL_GPU_TO_GPU},
             Row{.name = "2^10 floats, back to back", .in = items.floats.begin(), .count = 1 << 10},
             Row{.name = "2^20 floats, back to back", .in = items.floats.begin(), .count = 1 << 20},
         }) {
        table.add_row(row.name, row.count == item_count ? static_cast<double>(item_count * row.in.value_type.size) : 0,
                      measure(contenders, row));
    }
}

} // namespace bench
