#include "measure.hpp"
#include "suites.hpp"
#include "verify.hpp"

#include "support/operators.hpp"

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

std::optional<Measurement> measure(const Contender& contender, const Row& row) {
    const DeviceArray<uint64_t> result(1);
    cccl_iterator_t out = row.in;
    out.state = result.data();
    uint64_t zero = 0;
    const cccl_value_t init{row.in.value_type, &zero};

    cccl_device_reduce_build_result_t build{};
    if (contender.compile(FUNCTION_OF(contender, cccl_device_reduce_compile), device_target(), &build, row.in, out,
                          row.op, init, row.determinism) != CUDA_SUCCESS)
        return std::nullopt;
    check(FUNCTION_OF(contender, cccl_device_reduce_load)(&build));
    const auto run = FUNCTION_OF(contender, cccl_device_reduce);
    const Call call = [&](void* temp, size_t* bytes) {
        return run(build, temp, bytes, row.in, out, row.count, row.op, init, nullptr);
    };
    const Measurement measurement = row.count == item_count ? time_on_device(call) : time_back_to_back(call);
    verify_sums(uniform_shape(row.count, row.count), out);
    check(FUNCTION_OF(contender, cccl_device_reduce_cleanup)(&build));
    return measurement;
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
        std::vector<std::optional<Measurement>> measurements;
        for (const Contender& contender : contenders)
            measurements.push_back(measure(contender, row));
        table.add_row(row.name, row.count == item_count ? static_cast<double>(item_count * row.in.value_type.size) : 0,
                      measurements);
    }
}

} // namespace bench
