/* Transform: out[i] = op(in[i]), or op(in1[i], in2[i]), with one call of `op` for each item. `out` may be an input.
 *
 * The life cycle is the one that <cccl/c/reduce.h> describes. */
#ifndef CCCL_C_TRANSFORM_H
#define CCCL_C_TRANSFORM_H

#include <cuda.h>

#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct cccl_device_transform_build_result_t {
    int cc;
    void* payload;
    size_t payload_size;
    cccl_payload_kind_t payload_kind;
    CUlibrary library;
    CUkernel transform_kernel;
    int loaded_bytes_per_iteration;
    void* runtime_policy;
    size_t runtime_policy_size;
    void* cache;
    char* transform_kernel_lowered_name;
} cccl_device_transform_build_result_t;

CCCL_C_API CUresult cccl_device_unary_transform_compile(cccl_device_transform_build_result_t* build, cccl_iterator_t in,
                                                        cccl_iterator_t out, cccl_op_t op, int cc_major, int cc_minor,
                                                        const char* cub_path, const char* thrust_path,
                                                        const char* libcudacxx_path, const char* ctk_path,
                                                        cccl_build_config* config);

CCCL_C_API CUresult cccl_device_unary_transform_build_ex(cccl_device_transform_build_result_t* build,
                                                         cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                                         int cc_major, int cc_minor, const char* cub_path,
                                                         const char* thrust_path, const char* libcudacxx_path,
                                                         const char* ctk_path, cccl_build_config* config);

CCCL_C_API CUresult cccl_device_unary_transform_build(cccl_device_transform_build_result_t* build, cccl_iterator_t in,
                                                      cccl_iterator_t out, cccl_op_t op, int cc_major, int cc_minor,
                                                      const char* cub_path, const char* thrust_path,
                                                      const char* libcudacxx_path, const char* ctk_path);

CCCL_C_API CUresult cccl_device_binary_transform_compile(cccl_device_transform_build_result_t* build,
                                                         cccl_iterator_t in1, cccl_iterator_t in2, cccl_iterator_t out,
                                                         cccl_op_t op, int cc_major, int cc_minor, const char* cub_path,
                                                         const char* thrust_path, const char* libcudacxx_path,
                                                         const char* ctk_path, cccl_build_config* config);

CCCL_C_API CUresult cccl_device_binary_transform_build_ex(cccl_device_transform_build_result_t* build,
                                                          cccl_iterator_t in1, cccl_iterator_t in2, cccl_iterator_t out,
                                                          cccl_op_t op, int cc_major, int cc_minor,
                                                          const char* cub_path, const char* thrust_path,
                                                          const char* libcudacxx_path, const char* ctk_path,
                                                          cccl_build_config* config);

CCCL_C_API CUresult cccl_device_binary_transform_build(cccl_device_transform_build_result_t* build, cccl_iterator_t in1,
                                                       cccl_iterator_t in2, cccl_iterator_t out, cccl_op_t op,
                                                       int cc_major, int cc_minor, const char* cub_path,
                                                       const char* thrust_path, const char* libcudacxx_path,
                                                       const char* ctk_path);

CCCL_C_API CUresult cccl_device_unary_transform(cccl_device_transform_build_result_t build, cccl_iterator_t in,
                                                cccl_iterator_t out, uint64_t num_items, cccl_op_t op, CUstream stream);

CCCL_C_API CUresult cccl_device_binary_transform(cccl_device_transform_build_result_t build, cccl_iterator_t in1,
                                                 cccl_iterator_t in2, cccl_iterator_t out, uint64_t num_items,
                                                 cccl_op_t op, CUstream stream);

CCCL_C_API CUresult cccl_device_transform_load(cccl_device_transform_build_result_t* build);

CCCL_C_API CUresult cccl_device_transform_link_ltoir(cccl_device_transform_build_result_t* build, const void** modules,
                                                     const size_t* sizes, size_t count);

CCCL_C_API CUresult cccl_device_transform_serialize(const cccl_device_transform_build_result_t* build, void** blob,
                                                    size_t* size);

CCCL_C_API CUresult cccl_device_transform_deserialize(cccl_device_transform_build_result_t* build, const void* blob,
                                                      size_t size);

CCCL_C_API CUresult cccl_device_transform_cleanup(cccl_device_transform_build_result_t* build);

CCCL_C_EXTERN_C_END

#endif
