#include "algorithms/roles.hpp"
#include "compat/life_cycle.hpp"

#include <cccl/c/transform.h>

using namespace jitprim;

namespace {

using Result = cccl_device_transform_build_result_t;

void show_members(Result& result, const Plan& plan) {
    for (const auto& [label, iterator] : plan.request().iterators.entries)
        result.loaded_bytes_per_iteration += label == role::out.name ? 0 : static_cast<int>(iterator.value.size);
    show_kernel(result.transform_kernel, result.transform_kernel_lowered_name, plan, 0);
}

using Cycle = LifeCycle<Result, transform_algorithm, show_members>;

CUresult create(Result* build, Stage stage, const jitprim_transform_args& args, const Toolchain& toolchain) {
    return Cycle::build(build, stage, toolchain, [&] { return args; });
}

CUresult transform(const Result& build, const jitprim_transform_args& args, CUstream stream) {
    return Cycle::run(
        build, stream, [&](const Request& /*request*/) -> const auto& { return args; });
}

} // namespace

CUresult cccl_device_unary_transform_compile(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                             int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
                                             const char* libcudacxx_path, const char* ctk_path,
                                             cccl_build_config* config) {
    return create(build, Stage::compiled, {.in = in, .out = out, .op = given_op(op)},
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_unary_transform_build_ex(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                              int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
                                              const char* libcudacxx_path, const char* ctk_path,
                                              cccl_build_config* config) {
    return create(build, Stage::loaded, {.in = in, .out = out, .op = given_op(op)},
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_unary_transform_build(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                           int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
                                           const char* libcudacxx_path, const char* ctk_path) {
    return cccl_device_unary_transform_build_ex(build, in, out, op, cc_major, cc_minor, cub_path, thrust_path,
                                                libcudacxx_path, ctk_path, nullptr);
}

CUresult cccl_device_binary_transform_compile(Result* build, cccl_iterator_t in1, cccl_iterator_t in2,
                                              cccl_iterator_t out, cccl_op_t op, int cc_major, int cc_minor,
                                              const char* cub_path, const char* thrust_path,
                                              const char* libcudacxx_path, const char* ctk_path,
                                              cccl_build_config* config) {
    return create(build, Stage::compiled, {.in = in1, .out = out, .op = given_op(op), .in2 = in2},
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_binary_transform_build_ex(Result* build, cccl_iterator_t in1, cccl_iterator_t in2,
                                               cccl_iterator_t out, cccl_op_t op, int cc_major, int cc_minor,
                                               const char* cub_path, const char* thrust_path,
                                               const char* libcudacxx_path, const char* ctk_path,
                                               cccl_build_config* config) {
    return create(build, Stage::loaded, {.in = in1, .out = out, .op = given_op(op), .in2 = in2},
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_binary_transform_build(Result* build, cccl_iterator_t in1, cccl_iterator_t in2,
                                            cccl_iterator_t out, cccl_op_t op, int cc_major, int cc_minor,
                                            const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                            const char* ctk_path) {
    return cccl_device_binary_transform_build_ex(build, in1, in2, out, op, cc_major, cc_minor, cub_path, thrust_path,
                                                 libcudacxx_path, ctk_path, nullptr);
}

CUresult cccl_device_unary_transform(Result build, cccl_iterator_t in, cccl_iterator_t out, uint64_t num_items,
                                     cccl_op_t op, CUstream stream) {
    return transform(build, {in, num_items, out, given_op(op)}, stream);
}

CUresult cccl_device_binary_transform(Result build, cccl_iterator_t in1, cccl_iterator_t in2, cccl_iterator_t out,
                                      uint64_t num_items, cccl_op_t op, CUstream stream) {
    return transform(build, {in1, num_items, out, given_op(op), in2}, stream);
}

CUresult cccl_device_transform_load(Result* build) {
    return Cycle::load(build);
}

CUresult cccl_device_transform_link_ltoir(Result* build, const void** modules, const size_t* sizes, size_t count) {
    return Cycle::link(build, modules, sizes, count);
}

CUresult cccl_device_transform_serialize(const Result* build, void** blob, size_t* size) {
    return Cycle::serialize(build, blob, size);
}

CUresult cccl_device_transform_deserialize(Result* build, const void* blob, size_t size) {
    return Cycle::deserialize(build, blob, size);
}

CUresult cccl_device_transform_cleanup(Result* build) {
    return Cycle::cleanup(build);
}
