#include "algorithms/binary_search.hpp"
#include "compat/life_cycle.hpp"

#include <cccl/c/binary_search.h>

using namespace jitprim;

namespace {

using Result = cccl_device_binary_search_build_result_t;

void show_members(Result& result, const Plan& plan) {
    const Request& request = plan.request();
    result.transform.loaded_bytes_per_iteration = static_cast<int>(request[role::values].value.size);
    result.op_state_size = request[role::op].state.size;
    result.op_state_alignment = request[role::op].state.alignment;
    show_kernel(result.transform.transform_kernel, result.transform.transform_kernel_lowered_name, plan, 0);
}

using Cycle = LifeCycle<Result, binary_search_algorithm, show_members>;

CUresult create(Result* build, Stage stage, jitprim_binary_search_args args, u32 mode, const Toolchain& toolchain) {
    return Cycle::build(build, stage, toolchain, [&] {
        if (mode > CCCL_BINARY_SEARCH_UPPER_BOUND)
            throw_invalid("mode {} is not a cccl_binary_search_mode_t", mode);
        if (lacks_code(args.op))
            throw_invalid("op has a name and no code, and a binary search cannot be linked later");
        args.upper = mode == CCCL_BINARY_SEARCH_UPPER_BOUND;
        return args;
    });
}

} // namespace

CUresult cccl_device_binary_search_compile(Result* build, cccl_binary_search_mode_t mode, cccl_iterator_t data,
                                           cccl_iterator_t values, cccl_iterator_t out, cccl_op_t op, int cc_major,
                                           int cc_minor, const char* cub_path, const char* thrust_path,
                                           const char* libcudacxx_path, const char* ctk_path,
                                           cccl_build_config* config) {
    return create(build, Stage::compiled, {.sorted = data, .values = values, .out = out, .op = given_op(op)},
                  number_in(mode), {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_binary_search_build_ex(Result* build, cccl_binary_search_mode_t mode, cccl_iterator_t data,
                                            cccl_iterator_t values, cccl_iterator_t out, cccl_op_t op, int cc_major,
                                            int cc_minor, const char* cub_path, const char* thrust_path,
                                            const char* libcudacxx_path, const char* ctk_path,
                                            cccl_build_config* config) {
    return create(build, Stage::loaded, {.sorted = data, .values = values, .out = out, .op = given_op(op)},
                  number_in(mode), {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_binary_search_build(Result* build, cccl_binary_search_mode_t mode, cccl_iterator_t data,
                                         cccl_iterator_t values, cccl_iterator_t out, cccl_op_t op, int cc_major,
                                         int cc_minor, const char* cub_path, const char* thrust_path,
                                         const char* libcudacxx_path, const char* ctk_path) {
    return cccl_device_binary_search_build_ex(build, mode, data, values, out, op, cc_major, cc_minor, cub_path,
                                              thrust_path, libcudacxx_path, ctk_path, nullptr);
}

CUresult cccl_device_binary_search(Result build, cccl_iterator_t data, uint64_t num_items, cccl_iterator_t values,
                                   uint64_t num_values, cccl_iterator_t out, cccl_op_t op, CUstream stream) {
    return Cycle::run(build, stream, [&](const Request& request) {
        return jitprim_binary_search_args{
            data, num_items, values, num_values, out, given_op(op), request.is_on(role::upper)};
    });
}

CUresult cccl_device_binary_search_load(Result* build) {
    return Cycle::load(build);
}

CUresult cccl_device_binary_search_link_ltoir(Result* build, const void** modules, const size_t* sizes, size_t count,
                                              const char* /*kernel_name*/, size_t /*values_value_size*/,
                                              size_t /*output_value_size*/, size_t /*op_state_size*/,
                                              size_t /*op_state_alignment*/, int /*cc_major*/, int /*cc_minor*/) {
    return Cycle::link(build, modules, sizes, count);
}

CUresult cccl_device_binary_search_serialize(const Result* build, void** blob, size_t* size) {
    return Cycle::serialize(build, blob, size);
}

CUresult cccl_device_binary_search_deserialize(Result* build, const void* blob, size_t size) {
    return Cycle::deserialize(build, blob, size);
}

CUresult cccl_device_binary_search_cleanup(Result* build) {
    return Cycle::cleanup(build);
}
