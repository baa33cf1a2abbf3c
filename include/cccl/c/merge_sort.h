/* Stable merge sort, in place or not. `op` says whether its left key goes strictly before its right one, and a key
 * has at most 256 bytes. A run whose `items_in` is a null pointer sorts the keys alone.
 *
 * The life cycle is the one that <cccl/c/reduce.h> describes. */
#ifndef CCCL_C_MERGE_SORT_H
#define CCCL_C_MERGE_SORT_H

#include <cuda.h>

#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct cccl_device_merge_sort_build_result_t {
    int cc;
    void* payload;
    size_t payload_size;
    cccl_payload_kind_t payload_kind;
    CUlibrary library;
    cccl_type_info key_type;
    cccl_type_info item_type;
    CUkernel block_sort_kernel;
    CUkernel partition_kernel;
    CUkernel merge_kernel;
    void* runtime_policy;
    size_t runtime_policy_size;
    char* block_sort_kernel_lowered_name;
    char* partition_kernel_lowered_name;
    char* merge_kernel_lowered_name;
} cccl_device_merge_sort_build_result_t;

CCCL_C_API CUresult cccl_device_merge_sort_compile(cccl_device_merge_sort_build_result_t* build,
                                                   cccl_iterator_t keys_in, cccl_iterator_t items_in,
                                                   cccl_iterator_t keys_out, cccl_iterator_t items_out, cccl_op_t op,
                                                   int cc_major, int cc_minor, const char* cub_path,
                                                   const char* thrust_path, const char* libcudacxx_path,
                                                   const char* ctk_path, cccl_build_config* config);

CCCL_C_API CUresult cccl_device_merge_sort_build_ex(cccl_device_merge_sort_build_result_t* build,
                                                    cccl_iterator_t keys_in, cccl_iterator_t items_in,
                                                    cccl_iterator_t keys_out, cccl_iterator_t items_out, cccl_op_t op,
                                                    int cc_major, int cc_minor, const char* cub_path,
                                                    const char* thrust_path, const char* libcudacxx_path,
                                                    const char* ctk_path, cccl_build_config* config);

CCCL_C_API CUresult cccl_device_merge_sort_build(cccl_device_merge_sort_build_result_t* build, cccl_iterator_t keys_in,
                                                 cccl_iterator_t items_in, cccl_iterator_t keys_out,
                                                 cccl_iterator_t items_out, cccl_op_t op, int cc_major, int cc_minor,
                                                 const char* cub_path, const char* thrust_path,
                                                 const char* libcudacxx_path, const char* ctk_path);

/* `temp` is as in cccl_device_reduce(). */
CCCL_C_API CUresult cccl_device_merge_sort(cccl_device_merge_sort_build_result_t build, void* temp, size_t* temp_bytes,
                                           cccl_iterator_t keys_in, cccl_iterator_t items_in, cccl_iterator_t keys_out,
                                           cccl_iterator_t items_out, uint64_t num_items, cccl_op_t op,
                                           CUstream stream);

CCCL_C_API CUresult cccl_device_merge_sort_load(cccl_device_merge_sort_build_result_t* build);

CCCL_C_API CUresult cccl_device_merge_sort_link_ltoir(cccl_device_merge_sort_build_result_t* build,
                                                      const void** modules, const size_t* sizes, size_t count);

CCCL_C_API CUresult cccl_device_merge_sort_serialize(const cccl_device_merge_sort_build_result_t* build, void** blob,
                                                     size_t* size);

CCCL_C_API CUresult cccl_device_merge_sort_deserialize(cccl_device_merge_sort_build_result_t* build, const void* blob,
                                                       size_t size);

CCCL_C_API CUresult cccl_device_merge_sort_cleanup(cccl_device_merge_sort_build_result_t* build);

CCCL_C_EXTERN_C_END

#endif
