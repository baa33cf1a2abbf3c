#include "compat/sorting.hpp"

#include <cccl/c/radix_sort.h>

using namespace jitprim;

namespace {

using Result = cccl_device_radix_sort_build_result_t;
using Args = jitprim_radix_sort_args;

void show_members(Result& result, const Plan& plan) {
    result.key_type = type_info_of(plan.request()[role::keys].value);
    result.value_type = type_info_of(stored_value(plan.request()));
    result.order = plan.request().is_on(role::descending) ? CCCL_DESCENDING : CCCL_ASCENDING;
    show_kernel(result.single_tile_kernel, result.single_tile_kernel_lowered_name, plan, 1);
    show_kernel(result.upsweep_kernel, result.upsweep_kernel_lowered_name, plan, 0);
    show_kernel(result.alt_upsweep_kernel, result.alt_upsweep_kernel_lowered_name, plan, 0);
    show_kernel(result.scan_bins_kernel, result.scan_bins_kernel_lowered_name, plan, 0);
    show_kernel(result.downsweep_kernel, result.downsweep_kernel_lowered_name, plan, 1);
    show_kernel(result.alt_downsweep_kernel, result.alt_downsweep_kernel_lowered_name, plan, 1);
    show_kernel(result.histogram_kernel, result.histogram_kernel_lowered_name, plan, 0);
    show_kernel(result.exclusive_sum_kernel, result.exclusive_sum_kernel_lowered_name, plan, 0);
    show_kernel(result.init_bins_and_counters_kernel, result.init_bins_and_counters_kernel_lowered_name, plan, 0);
    show_kernel(result.init_lookback_kernel, result.init_lookback_kernel_lowered_name, plan, 0);
    show_kernel(result.onesweep_kernel, result.onesweep_kernel_lowered_name, plan, 1);
}

using Cycle = LifeCycle<Result, radix_sort_algorithm, show_members>;

void refuse(const cccl_op_t& decomposer) {
    if (decomposer.name != nullptr && decomposer.name[0] != '\0')
        throw_unbuildable("a decomposer is not supported: use merge sort, with a comparison");
}

CUresult create(Result* build, Stage stage, const cccl_sort_order_t& order, Args args, const cccl_op_t& decomposer,
                const Toolchain& toolchain) {
    return Cycle::build(build, stage, toolchain, [&] {
        refuse(decomposer);
        args.descending = read_is_descending(order);
        return args;
    });
}

} // namespace

CUresult cccl_device_radix_sort_compile(Result* build, cccl_sort_order_t order, cccl_iterator_t keys_in,
                                        cccl_iterator_t values_in, cccl_op_t decomposer,
                                        const char* /*decomposer_return_type*/, int cc_major, int cc_minor,
                                        const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                        const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::compiled, order, sort_to_build<Args>(keys_in, values_in, keys_in, values_in),
                  decomposer, {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_radix_sort_build_ex(Result* build, cccl_sort_order_t order, cccl_iterator_t keys_in,
                                         cccl_iterator_t values_in, cccl_op_t decomposer,
                                         const char* /*decomposer_return_type*/, int cc_major, int cc_minor,
                                         const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                         const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::loaded, order, sort_to_build<Args>(keys_in, values_in, keys_in, values_in), decomposer,
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_radix_sort_build(Result* build, cccl_sort_order_t order, cccl_iterator_t keys_in,
                                      cccl_iterator_t values_in, cccl_op_t decomposer,
                                      const char* decomposer_return_type, int cc_major, int cc_minor,
                                      const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                      const char* ctk_path) {
    return cccl_device_radix_sort_build_ex(build, order, keys_in, values_in, decomposer, decomposer_return_type,
                                           cc_major, cc_minor, cub_path, thrust_path, libcudacxx_path, ctk_path,
                                           nullptr);
}

CUresult cccl_device_radix_sort(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t keys_in,
                                cccl_iterator_t keys_out, cccl_iterator_t values_in, cccl_iterator_t values_out,
                                cccl_op_t decomposer, uint64_t num_items, int begin_bit, int end_bit, bool overwrite_ok,
                                int* selector, CUstream stream) {
    int side = 1;
    const CUresult result = Cycle::run(build, temp, temp_bytes, stream, [&](const Request& request) {
        refuse(decomposer);
        if (overwrite_ok && temp != nullptr)
            require(selector, "selector");
        if (end_bit == 0 && begin_bit != 0)
            throw_invalid("begin_bit {} and end_bit 0 are no range of bits", begin_bit);
        auto args = sort_to_run<Args>(request, keys_in, values_in, keys_out, values_out, num_items);
        // In our own struct, an end_bit of 0 means the whole key. Here it means an empty range, which keeps the keys'
        // order. So pass another empty range.
        args.begin_bit = end_bit == 0 ? 1 : begin_bit;
        args.end_bit = end_bit == 0 ? 1 : end_bit;
        args.selector = overwrite_ok ? &side : nullptr;
        return args;
    });
    if (result == CUDA_SUCCESS && temp != nullptr && selector != nullptr)
        *selector = side;
    return result;
}

CUresult cccl_device_radix_sort_load(Result* build) {
    return Cycle::load(build);
}

CUresult cccl_device_radix_sort_link_ltoir(Result* build, const void** modules, const size_t* sizes, size_t count) {
    return Cycle::link(build, modules, sizes, count);
}

CUresult cccl_device_radix_sort_serialize(const Result* build, void** blob, size_t* size) {
    return Cycle::serialize(build, blob, size);
}

CUresult cccl_device_radix_sort_deserialize(Result* build, const void* blob, size_t size) {
    return Cycle::deserialize(build, blob, size);
}

CUresult cccl_device_radix_sort_cleanup(Result* build) {
    return Cycle::cleanup(build);
}
