#include "compatible.hpp"
#include "own_api.hpp"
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
};

} // namespace

void scan(const Contenders& contenders) {
    const Items& items = Items::get();
    const DeviceArray<int64_t> results(item_count);
    Table table("exclusive scan", names_of(contenders));
    for (const Row& row :
         {Row{"int32", items.ints.begin()}, Row{"int64", items.longs.begin()}, Row{"float32", items.floats.begin()},
          Row{"int32, user operator", items.ints.begin(), function("add", add_ints)}}) {
        const cccl_iterator_t out{.value_type = row.in.value_type, .state = results.data()};
        uint64_t zero = 0;
        const cccl_value_t init{row.in.value_type, &zero};
        const auto call = [&](auto run, const auto& build, void* temp, size_t* bytes) {
            return run(build, temp, bytes, row.in, out, item_count, row.op, init, nullptr);
        };
        table.add_row(row.name, static_cast<double>(2 * item_count * row.in.value_type.size),
                      FUNCTIONS(scan, scan, exclusive_scan)
                          .measure(
                              contenders, call, [&] { verify_running_sums(uniform_shape(item_count), out); }, row.in,
                              out, row.op, init.type, false, CCCL_VALUE_INIT));
    }
}

void segmented_scan(const Contenders& contenders) {
    const Contenders own = with_own_api(contenders);
    const DeviceArray<int32_t> results(item_count);
    Table table("exclusive segmented scan", names_of(own));
    for (const Shape& shape : shapes()) {
        const jitprim_segmented_scan_args args{.in = Items::get().ints.begin(),
                                               .segments = segments_of(shape),
                                               .out = results.begin(),
                                               .op = builtin(CCCL_PLUS),
                                               .exclusive = true};
        std::vector<std::optional<Measurement>> measurements;
        for (const Contender& contender : own) {
            measurements.emplace_back(time_on_device(call_of(FUNCTION_OF(contender, jitprim_segmented_scan), args)));
            verify_running_sums(shape, args.out);
        }
        table.add_row(shape.name, static_cast<double>(8 * (item_count + shape.offsets.size())), measurements);
    }
    table.add_geometric_mean();
}

} // namespace bench
