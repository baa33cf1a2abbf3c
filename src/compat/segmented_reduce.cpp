#include "algorithms/folding.hpp"
#include "compat/life_cycle.hpp"

#include <cccl/c/segmented_reduce.h>

using namespace jitprim;

namespace {

using Result = cccl_device_segmented_reduce_build_result_t;

void show_members(Result& result, const Plan& plan) {
    result.accumulator_size = declared_accumulator(plan.request()).size;
    show_kernel(result.segmented_reduce_kernel, result.segmented_reduce_kernel_lowered_name, plan, 0);
}

using Cycle = LifeCycle<Result, segmented_reduce_algorithm, show_members>;

jitprim_segmented_reduce_args args_of(const cccl_iterator_t& in, const cccl_iterator_t& out,
                                      const jitprim_segments& segments, const cccl_op_t& op, const cccl_value_t& init) {
    return {.in = in, .segments = required(segments), .out = out, .op = given_op(op), .init = required(init, "init")};
}

CUresult create(Result* build, Stage stage, const cccl_iterator_t& in, const cccl_iterator_t& out,
                const jitprim_segments& segments, const cccl_op_t& op, const cccl_value_t& init,
                const Toolchain& toolchain) {
    return Cycle::build(build, stage, toolchain, [&] { return args_of(in, out, segments, op, init); });
}

} // namespace

CUresult cccl_device_segmented_reduce(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                      cccl_iterator_t out, uint64_t num_segments, cccl_iterator_t begins,
                                      cccl_iterator_t ends, cccl_op_t op, cccl_value_t init, size_t max_segment_size,
                                      CUstream stream) {
    return Cycle::run(build, temp, temp_bytes, stream, [&](const Request& /*request*/) {
        return args_of(in, out, {.begins = begins, .ends = ends, .count = num_segments, .max_size = max_segment_size},
                       op, init);
    });
}

CUresult cccl_device_segmented_reduce_compile(Result* build, cccl_iterator_t in, cccl_iterator_t out,
                                              cccl_iterator_t begins, cccl_iterator_t ends, cccl_op_t op,
                                              cccl_value_t init, int cc_major, int cc_minor, const char* cub_path,
                                              const char* thrust_path, const char* libcudacxx_path,
                                              const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::compiled, in, out, {begins, ends}, op, init,
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_segmented_reduce_build_ex(Result* build, cccl_iterator_t in, cccl_iterator_t out,
                                               cccl_iterator_t begins, cccl_iterator_t ends, cccl_op_t op,
                                               cccl_value_t init, int cc_major, int cc_minor, const char* cub_path,
                                               const char* thrust_path, const char* libcudacxx_path,
                                               const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::loaded, in, out, {begins, ends}, op, init,
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_segmented_reduce_build(Result* build, cccl_iterator_t in, cccl_iterator_t out,
                                            cccl_iterator_t begins, cccl_iterator_t ends, cccl_op_t op,
                                            cccl_value_t init, int cc_major, int cc_minor, const char* cub_path,
                                            const char* thrust_path, const char* libcudacxx_path,
                                            const char* ctk_path) {
    return create(build, Stage::loaded, in, out, {begins, ends}, op, init,
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, nullptr});
}

CUresult cccl_device_segmented_reduce_load(Result* build) {
    return Cycle::load(build);
}

CUresult cccl_device_segmented_reduce_link_ltoir(Result* build, const void** modules, const size_t* sizes,
                                                 size_t count) {
    return Cycle::link(build, modules, sizes, count);
}

CUresult cccl_device_segmented_reduce_serialize(const Result* build, void** blob, size_t* size) {
    return Cycle::serialize(build, blob, size);
}

CUresult cccl_device_segmented_reduce_deserialize(Result* build, const void* blob, size_t size) {
    return Cycle::deserialize(build, blob, size);
}

CUresult cccl_device_segmented_reduce_cleanup(Result* build) {
    return Cycle::cleanup(build);
}
