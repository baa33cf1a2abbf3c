/* Histogram of one channel, in even bins from `lower` (included) to `upper` (excluded). With integer samples and
 * bounds, the bin is exact. Otherwise it is (sample - lower) * (bins / (upper - lower)), as the floats round it.
 *
 * The life cycle is the one that <cccl/c/reduce.h> describes. */
#ifndef CCCL_C_HISTOGRAM_H
#define CCCL_C_HISTOGRAM_H

#include <cuda.h>
#include <stdbool.h>

#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct cccl_device_histogram_build_result_t {
    int cc;
    void* payload;
    size_t payload_size;
    cccl_payload_kind_t payload_kind;
    CUlibrary library;
    cccl_type_info counter_type;
    cccl_type_info level_type;
    cccl_type_info sample_type;
    int num_active_channels;
    bool may_overflow;
    CUkernel init_kernel;
    CUkernel sweep_kernel;
    void* runtime_policy;
    size_t runtime_policy_size;
    char* init_kernel_lowered_name;
    char* sweep_kernel_lowered_name;
} cccl_device_histogram_build_result_t;

/* `num_channels` and `num_active_channels` must be 1, and `is_evenly_segmented` must be true. `num_levels`, `num_rows`
 * and `row_stride` are not read here, so one build runs with any values of them. */
CCCL_C_API CUresult cccl_device_histogram_compile(cccl_device_histogram_build_result_t* build, int num_channels,
                                                  int num_active_channels, cccl_iterator_t samples, int num_levels,
                                                  cccl_iterator_t histogram, cccl_type_info level_type,
                                                  int64_t num_rows, int64_t row_stride, bool is_evenly_segmented,
                                                  int cc_major, int cc_minor, const char* cub_path,
                                                  const char* thrust_path, const char* libcudacxx_path,
                                                  const char* ctk_path, cccl_build_config* config);

CCCL_C_API CUresult cccl_device_histogram_build_ex(cccl_device_histogram_build_result_t* build, int num_channels,
                                                   int num_active_channels, cccl_iterator_t samples, int num_levels,
                                                   cccl_iterator_t histogram, cccl_type_info level_type,
                                                   int64_t num_rows, int64_t row_stride, bool is_evenly_segmented,
                                                   int cc_major, int cc_minor, const char* cub_path,
                                                   const char* thrust_path, const char* libcudacxx_path,
                                                   const char* ctk_path, cccl_build_config* config);

CCCL_C_API CUresult cccl_device_histogram_build(cccl_device_histogram_build_result_t* build, int num_channels,
                                                int num_active_channels, cccl_iterator_t samples, int num_levels,
                                                cccl_iterator_t histogram, cccl_type_info level_type, int64_t num_rows,
                                                int64_t row_stride, bool is_evenly_segmented, int cc_major,
                                                int cc_minor, const char* cub_path, const char* thrust_path,
                                                const char* libcudacxx_path, const char* ctk_path);

/* Overwrites the `num_levels` - 1 counters of `histogram`, where `num_levels` is an int. `row_stride` counts
 * samples, and `temp` is as in cccl_device_reduce(). */
CCCL_C_API CUresult cccl_device_histogram_even(cccl_device_histogram_build_result_t build, void* temp,
                                               size_t* temp_bytes, cccl_iterator_t samples, cccl_iterator_t histogram,
                                               cccl_value_t num_levels, cccl_value_t lower, cccl_value_t upper,
                                               int64_t row_length, int64_t num_rows, int64_t row_stride,
                                               CUstream stream);

CCCL_C_API CUresult cccl_device_histogram_load(cccl_device_histogram_build_result_t* build);

CCCL_C_API CUresult cccl_device_histogram_link_ltoir(cccl_device_histogram_build_result_t* build, const void** modules,
                                                     const size_t* sizes, size_t count);

CCCL_C_API CUresult cccl_device_histogram_serialize(const cccl_device_histogram_build_result_t* build, void** blob,
                                                    size_t* size);

CCCL_C_API CUresult cccl_device_histogram_deserialize(cccl_device_histogram_build_result_t* build, const void* blob,
                                                      size_t size);

CCCL_C_API CUresult cccl_device_histogram_cleanup(cccl_device_histogram_build_result_t* build);

CCCL_C_EXTERN_C_END

#endif
