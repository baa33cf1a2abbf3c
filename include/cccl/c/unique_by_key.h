/* Unique by key: keeps item 0, and each item for which op(the key before it, its key) is false, in order and with
 * its value. `count_out` gets their number. A key has at most 256 bytes.
 *
 * The life cycle is the one that <cccl/c/reduce.h> describes. */
#ifndef CCCL_C_UNIQUE_BY_KEY_H
#define CCCL_C_UNIQUE_BY_KEY_H

#include <cuda.h>

#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct cccl_device_unique_by_key_build_result_t {
    int cc;
    void* payload;
    size_t payload_size;
    cccl_payload_kind_t payload_kind;
    CUlibrary library;
    CUkernel compact_init_kernel;
    CUkernel sweep_kernel;
    size_t description_bytes_per_tile;
    size_t payload_bytes_per_tile;
    void* runtime_policy;
    size_t runtime_policy_size;
    char* compact_init_kernel_lowered_name;
    char* sweep_kernel_lowered_name;
} cccl_device_unique_by_key_build_result_t;

CCCL_C_API CUresult cccl_device_unique_by_key_compile(cccl_device_unique_by_key_build_result_t* build,
                                                      cccl_iterator_t keys_in, cccl_iterator_t values_in,
                                                      cccl_iterator_t keys_out, cccl_iterator_t values_out,
                                                      cccl_iterator_t count_out, cccl_op_t op, int cc_major,
                                                      int cc_minor, const char* cub_path, const char* thrust_path,
                                                      const char* libcudacxx_path, const char* ctk_path,
                                                      cccl_build_config* config);

CCCL_C_API CUresult cccl_device_unique_by_key_build_ex(cccl_device_unique_by_key_build_result_t* build,
                                                       cccl_iterator_t keys_in, cccl_iterator_t values_in,
                                                       cccl_iterator_t keys_out, cccl_iterator_t values_out,
                                                       cccl_iterator_t count_out, cccl_op_t op, int cc_major,
                                                       int cc_minor, const char* cub_path, const char* thrust_path,
                                                       const char* libcudacxx_path, const char* ctk_path,
                                                       cccl_build_config* config);

CCCL_C_API CUresult cccl_device_unique_by_key_build(cccl_device_unique_by_key_build_result_t* build,
                                                    cccl_iterator_t keys_in, cccl_iterator_t values_in,
                                                    cccl_iterator_t keys_out, cccl_iterator_t values_out,
                                                    cccl_iterator_t count_out, cccl_op_t op, int cc_major, int cc_minor,
                                                    const char* cub_path, const char* thrust_path,
                                                    const char* libcudacxx_path, const char* ctk_path);

/* `temp` is as in cccl_device_reduce(). */
CCCL_C_API CUresult cccl_device_unique_by_key(cccl_device_unique_by_key_build_result_t build, void* temp,
                                              size_t* temp_bytes, cccl_iterator_t keys_in, cccl_iterator_t values_in,
                                              cccl_iterator_t keys_out, cccl_iterator_t values_out,
                                              cccl_iterator_t count_out, cccl_op_t op, uint64_t num_items,
                                              CUstream stream);

CCCL_C_API CUresult cccl_device_unique_by_key_load(cccl_device_unique_by_key_build_result_t* build);

CCCL_C_API CUresult cccl_device_unique_by_key_link_ltoir(cccl_device_unique_by_key_build_result_t* build,
                                                         const void** modules, const size_t* sizes, size_t count);

CCCL_C_API CUresult cccl_device_unique_by_key_serialize(const cccl_device_unique_by_key_build_result_t* build,
                                                        void** blob, size_t* size);

CCCL_C_API CUresult cccl_device_unique_by_key_deserialize(cccl_device_unique_by_key_build_result_t* build,
                                                          const void* blob, size_t size);

CCCL_C_API CUresult cccl_device_unique_by_key_cleanup(cccl_device_unique_by_key_build_result_t* build);

CCCL_C_EXTERN_C_END

#endif
