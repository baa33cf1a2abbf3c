#include "measure.hpp"
#include "suites.hpp"
#include "verify.hpp"

#include "support/ltoir.hpp"
#include "support/operators.hpp"

#include <map>

namespace bench {

using namespace support;

namespace {

struct Variant {
    const char* title;
    cccl_iterator_t in = Items::get().ints.begin();
    cccl_op_t op = builtin(CCCL_PLUS);
    bool computes_uniform_offsets = false;
    bool gives_hint = false;
};

bool takes_hint(const Shape& shape) {
    return shape.longest == 15 || (shape.uniform_length >= 4 && shape.uniform_length <= 256);
}

void run_shapes(const Contenders& contenders, const Variant& variant) {
    const DeviceArray<int32_t> results(item_count);
    const cccl_iterator_t out{.value_type = variant.in.value_type, .state = results.data()};
    uint64_t zero = 0;
    const cccl_value_t init{variant.in.value_type, &zero};
    const std::string steps = make_ltoir(std::string(StepIterator::source));
    std::map<std::pair<const Contender*, bool>, cccl_device_segmented_reduce_build_result_t> builds;

    Table table(variant.title, names_of(contenders));
    for (const Shape& shape : shapes()) {
        if (variant.gives_hint && !takes_hint(shape))
            continue;
        const bool computes_offsets = variant.computes_uniform_offsets && shape.uniform_length != 0;
        StepIterator first{0, shape.uniform_length};
        StepIterator second{shape.uniform_length, shape.uniform_length};
        const auto offsets = [&](StepIterator& state, size_t skipped) {
            return computes_offsets ? iterator<uint64_t>(state, "advance", "dereference", steps, CCCL_OP_LTOIR)
                                    : shape.offsets.begin(skipped);
        };
        const cccl_iterator_t begins = offsets(first, 0);
        const cccl_iterator_t ends = offsets(second, 1);

        std::vector<std::optional<Measurement>> measurements;
        for (const Contender& contender : contenders) {
            auto& build = builds[{&contender, computes_offsets}];
            if (build.payload == nullptr) {
                check(contender.compile(FUNCTION_OF(contender, cccl_device_segmented_reduce_compile), device_target(),
                                        &build, variant.in, out, begins, ends, variant.op, init));
                check(FUNCTION_OF(contender, cccl_device_segmented_reduce_load)(&build));
            }
            const auto run = FUNCTION_OF(contender, cccl_device_segmented_reduce);
            measurements.emplace_back(time_on_device([&](void* temp, size_t* bytes) {
                return run(build, temp, bytes, variant.in, out, shape.segments(), begins, ends, variant.op, init,
                           variant.gives_hint ? shape.longest : 0, nullptr);
            }));
            verify_sums(shape, out);
        }
        const uint64_t bytes = 4 * (item_count + shape.segments()) + (computes_offsets ? 0 : 8 * shape.offsets.size());
        table.add_row(shape.name, static_cast<double>(bytes), measurements);
    }
    table.add_geometric_mean();
    for (auto& [key, build] : builds)
        check(FUNCTION_OF(*key.first, cccl_device_segmented_reduce_cleanup)(&build));
}

} // namespace

void segmented_reduce(const Contenders& contenders) {
    run_shapes(contenders, {.title = "segmented reduce, int32"});
}

void segmented_reduce_user(const Contenders& contenders) {
    run_shapes(contenders, {.title = "segmented reduce, user operator", .op = function("add", add_ints)});
}

void segmented_reduce_float(const Contenders& contenders) {
    run_shapes(contenders, {.title = "segmented reduce, float32", .in = Items::get().floats.begin()});
}

void segmented_reduce_iterator(const Contenders& contenders) {
    const std::string add = make_ltoir(std::string(add_ints));
    const std::string reader = make_ltoir(R"(
extern "C" __device__ void skip(const int** cursor, const unsigned long long* count) { *cursor += *count; }
extern "C" __device__ void read(const int** cursor, int* item) { *item = **cursor; })");
    const int32_t* cursor = Items::get().ints.data();
    run_shapes(contenders, {.title = "segmented reduce, iterators",
                            .in = iterator<int32_t>(cursor, "skip", "read", reader, CCCL_OP_LTOIR),
                            .op = function("add", add, CCCL_OP_LTOIR),
                            .computes_uniform_offsets = true});
}

void segmented_reduce_hint(const Contenders& contenders) {
    run_shapes(contenders, {.title = "segmented reduce, true hint", .gives_hint = true});
}

} // namespace bench
