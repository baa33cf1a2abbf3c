/* Stable radix sort of arrays with primitive keys. Keys sort by value, and -0 ties with +0. A negative NaN is the
 * lowest key, and a positive NaN the highest. A run whose `values_in` is a null pointer sorts the keys alone.
 * `decomposer` must have no name: structs go to merge sort.
 *
 * The life cycle is the one that <cccl/c/reduce.h> describes. */
#ifndef CCCL_C_RADIX_SORT_H
#define CCCL_C_RADIX_SORT_H

#include <cuda.h>
#include <stdbool.h>

#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct cccl_device_radix_sort_build_result_t {
    int cc;
    void* payload;
    size_t payload_size;
    cccl_payload_kind_t payload_kind;
    CUlibrary library;
    cccl_type_info key_type;
    cccl_type_info value_type;
    CUkernel single_tile_kernel;
    CUkernel upsweep_kernel;
    CUkernel alt_upsweep_kernel;
    CUkernel scan_bins_kernel;
    CUkernel downsweep_kernel;
    CUkernel alt_downsweep_kernel;
    CUkernel histogram_kernel;
    CUkernel exclusive_sum_kernel;
    CUkernel init_bins_and_counters_kernel;
    CUkernel init_lookback_kernel;
    CUkernel onesweep_kernel;
    cccl_sort_order_t order;
    void* runtime_policy;
    size_t runtime_policy_size;
    char* single_tile_kernel_lowered_name;
    char* upsweep_kernel_lowered_name;
    char* alt_upsweep_kernel_lowered_name;
    char* scan_bins_kernel_lowered_name;
    char* downsweep_kernel_lowered_name;
    char* alt_downsweep_kernel_lowered_name;
    char* histogram_kernel_lowered_name;
    char* exclusive_sum_kernel_lowered_name;
    char* init_bins_and_counters_kernel_lowered_name;
    char* init_lookback_kernel_lowered_name;
    char* onesweep_kernel_lowered_name;
} cccl_device_radix_sort_build_result_t;

CCCL_C_API CUresult cccl_device_radix_sort_compile(cccl_device_radix_sort_build_result_t* build,
                                                   cccl_sort_order_t order, cccl_iterator_t keys_in,
                                                   cccl_iterator_t values_in, cccl_op_t decomposer,
                                                   const char* decomposer_return_type, int cc_major, int cc_minor,
                                                   const char* cub_path, const char* thrust_path,
                                                   const char* libcudacxx_path, const char* ctk_path,
                                                   cccl_build_config* config);

CCCL_C_API CUresult cccl_device_radix_sort_build_ex(cccl_device_radix_sort_build_result_t* build,
                                                    cccl_sort_order_t order, cccl_iterator_t keys_in,
                                                    cccl_iterator_t values_in, cccl_op_t decomposer,
                                                    const char* decomposer_return_type, int cc_major, int cc_minor,
                                                    const char* cub_path, const char* thrust_path,
                                                    const char* libcudacxx_path, const char* ctk_path,
                                                    cccl_build_config* config);

CCCL_C_API CUresult cccl_device_radix_sort_build(cccl_device_radix_sort_build_result_t* build, cccl_sort_order_t order,
                                                 cccl_iterator_t keys_in, cccl_iterator_t values_in,
                                                 cccl_op_t decomposer, const char* decomposer_return_type, int cc_major,
                                                 int cc_minor, const char* cub_path, const char* thrust_path,
                                                 const char* libcudacxx_path, const char* ctk_path);

/* With `overwrite_ok`, the inputs may be overwritten. `selector` gets the place of the result before the call returns:
 * 0 for the inputs, which needs `overwrite_ok`, and 1 for the outputs. `temp` is as in cccl_device_reduce(). */
CCCL_C_API CUresult cccl_device_radix_sort(cccl_device_radix_sort_build_result_t build, void* temp, size_t* temp_bytes,
                                           cccl_iterator_t keys_in, cccl_iterator_t keys_out, cccl_iterator_t values_in,
                                           cccl_iterator_t values_out, cccl_op_t decomposer, uint64_t num_items,
                                           int begin_bit, int end_bit, bool overwrite_ok, int* selector,
                                           CUstream stream);

CCCL_C_API CUresult cccl_device_radix_sort_load(cccl_device_radix_sort_build_result_t* build);

CCCL_C_API CUresult cccl_device_radix_sort_link_ltoir(cccl_device_radix_sort_build_result_t* build,
                                                      const void** modules, const size_t* sizes, size_t count);

CCCL_C_API CUresult cccl_device_radix_sort_serialize(const cccl_device_radix_sort_build_result_t* build, void** blob,
                                                     size_t* size);

CCCL_C_API CUresult cccl_device_radix_sort_deserialize(cccl_device_radix_sort_build_result_t* build, const void* blob,
                                                       size_t size);

CCCL_C_API CUresult cccl_device_radix_sort_cleanup(cccl_device_radix_sort_build_result_t* build);

CCCL_C_EXTERN_C_END

#endif
