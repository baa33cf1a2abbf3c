#include "algorithms/merge_passes.hpp"
#include "compat/sorting.hpp"

#include <cccl/c/merge_sort.h>

using namespace jitprim;

namespace {

using Result = cccl_device_merge_sort_build_result_t;
using Args = jitprim_merge_sort_args;

void show_members(Result& result, const Plan& plan) {
    result.key_type = type_info_of(plan.request()[role::keys].value);
    result.item_type = type_info_of(stored_value(plan.request()));
    show_kernel(result.block_sort_kernel, result.block_sort_kernel_lowered_name, plan, first_runs_kernel);
    show_kernel(result.partition_kernel, result.partition_kernel_lowered_name, plan, split_kernel);
    show_kernel(result.merge_kernel, result.merge_kernel_lowered_name, plan, merge_kernel);
}

using Cycle = LifeCycle<Result, merge_sort_algorithm, show_members>;

CUresult create(Result* build, Stage stage, Args args, const cccl_op_t& op, const Toolchain& toolchain) {
    args.op = given_op(op);
    return Cycle::build(build, stage, toolchain, [&] { return args; });
}

} // namespace

CUresult cccl_device_merge_sort_compile(Result* build, cccl_iterator_t keys_in, cccl_iterator_t items_in,
                                        cccl_iterator_t keys_out, cccl_iterator_t items_out, cccl_op_t op, int cc_major,
                                        int cc_minor, const char* cub_path, const char* thrust_path,
                                        const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::compiled, sort_to_build<Args>(keys_in, items_in, keys_out, items_out), op,
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_merge_sort_build_ex(Result* build, cccl_iterator_t keys_in, cccl_iterator_t items_in,
                                         cccl_iterator_t keys_out, cccl_iterator_t items_out, cccl_op_t op,
                                         int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
                                         const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::loaded, sort_to_build<Args>(keys_in, items_in, keys_out, items_out), op,
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_merge_sort_build(Result* build, cccl_iterator_t keys_in, cccl_iterator_t items_in,
                                      cccl_iterator_t keys_out, cccl_iterator_t items_out, cccl_op_t op, int cc_major,
                                      int cc_minor, const char* cub_path, const char* thrust_path,
                                      const char* libcudacxx_path, const char* ctk_path) {
    return cccl_device_merge_sort_build_ex(build, keys_in, items_in, keys_out, items_out, op, cc_major, cc_minor,
                                           cub_path, thrust_path, libcudacxx_path, ctk_path, nullptr);
}

CUresult cccl_device_merge_sort(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t keys_in,
                                cccl_iterator_t items_in, cccl_iterator_t keys_out, cccl_iterator_t items_out,
                                uint64_t num_items, cccl_op_t op, CUstream stream) {
    return Cycle::run(build, temp, temp_bytes, stream, [&](const Request& request) {
        auto args = sort_to_run<Args>(request, keys_in, items_in, keys_out, items_out, num_items);
        args.op = given_op(op);
        return args;
    });
}

CUresult cccl_device_merge_sort_load(Result* build) {
    return Cycle::load(build);
}

CUresult cccl_device_merge_sort_link_ltoir(Result* build, const void** modules, const size_t* sizes, size_t count) {
    return Cycle::link(build, modules, sizes, count);
}

CUresult cccl_device_merge_sort_serialize(const Result* build, void** blob, size_t* size) {
    return Cycle::serialize(build, blob, size);
}

CUresult cccl_device_merge_sort_deserialize(Result* build, const void* blob, size_t size) {
    return Cycle::deserialize(build, blob, size);
}

CUresult cccl_device_merge_sort_cleanup(Result* build) {
    return Cycle::cleanup(build);
}
