// The reductions that only jitprim's own API has.
#include "own_api.hpp"
#include "suites.hpp"
#include "verify.hpp"

#include <fmt/format.h>

namespace bench {

using namespace support;

namespace {

// Times a sum, an argmin and an argmax. `args` lacks only the operator and the outputs.
template <class Args>
void add_extremes_row(Table& table, CUresult (*run)(const jitprim_plan*, const Args*, const jitprim_env*), Args args,
                      const Shape& shape, uint64_t offset_bytes) {
    const DeviceArray<int32_t> values(shape.segments());
    const DeviceArray<int32_t> indices(shape.segments());
    const auto sum_bytes = static_cast<double>(4 * (shape.items + shape.segments()) + offset_bytes);
    const double located_bytes = sum_bytes + 4 * static_cast<double>(shape.segments());

    args.out = values.begin();
    args.op = builtin(CCCL_PLUS);
    const Measurement sum = time_on_device(call_of(run, args));
    verify_sums(shape, args.out);

    std::vector<std::optional<Measurement>> measurements;
    args.index_out = indices.begin();
    for (const cccl_op_kind_t kind : {CCCL_MINIMUM, CCCL_MAXIMUM}) {
        args.op = builtin(kind);
        measurements.emplace_back(time_on_device(call_of(run, args)));
        verify_extremes(shape, kind, values, indices);
    }
    measurements.emplace_back(sum);
    table.add_row(shape.name, {located_bytes, located_bytes, sum_bytes}, measurements);
}

} // namespace

void fixed_size(const Contenders& contenders) {
    const Contenders own = with_own_api(contenders);
    const DeviceArray<int32_t> sums(item_count);
    Table table("fixed-size segments", names_of(own));
    for (const uint64_t length : {4, 5, 8, 16, 32, 64, 100, 256, 1000, 1024, 4096, 10000, 1 << 16, 1 << 24, 1 << 28}) {
        const Shape shape = uniform_shape(length);
        const jitprim_segmented_reduce_args args{.in = Items::get().ints.begin(),
                                                 .segments = {.count = shape.segments(), .size = length},
                                                 .out = sums.begin(),
                                                 .op = builtin(CCCL_PLUS)};
        std::vector<std::optional<Measurement>> measurements;
        for (const Contender& contender : own) {
            measurements.emplace_back(time_on_device(call_of(FUNCTION_OF(contender, jitprim_segmented_reduce), args)));
            verify_sums(shape, args.out);
        }
        table.add_row(shape.name, 4 * static_cast<double>(shape.items + shape.segments()), measurements);
    }
}

void argmin(const Contenders& contenders) {
    const cccl_iterator_t in = Items::get().ints.begin();
    for (const Contender& contender : with_own_api(contenders)) {
        Table table(contender.name + ", with int32 indices", {"argmin", "argmax", "sum"});
        Shape whole = uniform_shape(item_count);
        whole.name = "not segmented";
        add_extremes_row(table, FUNCTION_OF(contender, jitprim_reduce), {.in = in, .count = item_count}, whole, 0);
        for (const Shape& shape : shapes()) {
            add_extremes_row(table, FUNCTION_OF(contender, jitprim_segmented_reduce),
                             {.in = in, .segments = segments_of(shape)}, shape, 8 * shape.offsets.size());
        }
    }
}

void transform_reduce(const Contenders& contenders) {
    const DeviceArray<int32_t> sum(1);
    jitprim_reduce_args args{
        .in = Items::get().ints.begin(), .count = item_count, .out = sum.begin(), .op = builtin(CCCL_PLUS)};
    const Measurement plain = time_on_device(call_of(FUNCTION_OF(contenders.front(), jitprim_reduce), args));
    verify_sums(uniform_shape(item_count), args.out);

    args.transform = function("square", R"(
extern "C" __device__ void square(const int* item, int* result) { *result = *item * *item; })");
    const Measurement squares =
        time_on_device(call_of(FUNCTION_OF(contenders.front(), jitprim_transform_reduce), args));
    verify_sum_of_squares(sum);
    Table("transform-reduce", {"sum of squares", "sum"}).add_row("int32", 4.0 * item_count, {squares, plain});
}

void one_call(const Contenders& contenders) {
    const Contenders own = with_own_api(contenders);
    const DeviceArray<int32_t> sum(1);
    const jitprim_reduce_args args{
        .in = Items::get().ints.begin(), .count = 1024, .out = sum.begin(), .op = builtin(CCCL_PLUS)};
    std::vector<jitprim_plan*> plans(own.size());
    std::vector<Call> calls;
    for (size_t index = 0; index < own.size(); ++index) {
        check(FUNCTION_OF(own[index], jitprim_reduce_compile)(&plans[index], &args, nullptr));
        const auto run = FUNCTION_OF(own[index], jitprim_reduce);
        calls.insert(calls.end(), {call_of(run, args), call_of(run, args, plans[index])});
    }
    // The bursts are too short to fill the driver's queue.
    const auto times = time_in_turns(calls, 100, Until::enqueued);
    verify_sums(uniform_shape(args.count, args.count), args.out);
    for (size_t index = 0; index < own.size(); ++index) {
        FUNCTION_OF(own[index], jitprim_plan_destroy)(plans[index]);
        fmt::print("\nHost time of a reduce, {}: {:.2f} µs with no plan, {:.2f} µs with one.\n", own[index].name,
                   times[2 * index].microseconds, times[2 * index + 1].microseconds);
    }
}

} // namespace bench
