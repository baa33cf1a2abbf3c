/* Reduce: out[0] = init op in[0] op ... op in[num_items - 1], in that order, in the type of `init`.
 *
 * The comments on the life cycle here hold for every algorithm. A call that fails leaves its arguments as they were,
 * and a message in jitprim_last_error().
 *
 * The arguments of `compile`, `build_ex` and `build` changed in cuda-cccl 1.2. Define JITPRIM_CCCL_1_2 to get those,
 * and link lib/cccl-1.2/libcccl.c.parallel.so. Each library refuses the callers of the other. */
#ifndef CCCL_C_REDUCE_H
#define CCCL_C_REDUCE_H

#include <cuda.h>

#include <cccl/c/types.h>

CCCL_C_EXTERN_C_BEGIN

/* The caller owns this struct and may copy it. The library owns all that it points to, until `cleanup`. */
typedef struct cccl_device_reduce_build_result_t {
    int cc; /* 10 * major + minor */
    void* payload;
    size_t payload_size;
    cccl_payload_kind_t payload_kind;
    CUlibrary library; /* null until loaded, as are the kernels */
    uint64_t accumulator_size;
    CUkernel single_tile_kernel;
    CUkernel single_tile_second_kernel;
    CUkernel reduction_kernel;
    cccl_determinism_t determinism;
    cccl_init_kind_t init_kind; /* A client of 1.1 sees this member as padding. */
    void* runtime_policy;
    size_t runtime_policy_size;
    char* single_tile_kernel_lowered_name;
    char* single_tile_second_kernel_lowered_name;
    char* reduction_kernel_lowered_name;
} cccl_device_reduce_build_result_t;

#ifndef JITPRIM_CCCL_1_2

/* Compiles for the given compute capability, with no GPU or driver. Addresses, values and state contents are not
 * read, nor is the old `*build`, and no argument is needed afterwards. The four paths are whole NVRTC options
 * ("-I/some/dir") for the caller's own source; they and `config` may be null. If `op` has a name and no code, the
 * result is LTO-IR, to be finished by `link_ltoir`. */
CCCL_C_API CUresult cccl_device_reduce_compile(cccl_device_reduce_build_result_t* build, cccl_iterator_t in,
                                               cccl_iterator_t out, cccl_op_t op, cccl_value_t init,
                                               cccl_determinism_t determinism, int cc_major, int cc_minor,
                                               const char* cub_path, const char* thrust_path,
                                               const char* libcudacxx_path, const char* ctk_path,
                                               cccl_build_config* config);

/* `compile`, then `load`. */
CCCL_C_API CUresult cccl_device_reduce_build_ex(cccl_device_reduce_build_result_t* build, cccl_iterator_t in,
                                                cccl_iterator_t out, cccl_op_t op, cccl_value_t init,
                                                cccl_determinism_t determinism, int cc_major, int cc_minor,
                                                const char* cub_path, const char* thrust_path,
                                                const char* libcudacxx_path, const char* ctk_path,
                                                cccl_build_config* config);

/* `build_ex` with a null `config`. */
CCCL_C_API CUresult cccl_device_reduce_build(cccl_device_reduce_build_result_t* build, cccl_iterator_t in,
                                             cccl_iterator_t out, cccl_op_t op, cccl_value_t init,
                                             cccl_determinism_t determinism, int cc_major, int cc_minor,
                                             const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                             const char* ctk_path);

#else

/* As above, where `init_kind` is CCCL_VALUE_INIT or CCCL_NO_INIT. With CCCL_NO_INIT, `init` only names the type to work
 * in. A run then folds the items alone, does not read its own `init`, and for no items writes nothing. */
CCCL_C_API CUresult cccl_device_reduce_compile(cccl_device_reduce_build_result_t* build, cccl_iterator_t in,
                                               cccl_iterator_t out, cccl_op_t op, cccl_type_info init,
                                               cccl_init_kind_t init_kind, cccl_determinism_t determinism, int cc_major,
                                               int cc_minor, const char* cub_path, const char* thrust_path,
                                               const char* libcudacxx_path, const char* ctk_path,
                                               cccl_build_config* config);
