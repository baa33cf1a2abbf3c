#include "algorithms/merge_passes.hpp"
#include "compat/sorting.hpp"

#include <cccl/c/segmented_sort.h>

using namespace jitprim;

namespace {

using Result = cccl_device_segmented_sort_build_result_t;
using Args = jitprim_segmented_sort_args;

void show_members(Result& result, const Plan& plan) {
    result.key_type = type_info_of(plan.request()[role::keys].value);
    result.offset_type = type_info_of(int64_type);
    result.partition_runtime_policy = result.runtime_policy;
    result.partition_runtime_policy_size = result.runtime_policy_size;
    result.order = plan.request().is_on(role::descending) ? CCCL_DESCENDING : CCCL_ASCENDING;
    show_kernel(result.segmented_sort_fallback_kernel, result.segmented_sort_fallback_kernel_lowered_name, plan,
                first_runs_kernel);
    show_kernel(result.segmented_sort_kernel_small, result.segmented_sort_kernel_small_lowered_name, plan,
                short_segments_kernel);
    show_kernel(result.segmented_sort_kernel_large, result.segmented_sort_kernel_large_lowered_name, plan,
                merge_kernel);
    show_kernel(result.three_way_partition_init_kernel, result.three_way_partition_init_kernel_lowered_name, plan,
                short_segments_kernel);
    show_kernel(result.three_way_partition_kernel, result.three_way_partition_kernel_lowered_name, plan,
                short_segments_kernel);
}

using Cycle = LifeCycle<Result, segmented_sort_algorithm, show_members>;

CUresult create(Result* build, Stage stage, const cccl_sort_order_t& order, const cccl_iterator_t& keys,
                const cccl_iterator_t& values, const jitprim_segments& segments, const Toolchain& toolchain) {
    return Cycle::build(build, stage, toolchain, [&] {
        auto args = sort_to_build<Args>(keys, values, keys, values);
        args.segments = required(segments);
        args.descending = read_is_descending(order);
        return args;
    });
}

// cccl.c.parallel leaves keys of these sizes in the inputs, and cuda.compute depends on that. It reads the selector as
// the number of a buffer, not as "inputs" or "outputs". So a second sort of the same DoubleBuffer works only if the
// selector is 0.
bool peer_ends_in_input(const cccl_iterator_t& keys) {
    return keys.value_type.size == sizeof(u8) || keys.value_type.size == sizeof(u32);
}

} // namespace

CUresult cccl_device_segmented_sort_compile(Result* build, cccl_sort_order_t order, cccl_iterator_t keys_in,
                                            cccl_iterator_t values_in, cccl_iterator_t begins, cccl_iterator_t ends,
                                            int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
                                            const char* libcudacxx_path, const char* ctk_path,
                                            cccl_build_config* config) {
    return create(build, Stage::compiled, order, keys_in, values_in, {begins, ends},
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_segmented_sort_build_ex(Result* build, cccl_sort_order_t order, cccl_iterator_t keys_in,
                                             cccl_iterator_t values_in, cccl_iterator_t begins, cccl_iterator_t ends,
                                             int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
                                             const char* libcudacxx_path, const char* ctk_path,
                                             cccl_build_config* config) {
    return create(build, Stage::loaded, order, keys_in, values_in, {begins, ends},
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_segmented_sort_build(Result* build, cccl_sort_order_t order, cccl_iterator_t keys_in,
                                          cccl_iterator_t values_in, cccl_iterator_t begins, cccl_iterator_t ends,
                                          int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
                                          const char* libcudacxx_path, const char* ctk_path) {
    return cccl_device_segmented_sort_build_ex(build, order, keys_in, values_in, begins, ends, cc_major, cc_minor,
                                               cub_path, thrust_path, libcudacxx_path, ctk_path, nullptr);
}

CUresult cccl_device_segmented_sort(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t keys_in,
                                    cccl_iterator_t keys_out, cccl_iterator_t values_in, cccl_iterator_t values_out,
                                    uint64_t num_items, uint64_t num_segments, cccl_iterator_t begins,
                                    cccl_iterator_t ends, bool overwrite_ok, int* selector, CUstream stream) {
    const bool ends_in_input = overwrite_ok && (num_items == 0 || num_segments == 0 || peer_ends_in_input(keys_in));
    const CUresult result = Cycle::run(build, temp, temp_bytes, stream, [&](const Request& request) {
        if (selector == nullptr)
            throw_unbuildable("selector is null");
        auto args = sort_to_run<Args>(request, keys_in, values_in, keys_out, values_out, num_items);
        args.segments = {begins, ends, num_segments};
        args.may_overwrite_input = overwrite_ok;
        args.ends_in_input = ends_in_input;
        return args;
    });
    if (result == CUDA_SUCCESS)
        *selector = ends_in_input ? 0 : 1;
    return result;
}

CUresult cccl_device_segmented_sort_load(Result* build) {
    return Cycle::load(build);
}

CUresult cccl_device_segmented_sort_link_ltoir(Result* build, const void** modules, const size_t* sizes, size_t count) {
    return Cycle::link(build, modules, sizes, count);
}

CUresult cccl_device_segmented_sort_serialize(const Result* build, void** blob, size_t* size) {
    return Cycle::serialize(build, blob, size);
}

CUresult cccl_device_segmented_sort_deserialize(Result* build, const void* blob, size_t size) {
    return Cycle::deserialize(build, blob, size);
}

CUresult cccl_device_segmented_sort_cleanup(Result* build) {
    return Cycle::cleanup(build);
}
