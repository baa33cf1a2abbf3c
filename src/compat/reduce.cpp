#include "algorithms/folding.hpp"
#include "compat/life_cycle.hpp"

#include <cccl/c/reduce.h>

using namespace jitprim;

namespace {

using Result = cccl_device_reduce_build_result_t;

void show_members(Result& result, const Plan& plan) {
    result.accumulator_size = declared_accumulator(plan.request()).size;
    result.determinism = static_cast<cccl_determinism_t>(plan.request().determinism());
    show_kernel(result.single_tile_kernel, result.single_tile_kernel_lowered_name, plan, 0);
    show_kernel(result.reduction_kernel, result.reduction_kernel_lowered_name, plan, 0);
    show_kernel(result.single_tile_second_kernel, result.single_tile_second_kernel_lowered_name, plan, 1);
}

using Cycle = LifeCycle<Result, reduce_algorithm, show_members>;

CUresult create(Result* build, Stage stage, const cccl_iterator_t& in, const cccl_iterator_t& out, const cccl_op_t& op,
                const cccl_value_t& init, u32 determinism, const Toolchain& toolchain) {
    const auto make_args = [&] {
        return jitprim_reduce_args{.in = in, .out = out, .op = given_op(op), .init = required(init, "init")};
    };
    return Cycle::build(build, stage, toolchain, make_args, determinism);
}

CUresult reduce(const Result& build, void* temp, size_t* temp_bytes, const jitprim_reduce_args& args, CUstream stream,
                bool waives_determinism) {
    return Cycle::run(build, temp, temp_bytes, stream, [&](const Request& request) {
        if (waives_determinism != (request.determinism() == CCCL_NOT_GUARANTEED))
            throw_invalid("this build's determinism needs cccl_device_reduce{}",
                          waives_determinism ? "" : "_nondeterministic");
        return args;
    });
}

} // namespace

CUresult cccl_device_reduce(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in, cccl_iterator_t out,
                            uint64_t num_items, cccl_op_t op, cccl_value_t init, CUstream stream) {
    return reduce(build, temp, temp_bytes, {in, num_items, out, given_op(op), init}, stream, false);
}

CUresult cccl_device_reduce_nondeterministic(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                             cccl_iterator_t out, uint64_t num_items, cccl_op_t op, cccl_value_t init,
                                             CUstream stream) {
    return reduce(build, temp, temp_bytes, {in, num_items, out, given_op(op), init}, stream, true);
}

CUresult cccl_device_reduce_compile(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                    cccl_value_t init, cccl_determinism_t determinism, int cc_major, int cc_minor,
                                    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                    const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::compiled, in, out, op, init, number_in(determinism),
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_reduce_build_ex(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                     cccl_value_t init, cccl_determinism_t determinism, int cc_major, int cc_minor,
                                     const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                     const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::loaded, in, out, op, init, number_in(determinism),
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_reduce_build(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                  cccl_value_t init, cccl_determinism_t determinism, int cc_major, int cc_minor,
                                  const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                  const char* ctk_path) {
    return create(build, Stage::loaded, in, out, op, init, number_in(determinism),
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, nullptr});
}

CUresult cccl_device_reduce_load(Result* build) {
    return Cycle::load(build);
}

CUresult cccl_device_reduce_link_ltoir(Result* build, const void** modules, const size_t* sizes, size_t count) {
    return Cycle::link(build, modules, sizes, count);
}

CUresult cccl_device_reduce_serialize(const Result* build, void** blob, size_t* size) {
    return Cycle::serialize(build, blob, size);
}

CUresult cccl_device_reduce_deserialize(Result* build, const void* blob, size_t size) {
    return Cycle::deserialize(build, blob, size);
}

CUresult cccl_device_reduce_cleanup(Result* build) {
    return Cycle::cleanup(build);
}