CCCL_C_API CUresult cccl_device_reduce_build_ex(cccl_device_reduce_build_result_t* build, cccl_iterator_t in,
                                                cccl_iterator_t out, cccl_op_t op, cccl_type_info init,
                                                cccl_init_kind_t init_kind, cccl_determinism_t determinism,
                                                int cc_major, int cc_minor, const char* cub_path,
                                                const char* thrust_path, const char* libcudacxx_path,
                                                const char* ctk_path, cccl_build_config* config);
CCCL_C_API CUresult cccl_device_reduce_build(cccl_device_reduce_build_result_t* build, cccl_iterator_t in,
                                             cccl_iterator_t out, cccl_op_t op, cccl_type_info init,
                                             cccl_init_kind_t init_kind, cccl_determinism_t determinism, int cc_major,
                                             int cc_minor, const char* cub_path, const char* thrust_path,
                                             const char* libcudacxx_path, const char* ctk_path);

#endif

/* The `compile` of 1.2, under a name that both libraries have. */
CCCL_C_API CUresult jitprim_cccl_reduce_compile(cccl_device_reduce_build_result_t* build, cccl_iterator_t in,
                                                cccl_iterator_t out, cccl_op_t op, cccl_type_info init,
                                                cccl_init_kind_t init_kind, cccl_determinism_t determinism,
                                                int cc_major, int cc_minor, const char* cub_path,
                                                const char* thrust_path, const char* libcudacxx_path,
                                                const char* ctk_path, cccl_build_config* config);

/* Hands a compiled result to the driver, so that it can run. */
CCCL_C_API CUresult cccl_device_reduce_load(cccl_device_reduce_build_result_t* build);

/* Enqueues the reduction on `stream`, for a CCCL_RUN_TO_RUN or CCCL_GPU_TO_GPU build. With a null `temp` it only
 * stores the bytes needed, at least 1, in `*temp_bytes`. `temp` is device memory with any contents and alignment.
 * Many threads may run one build at once, each with its own `temp`. */
CCCL_C_API CUresult cccl_device_reduce(cccl_device_reduce_build_result_t build, void* temp, size_t* temp_bytes,
                                       cccl_iterator_t in, cccl_iterator_t out, uint64_t num_items, cccl_op_t op,
                                       cccl_value_t init, CUstream stream);

/* The same, for a CCCL_NOT_GUARANTEED build. */
CCCL_C_API CUresult cccl_device_reduce_nondeterministic(cccl_device_reduce_build_result_t build, void* temp,
                                                        size_t* temp_bytes, cccl_iterator_t in, cccl_iterator_t out,
                                                        uint64_t num_items, cccl_op_t op, cccl_value_t init,
                                                        CUstream stream);

/* Links an LTO-IR result with the modules that define its operator and iterators. Call `load` afterwards. */
CCCL_C_API CUresult cccl_device_reduce_link_ltoir(cccl_device_reduce_build_result_t* build, const void** modules,
                                                  const size_t* sizes, size_t count);

/* Writes a result, loaded or not, into a new blob. Free it with cccl_serialization_buffer_free(). If there is nothing
 * to write, the outputs become null and 0. */
CCCL_C_API CUresult cccl_device_reduce_serialize(const cccl_device_reduce_build_result_t* build, void** blob,
                                                 size_t* size);

/* Gives the unloaded result that the blob was written from, with no GPU. A blob holds executable code: read only those
 * you trust. */
CCCL_C_API CUresult cccl_device_reduce_deserialize(cccl_device_reduce_build_result_t* build, const void* blob,
                                                   size_t size);

/* Frees a result, ending the life of all its copies, and zeroes `*build`. An all-zero result is fine. */
CCCL_C_API CUresult cccl_device_reduce_cleanup(cccl_device_reduce_build_result_t* build);

CCCL_C_EXTERN_C_END

#endif
