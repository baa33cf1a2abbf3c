#include "compat/life_cycle.hpp"

#include <cccl/c/for.h>

using namespace jitprim;

namespace {

using Result = cccl_device_for_build_result_t;

void show_members(Result& result, const Plan& plan) {
    show_kernel(result.static_kernel, result.static_kernel_lowered_name, plan, 0);
}

using Cycle = LifeCycle<Result, for_each_algorithm, show_members>;

CUresult create(Result* build, Stage stage, const jitprim_for_each_args& args, const Toolchain& toolchain) {
    return Cycle::build(build, stage, toolchain, [&] { return args; });
}

} // namespace

CUresult cccl_device_for_compile(Result* build, cccl_iterator_t data, cccl_op_t op, int cc_major, int cc_minor,
                                 const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                 const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::compiled, {.items = data, .op = given_op(op)},
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_for_build_ex(Result* build, cccl_iterator_t data, cccl_op_t op, int cc_major, int cc_minor,
                                  const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                  const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::loaded, {.items = data, .op = given_op(op)},
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_for_build(Result* build, cccl_iterator_t data, cccl_op_t op, int cc_major, int cc_minor,
                               const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                               const char* ctk_path) {
    return cccl_device_for_build_ex(build, data, op, cc_major, cc_minor, cub_path, thrust_path, libcudacxx_path,
                                    ctk_path, nullptr);
}

CUresult cccl_device_for(Result build, cccl_iterator_t data, uint64_t num_items, cccl_op_t op, CUstream stream) {
    return Cycle::run(build, stream, [&](const Request& /*request*/) {
        return jitprim_for_each_args{data, num_items, given_op(op)};
    });
}

CUresult cccl_device_for_load(Result* build) {
    return Cycle::load(build);
}

CUresult cccl_device_for_link_ltoir(Result* build, const void** modules, const size_t* sizes, size_t count) {
    return Cycle::link(build, modules, sizes, count);
}

CUresult cccl_device_for_serialize(const Result* build, void** blob, size_t* size) {
    return Cycle::serialize(build, blob, size);
}

CUresult cccl_device_for_deserialize(Result* build, const void* blob, size_t size) {
    return Cycle::deserialize(build, blob, size);
}

CUresult cccl_device_for_cleanup(Result* build) {
    return Cycle::cleanup(build);
}
