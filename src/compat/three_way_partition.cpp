#include "algorithms/partition.hpp"
#include "compat/life_cycle.hpp"

#include <cccl/c/three_way_partition.h>

using namespace jitprim;

namespace {

using Result = cccl_device_three_way_partition_build_result_t;

void show_members(Result& result, const Plan& plan) {
    show_kernel(result.three_way_partition_init_kernel, result.three_way_partition_init_kernel_lowered_name, plan, 0);
    show_kernel(result.three_way_partition_kernel, result.three_way_partition_kernel_lowered_name, plan, 0);
}

using Cycle = LifeCycle<Result, partition_algorithm, show_members>;

bool lacks_code(const cccl_op_t& op) {
    return op.name != nullptr && *op.name != '\0' && op.code_size == 0;
}

CUresult create(Result* build, Stage stage, const PartitionCall& call, const Toolchain& toolchain) {
    return Cycle::build(build, stage, toolchain, [&](RequestBuilder& builder) {
        if (lacks_code(*call.first_op) != lacks_code(*call.second_op))
            throw_invalid("one of first_op and second_op has a name and no code: give code for both, or for neither");
        describe(builder, call);
    });
}

} // namespace

CUresult cccl_device_three_way_partition_compile(Result* build, cccl_iterator_t in, cccl_iterator_t first_out,
                                                 cccl_iterator_t second_out, cccl_iterator_t rest_out,
                                                 cccl_iterator_t counts_out, cccl_op_t first_op, cccl_op_t second_op,
                                                 int cc_major, int cc_minor, const char* cub_path,
                                                 const char* thrust_path, const char* libcudacxx_path,
                                                 const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::compiled, {&in, &first_out, &second_out, &rest_out, &counts_out, &first_op, &second_op},
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_three_way_partition_build_ex(Result* build, cccl_iterator_t in, cccl_iterator_t first_out,
                                                  cccl_iterator_t second_out, cccl_iterator_t rest_out,
                                                  cccl_iterator_t counts_out, cccl_op_t first_op, cccl_op_t second_op,
                                                  int cc_major, int cc_minor, const char* cub_path,
                                                  const char* thrust_path, const char* libcudacxx_path,
                                                  const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::loaded, {&in, &first_out, &second_out, &rest_out, &counts_out, &first_op, &second_op},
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
    return Cycle::run_call(
        build, temp, temp_bytes,
        PartitionCall{&in, &first_out, &second_out, &rest_out, &counts_out, &first_op, &second_op, num_items}, stream);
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
