/* Scan: out[i] = init op in[0] op ... op in[i] if inclusive, or up to in[i - 1] if exclusive, in that order, in the
 * type of `init`. `out` may be the same array as `in`. The same call gives the same bits.
 *
 * The life cycle is the one that <cccl/c/reduce.h> describes. */
#ifndef CCCL_C_SCAN_H
#define CCCL_C_SCAN_H

#include <cuda.h>
#include <stdbool.h>

#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct cccl_device_scan_build_result_t {
    int cc;
    void* payload;
    size_t payload_size;
    cccl_payload_kind_t payload_kind;
    CUlibrary library;
    cccl_type_info input_type;
    cccl_type_info output_type;
    cccl_type_info accumulator_type;
    CUkernel init_kernel;
    CUkernel scan_kernel;
    bool force_inclusive;
    cccl_init_kind_t init_kind;
    size_t description_bytes_per_tile;
    size_t payload_bytes_per_tile;
    void* runtime_policy;
    size_t runtime_policy_size;
    char* init_kernel_lowered_name;
    char* scan_kernel_lowered_name;
} cccl_device_scan_build_result_t;

/* `init` is the accumulator type, even with CCCL_NO_INIT. `force_inclusive` and `init_kind` decide which of the five
 * functions below can run the build. */
CCCL_C_API CUresult cccl_device_scan_compile(cccl_device_scan_build_result_t* build, cccl_iterator_t in,
                                             cccl_iterator_t out, cccl_op_t op, cccl_type_info init,
                                             bool force_inclusive, cccl_init_kind_t init_kind, int cc_major,
                                             int cc_minor, const char* cub_path, const char* thrust_path,
                                             const char* libcudacxx_path, const char* ctk_path,
                                             cccl_build_config* config);

CCCL_C_API CUresult cccl_device_scan_load(cccl_device_scan_build_result_t* build);

CCCL_C_API CUresult cccl_device_scan_build_ex(cccl_device_scan_build_result_t* build, cccl_iterator_t in,
                                              cccl_iterator_t out, cccl_op_t op, cccl_type_info init,
                                              bool force_inclusive, cccl_init_kind_t init_kind, int cc_major,
                                              int cc_minor, const char* cub_path, const char* thrust_path,
                                              const char* libcudacxx_path, const char* ctk_path,
                                              cccl_build_config* config);

CCCL_C_API CUresult cccl_device_scan_build(cccl_device_scan_build_result_t* build, cccl_iterator_t in,
                                           cccl_iterator_t out, cccl_op_t op, cccl_type_info init, bool force_inclusive,
                                           cccl_init_kind_t init_kind, int cc_major, int cc_minor, const char* cub_path,
                                           const char* thrust_path, const char* libcudacxx_path, const char* ctk_path);

/* These two are for CCCL_VALUE_INIT. In all five, `temp` is as in cccl_device_reduce(). */
CCCL_C_API CUresult cccl_device_exclusive_scan(cccl_device_scan_build_result_t build, void* temp, size_t* temp_bytes,
                                               cccl_iterator_t in, cccl_iterator_t out, uint64_t num_items,
                                               cccl_op_t op, cccl_value_t init, CUstream stream);

CCCL_C_API CUresult cccl_device_inclusive_scan(cccl_device_scan_build_result_t build, void* temp, size_t* temp_bytes,
                                               cccl_iterator_t in, cccl_iterator_t out, uint64_t num_items,
                                               cccl_op_t op, cccl_value_t init, CUstream stream);

/* For CCCL_FUTURE_VALUE_INIT: `init` is a pointer to one accumulator, which is read on the device in stream order. */
CCCL_C_API CUresult cccl_device_exclusive_scan_future_value(cccl_device_scan_build_result_t build, void* temp,
                                                            size_t* temp_bytes, cccl_iterator_t in, cccl_iterator_t out,
                                                            uint64_t num_items, cccl_op_t op, cccl_iterator_t init,
                                                            CUstream stream);

CCCL_C_API CUresult cccl_device_inclusive_scan_future_value(cccl_device_scan_build_result_t build, void* temp,
                                                            size_t* temp_bytes, cccl_iterator_t in, cccl_iterator_t out,
                                                            uint64_t num_items, cccl_op_t op, cccl_iterator_t init,
                                                            CUstream stream);

/* For CCCL_NO_INIT. */
CCCL_C_API CUresult cccl_device_inclusive_scan_no_init(cccl_device_scan_build_result_t build, void* temp,
                                                       size_t* temp_bytes, cccl_iterator_t in, cccl_iterator_t out,
                                                       uint64_t num_items, cccl_op_t op, CUstream stream);

CCCL_C_API CUresult cccl_device_scan_link_ltoir(cccl_device_scan_build_result_t* build, const void** modules,
                                                const size_t* sizes, size_t count);

CCCL_C_API CUresult cccl_device_scan_serialize(const cccl_device_scan_build_result_t* build, void** blob, size_t* size);

CCCL_C_API CUresult cccl_device_scan_deserialize(cccl_device_scan_build_result_t* build, const void* blob, size_t size);

CCCL_C_API CUresult cccl_device_scan_cleanup(cccl_device_scan_build_result_t* build);

CCCL_C_EXTERN_C_END

#endif
