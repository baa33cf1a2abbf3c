#include "compat/life_cycle.hpp"

#include <cccl/c/unique_by_key.h>

using namespace jitprim;

namespace {

using Result = cccl_device_unique_by_key_build_result_t;

void show_members(Result& result, const Plan& plan) {
    show_kernel(result.compact_init_kernel, result.compact_init_kernel_lowered_name, plan, 0);
    show_kernel(result.sweep_kernel, result.sweep_kernel_lowered_name, plan, 0);
}

using Cycle = LifeCycle<Result, unique_by_key_algorithm, show_members>;

CUresult create(Result* build, Stage stage, const jitprim_unique_by_key_args& args, const Toolchain& toolchain) {
    return Cycle::build(build, stage, toolchain, [&] { return args; });
}

} // namespace

CUresult cccl_device_unique_by_key_compile(Result* build, cccl_iterator_t keys_in, cccl_iterator_t values_in,
                                           cccl_iterator_t keys_out, cccl_iterator_t values_out,
                                           cccl_iterator_t count_out, cccl_op_t op, int cc_major, int cc_minor,
                                           const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                           const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::compiled, {keys_in, 0, keys_out, count_out, values_in, values_out, given_op(op)},
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_unique_by_key_build_ex(Result* build, cccl_iterator_t keys_in, cccl_iterator_t values_in,
                                            cccl_iterator_t keys_out, cccl_iterator_t values_out,
                                            cccl_iterator_t count_out, cccl_op_t op, int cc_major, int cc_minor,
                                            const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                            const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::loaded, {keys_in, 0, keys_out, count_out, values_in, values_out, given_op(op)},
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_unique_by_key_build(Result* build, cccl_iterator_t keys_in, cccl_iterator_t values_in,
                                         cccl_iterator_t keys_out, cccl_iterator_t values_out,
                                         cccl_iterator_t count_out, cccl_op_t op, int cc_major, int cc_minor,
                                         const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                         const char* ctk_path) {
    return cccl_device_unique_by_key_build_ex(build, keys_in, values_in, keys_out, values_out, count_out, op, cc_major,
                                              cc_minor, cub_path, thrust_path, libcudacxx_path, ctk_path, nullptr);
}

CUresult cccl_device_unique_by_key(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t keys_in,
                                   cccl_iterator_t values_in, cccl_iterator_t keys_out, cccl_iterator_t values_out,
                                   cccl_iterator_t count_out, cccl_op_t op, uint64_t num_items, CUstream stream) {
    return Cycle::run(build, temp, temp_bytes, stream, [&](const Request& /*request*/) {
        return jitprim_unique_by_key_args{keys_in, num_items, keys_out, count_out, values_in, values_out, given_op(op)};
    });
}

CUresult cccl_device_unique_by_key_load(Result* build) {
    return Cycle::load(build);
}

CUresult cccl_device_unique_by_key_link_ltoir(Result* build, const void** modules, const size_t* sizes, size_t count) {
    return Cycle::link(build, modules, sizes, count);
}

CUresult cccl_device_unique_by_key_serialize(const Result* build, void** blob, size_t* size) {
    return Cycle::serialize(build, blob, size);
}

CUresult cccl_device_unique_by_key_deserialize(Result* build, const void* blob, size_t size) {
    return Cycle::deserialize(build, blob, size);
}

CUresult cccl_device_unique_by_key_cleanup(Result* build) {
    return Cycle::cleanup(build);
}
