/* For: calls `op` once on the address of each item. For an iterator, that is the address of a copy.
 *
 * The life cycle is the one that <cccl/c/reduce.h> describes. */
#ifndef CCCL_C_FOR_H
#define CCCL_C_FOR_H

#include <cuda.h>

#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct cccl_device_for_build_result_t {
    int cc;
    void* payload;
    size_t payload_size;
    cccl_payload_kind_t payload_kind;
    CUlibrary library;
    CUkernel static_kernel;
    char* static_kernel_lowered_name;
} cccl_device_for_build_result_t;

CCCL_C_API CUresult cccl_device_for_compile(cccl_device_for_build_result_t* build, cccl_iterator_t data, cccl_op_t op,
                                            int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
                                            const char* libcudacxx_path, const char* ctk_path,
                                            cccl_build_config* config);

CCCL_C_API CUresult cccl_device_for_build_ex(cccl_device_for_build_result_t* build, cccl_iterator_t data, cccl_op_t op,
                                             int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
                                             const char* libcudacxx_path, const char* ctk_path,
                                             cccl_build_config* config);

CCCL_C_API CUresult cccl_device_for_build(cccl_device_for_build_result_t* build, cccl_iterator_t data, cccl_op_t op,
                                          int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
                                          const char* libcudacxx_path, const char* ctk_path);

CCCL_C_API CUresult cccl_device_for(cccl_device_for_build_result_t build, cccl_iterator_t data, uint64_t num_items,
                                    cccl_op_t op, CUstream stream);

CCCL_C_API CUresult cccl_device_for_load(cccl_device_for_build_result_t* build);

CCCL_C_API CUresult cccl_device_for_link_ltoir(cccl_device_for_build_result_t* build, const void** modules,
                                               const size_t* sizes, size_t count);

CCCL_C_API CUresult cccl_device_for_serialize(const cccl_device_for_build_result_t* build, void** blob, size_t* size);

CCCL_C_API CUresult cccl_device_for_deserialize(cccl_device_for_build_result_t* build, const void* blob, size_t size);

CCCL_C_API CUresult cccl_device_for_cleanup(cccl_device_for_build_result_t* build);

CCCL_C_EXTERN_C_END

#endif
