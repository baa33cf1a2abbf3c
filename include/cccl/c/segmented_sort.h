/* Stable sort of each segment of arrays with primitive keys, in the order of a radix sort. Segments must not overlap,
 * and items outside all segments are not written. A run whose `values_in` is a null pointer sorts the keys alone.
 *
 * The life cycle is the one that <cccl/c/reduce.h> describes. */
#ifndef CCCL_C_SEGMENTED_SORT_H
#define CCCL_C_SEGMENTED_SORT_H

#include <cuda.h>
#include <stdbool.h>

#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct cccl_device_segmented_sort_build_result_t {
    int cc;
    void* payload;
    size_t payload_size;
    cccl_payload_kind_t payload_kind;
    CUlibrary library;
    cccl_type_info key_type;
    cccl_type_info offset_type;
    cccl_op_t large_segments_selector_op;
    cccl_op_t small_segments_selector_op;
    CUkernel segmented_sort_fallback_kernel;
    CUkernel segmented_sort_kernel_small;
    CUkernel segmented_sort_kernel_large;
    CUkernel three_way_partition_init_kernel;
    CUkernel three_way_partition_kernel;
    void* runtime_policy;
    size_t runtime_policy_size;
    void* partition_runtime_policy;
    size_t partition_runtime_policy_size;
    cccl_sort_order_t order;
    char* segmented_sort_fallback_kernel_lowered_name;
    char* segmented_sort_kernel_small_lowered_name;
    char* segmented_sort_kernel_large_lowered_name;
    char* three_way_partition_init_kernel_lowered_name;
    char* three_way_partition_kernel_lowered_name;
} cccl_device_segmented_sort_build_result_t;

CCCL_C_API CUresult cccl_device_segmented_sort_compile(cccl_device_segmented_sort_build_result_t* build,
                                                       cccl_sort_order_t order, cccl_iterator_t keys_in,
                                                       cccl_iterator_t values_in, cccl_iterator_t begins,
                                                       cccl_iterator_t ends, int cc_major, int cc_minor,
                                                       const char* cub_path, const char* thrust_path,
                                                       const char* libcudacxx_path, const char* ctk_path,
                                                       cccl_build_config* config);

CCCL_C_API CUresult cccl_device_segmented_sort_build_ex(cccl_device_segmented_sort_build_result_t* build,
                                                        cccl_sort_order_t order, cccl_iterator_t keys_in,
                                                        cccl_iterator_t values_in, cccl_iterator_t begins,
                                                        cccl_iterator_t ends, int cc_major, int cc_minor,
                                                        const char* cub_path, const char* thrust_path,
                                                        const char* libcudacxx_path, const char* ctk_path,
                                                        cccl_build_config* config);

CCCL_C_API CUresult cccl_device_segmented_sort_build(cccl_device_segmented_sort_build_result_t* build,
                                                     cccl_sort_order_t order, cccl_iterator_t keys_in,
                                                     cccl_iterator_t values_in, cccl_iterator_t begins,
                                                     cccl_iterator_t ends, int cc_major, int cc_minor,
                                                     const char* cub_path, const char* thrust_path,
                                                     const char* libcudacxx_path, const char* ctk_path);

/* With `overwrite_ok`, the inputs may be overwritten. `selector` gets the place of the result before the call returns:
 * 0 for the inputs and 1 for the outputs. It is 0 only with `overwrite_ok`, and then only for keys of 8 or 32 bits or
 * if there is nothing to sort. `temp` is as in cccl_device_reduce(). */
CCCL_C_API CUresult cccl_device_segmented_sort(cccl_device_segmented_sort_build_result_t build, void* temp,
                                               size_t* temp_bytes, cccl_iterator_t keys_in, cccl_iterator_t keys_out,
                                               cccl_iterator_t values_in, cccl_iterator_t values_out,
                                               uint64_t num_items, uint64_t num_segments, cccl_iterator_t begins,
                                               cccl_iterator_t ends, bool overwrite_ok, int* selector, CUstream stream);

CCCL_C_API CUresult cccl_device_segmented_sort_load(cccl_device_segmented_sort_build_result_t* build);

CCCL_C_API CUresult cccl_device_segmented_sort_link_ltoir(cccl_device_segmented_sort_build_result_t* build,
                                                          const void** modules, const size_t* sizes, size_t count);

CCCL_C_API CUresult cccl_device_segmented_sort_serialize(const cccl_device_segmented_sort_build_result_t* build,
                                                         void** blob, size_t* size);

CCCL_C_API CUresult cccl_device_segmented_sort_deserialize(cccl_device_segmented_sort_build_result_t* build,
                                                           const void* blob, size_t size);

CCCL_C_API CUresult cccl_device_segmented_sort_cleanup(cccl_device_segmented_sort_build_result_t* build);

CCCL_C_EXTERN_C_END

#endif
