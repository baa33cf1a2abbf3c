/* Binary search. A value's lower bound is the first index of `data` whose item does not go before the value. Its upper
 * bound is the first index whose item goes after the value. Either is `num_items` if there is no such index. `op` says
 * whether its left operand goes strictly before its right. `op` must come with its code, which `link_ltoir` cannot add
 * later.
 *
 * The life cycle is the one that <cccl/c/reduce.h> describes. */
#ifndef CCCL_C_BINARY_SEARCH_H
#define CCCL_C_BINARY_SEARCH_H

#include <cuda.h>

#include <cccl/c/transform.h>
#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct cccl_device_binary_search_build_result_t {
    cccl_device_transform_build_result_t transform;
    size_t op_state_size;
    size_t op_state_alignment;
} cccl_device_binary_search_build_result_t;

CCCL_C_API CUresult cccl_device_binary_search_compile(cccl_device_binary_search_build_result_t* build,
                                                      cccl_binary_search_mode_t mode, cccl_iterator_t data,
                                                      cccl_iterator_t values, cccl_iterator_t out, cccl_op_t op,
                                                      int cc_major, int cc_minor, const char* cub_path,
                                                      const char* thrust_path, const char* libcudacxx_path,
                                                      const char* ctk_path, cccl_build_config* config);

CCCL_C_API CUresult cccl_device_binary_search_build_ex(cccl_device_binary_search_build_result_t* build,
                                                       cccl_binary_search_mode_t mode, cccl_iterator_t data,
                                                       cccl_iterator_t values, cccl_iterator_t out, cccl_op_t op,
                                                       int cc_major, int cc_minor, const char* cub_path,
                                                       const char* thrust_path, const char* libcudacxx_path,
                                                       const char* ctk_path, cccl_build_config* config);

CCCL_C_API CUresult cccl_device_binary_search_build(cccl_device_binary_search_build_result_t* build,
                                                    cccl_binary_search_mode_t mode, cccl_iterator_t data,
                                                    cccl_iterator_t values, cccl_iterator_t out, cccl_op_t op,
                                                    int cc_major, int cc_minor, const char* cub_path,
                                                    const char* thrust_path, const char* libcudacxx_path,
                                                    const char* ctk_path);

CCCL_C_API CUresult cccl_device_binary_search(cccl_device_binary_search_build_result_t build, cccl_iterator_t data,
                                              uint64_t num_items, cccl_iterator_t values, uint64_t num_values,
                                              cccl_iterator_t out, cccl_op_t op, CUstream stream);

CCCL_C_API CUresult cccl_device_binary_search_load(cccl_device_binary_search_build_result_t* build);

CCCL_C_API CUresult cccl_device_binary_search_link_ltoir(cccl_device_binary_search_build_result_t* build,
                                                         const void** modules, const size_t* sizes, size_t count,
                                                         const char* kernel_name, size_t values_value_size,
                                                         size_t output_value_size, size_t op_state_size,
                                                         size_t op_state_alignment, int cc_major, int cc_minor);

CCCL_C_API CUresult cccl_device_binary_search_serialize(const cccl_device_binary_search_build_result_t* build,
                                                        void** blob, size_t* size);

CCCL_C_API CUresult cccl_device_binary_search_deserialize(cccl_device_binary_search_build_result_t* build,
                                                          const void* blob, size_t size);

CCCL_C_API CUresult cccl_device_binary_search_cleanup(cccl_device_binary_search_build_result_t* build);

CCCL_C_EXTERN_C_END

#endif
