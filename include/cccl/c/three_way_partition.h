/* Three-way partition: an item goes to `first_out` if `first_op` holds, else to `second_out` if `second_op` does, else
 * to `rest_out`, all in order. Each test runs at most once for each item. `counts_out` gets the sizes of the first two
 * parts.
 *
 * The life cycle is the one that <cccl/c/reduce.h> describes. */
#ifndef CCCL_C_THREE_WAY_PARTITION_H
#define CCCL_C_THREE_WAY_PARTITION_H

#include <cuda.h>

#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct cccl_device_three_way_partition_build_result_t {
    int cc;
    void* payload;
    size_t payload_size;
    cccl_payload_kind_t payload_kind;
    CUlibrary library;
    CUkernel three_way_partition_init_kernel;
    CUkernel three_way_partition_kernel;
    void* runtime_policy;
    size_t runtime_policy_size;
    char* three_way_partition_init_kernel_lowered_name;
    char* three_way_partition_kernel_lowered_name;
} cccl_device_three_way_partition_build_result_t;

/* Give code for both tests, or leave both for `link_ltoir`. */
CCCL_C_API CUresult cccl_device_three_way_partition_compile(
    cccl_device_three_way_partition_build_result_t* build, cccl_iterator_t in, cccl_iterator_t first_out,
    cccl_iterator_t second_out, cccl_iterator_t rest_out, cccl_iterator_t counts_out, cccl_op_t first_op,
    cccl_op_t second_op, int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);

CCCL_C_API CUresult cccl_device_three_way_partition_build_ex(
    cccl_device_three_way_partition_build_result_t* build, cccl_iterator_t in, cccl_iterator_t first_out,
    cccl_iterator_t second_out, cccl_iterator_t rest_out, cccl_iterator_t counts_out, cccl_op_t first_op,
    cccl_op_t second_op, int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);

CCCL_C_API CUresult cccl_device_three_way_partition_build(cccl_device_three_way_partition_build_result_t* build,
                                                          cccl_iterator_t in, cccl_iterator_t first_out,
                                                          cccl_iterator_t second_out, cccl_iterator_t rest_out,
                                                          cccl_iterator_t counts_out, cccl_op_t first_op,
                                                          cccl_op_t second_op, int cc_major, int cc_minor,
                                                          const char* cub_path, const char* thrust_path,
                                                          const char* libcudacxx_path, const char* ctk_path);

/* `temp` is as in cccl_device_reduce(). */
CCCL_C_API CUresult cccl_device_three_way_partition(cccl_device_three_way_partition_build_result_t build, void* temp,
                                                    size_t* temp_bytes, cccl_iterator_t in, cccl_iterator_t first_out,
                                                    cccl_iterator_t second_out, cccl_iterator_t rest_out,
                                                    cccl_iterator_t counts_out, cccl_op_t first_op, cccl_op_t second_op,
                                                    uint64_t num_items, CUstream stream);

CCCL_C_API CUresult cccl_device_three_way_partition_load(cccl_device_three_way_partition_build_result_t* build);

CCCL_C_API CUresult cccl_device_three_way_partition_link_ltoir(cccl_device_three_way_partition_build_result_t* build,
                                                               const void** modules, const size_t* sizes, size_t count);

CCCL_C_API CUresult cccl_device_three_way_partition_serialize(
    const cccl_device_three_way_partition_build_result_t* build, void** blob, size_t* size);

CCCL_C_API CUresult cccl_device_three_way_partition_deserialize(cccl_device_three_way_partition_build_result_t* build,
                                                                const void* blob, size_t size);

CCCL_C_API CUresult cccl_device_three_way_partition_cleanup(cccl_device_three_way_partition_build_result_t* build);

CCCL_C_EXTERN_C_END

#endif
