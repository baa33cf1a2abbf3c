#include "compat/life_cycle.hpp"

#include <cccl/c/three_way_partition.h>

using namespace jitprim;

namespace {

using Result = cccl_device_three_way_partition_build_result_t;

void show_members(Result& result, const Plan& plan) {
    show_kernel(result.three_way_partition_init_kernel, result.three_way_partition_init_kernel_lowered_name, plan, 0);
    show_kernel(result.three_way_partition_kernel, result.three_way_partition_kernel_lowered_name, plan, 0);
}

using Cycle = LifeCycle<Result, three_way_partition_algorithm, show_members>;

CUresult create(Result* build, Stage stage, const jitprim_three_way_partition_args& args, const Toolchain& toolchain) {
    return Cycle::build(build, stage, toolchain, [&] {
        if (lacks_code(args.first_op) != lacks_code(args.second_op))
            throw_invalid("one of first_op and second_op has a name and no code: give code for both, or for neither");
        return args;
    });
}

} // namespace

CUresult cccl_device_three_way_partition_compile(Result* build, cccl_iterator_t in, cccl_iterator_t first_out,
                                                 cccl_iterator_t second_out, cccl_iterator_t rest_out,
                                                 cccl_iterator_t counts_out, cccl_op_t first_op, cccl_op_t second_op,
                                                 int cc_major, int cc_minor, const char* cub_path,
                                                 const char* thrust_path, const char* libcudacxx_path,
                                                 const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::compiled,
                  {in, 0, first_out, second_out, rest_out, counts_out, given_op(first_op), given_op(second_op)},
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_three_way_partition_build_ex(Result* build, cccl_iterator_t in, cccl_iterator_t first_out,
                                                  cccl_iterator_t second_out, cccl_iterator_t rest_out,
                                                  cccl_iterator_t counts_out, cccl_op_t first_op, cccl_op_t second_op,
                                                  int cc_major, int cc_minor, const char* cub_path,
                                                  const char* thrust_path, const char* libcudacxx_path,
                                                  const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::loaded,
                  {in, 0, first_out, second_out, rest_out, counts_out, given_op(first_op), given_op(second_op)},
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_three_way_partition_build(Result* build, cccl_iterator_t in, cccl_iterator_t first_out,
                                               cccl_iterator_t second_out, cccl_iterator_t rest_out,
                                               cccl_iterator_t counts_out, cccl_op_t first_op, cccl_op_t second_op,
                                               int cc_major, int cc_minor, const char* cub_path,
                                               const char* thrust_path, const char* libcudacxx_path,
                                               const char* ctk_path) {
    return cccl_device_three_way_partition_build_ex(build, in, first_out, second_out, rest_out, counts_out, first_op,
                                                    second_op, cc_major, cc_minor, cub_path, thrust_path,
                                                    libcudacxx_path, ctk_path, nullptr);
}

CUresult cccl_device_three_way_partition(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                         cccl_iterator_t first_out, cccl_iterator_t second_out,
                                         cccl_iterator_t rest_out, cccl_iterator_t counts_out, cccl_op_t first_op,
                                         cccl_op_t second_op, uint64_t num_items, CUstream stream) {
    return Cycle::run(build, temp, temp_bytes, stream, [&](const Request& /*request*/) {
        return jitprim_three_way_partition_args{in,       num_items,  first_out,          second_out,
                                                rest_out, counts_out, given_op(first_op), given_op(second_op)};
    });
}

CUresult cccl_device_three_way_partition_load(Result* build) {
    return Cycle::load(build);
}

CUresult cccl_device_three_way_partition_link_ltoir(Result* build, const void** modules, const size_t* sizes,
                                                    size_t count) {
    return Cycle::link(build, modules, sizes, count);
}

CUresult cccl_device_three_way_partition_serialize(const Result* build, void** blob, size_t* size) {
    return Cycle::serialize(build, blob, size);
}

CUresult cccl_device_three_way_partition_deserialize(Result* build, const void* blob, size_t size) {
    return Cycle::deserialize(build, blob, size);
}

CUresult cccl_device_three_way_partition_cleanup(Result* build) {
    return Cycle::cleanup(build);
}
