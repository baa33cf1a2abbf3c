/* Segmented reduce: out[s] = init op in[begins[s]] op ... op in[ends[s] - 1], in that order, in the type of `init`.
 *
 * Segments may overlap, leave gaps and come in any order. One whose end is not above its begin gives `init`.
 * The life cycle is the one that <cccl/c/reduce.h> describes. */
#ifndef CCCL_C_SEGMENTED_REDUCE_H
#define CCCL_C_SEGMENTED_REDUCE_H

#include <cuda.h>

#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct cccl_device_segmented_reduce_build_result_t {
    int cc;
    void* payload;
    size_t payload_size;
    cccl_payload_kind_t payload_kind;
    CUlibrary library;
    uint64_t accumulator_size;
    CUkernel segmented_reduce_kernel;
    void* runtime_policy;
    size_t runtime_policy_size;
    char* segmented_reduce_kernel_lowered_name;
} cccl_device_segmented_reduce_build_result_t;

CCCL_C_API CUresult cccl_device_segmented_reduce_compile(
    cccl_device_segmented_reduce_build_result_t* build, cccl_iterator_t in, cccl_iterator_t out, cccl_iterator_t begins,
    cccl_iterator_t ends, cccl_op_t op, cccl_value_t init, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);

CCCL_C_API CUresult cccl_device_segmented_reduce_load(cccl_device_segmented_reduce_build_result_t* build);

CCCL_C_API CUresult cccl_device_segmented_reduce_build_ex(
    cccl_device_segmented_reduce_build_result_t* build, cccl_iterator_t in, cccl_iterator_t out, cccl_iterator_t begins,
    cccl_iterator_t ends, cccl_op_t op, cccl_value_t init, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);

CCCL_C_API CUresult cccl_device_segmented_reduce_build(cccl_device_segmented_reduce_build_result_t* build,
                                                       cccl_iterator_t in, cccl_iterator_t out, cccl_iterator_t begins,
                                                       cccl_iterator_t ends, cccl_op_t op, cccl_value_t init,
                                                       int cc_major, int cc_minor, const char* cub_path,
                                                       const char* thrust_path, const char* libcudacxx_path,
                                                       const char* ctk_path);

/* Enqueues the reductions on `stream`; `temp` is as in cccl_device_reduce(). `max_segment_size` is 0, or an upper bound
 * on the lengths, which saves a few microseconds when it is small. A wrong bound costs time, never correctness. */
CCCL_C_API CUresult cccl_device_segmented_reduce(cccl_device_segmented_reduce_build_result_t build, void* temp,
                                                 size_t* temp_bytes, cccl_iterator_t in, cccl_iterator_t out,
                                                 uint64_t num_segments, cccl_iterator_t begins, cccl_iterator_t ends,
                                                 cccl_op_t op, cccl_value_t init, size_t max_segment_size,
                                                 CUstream stream);

CCCL_C_API CUresult cccl_device_segmented_reduce_link_ltoir(cccl_device_segmented_reduce_build_result_t* build,
                                                            const void** modules, const size_t* sizes, size_t count);

CCCL_C_API CUresult cccl_device_segmented_reduce_serialize(const cccl_device_segmented_reduce_build_result_t* build,
                                                           void** blob, size_t* size);

CCCL_C_API CUresult cccl_device_segmented_reduce_deserialize(cccl_device_segmented_reduce_build_result_t* build,
                                                             const void* blob, size_t size);

CCCL_C_API CUresult cccl_device_segmented_reduce_cleanup(cccl_device_segmented_reduce_build_result_t* build);

CCCL_C_EXTERN_C_END

#endif
