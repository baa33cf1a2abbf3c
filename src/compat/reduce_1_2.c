/* The three functions whose arguments changed in cuda-cccl 1.2. They take the place of those in reduce_1_1.cpp.
 *
 * They call only what the library exports, so they also serve in a thin library on top of libjitprim.so. */
#include <cccl/c/reduce.h>

CUresult cccl_device_reduce_compile(cccl_device_reduce_build_result_t* build, cccl_iterator_t in, cccl_iterator_t out,
                                    cccl_op_t op, cccl_type_info init, cccl_init_kind_t init_kind,
                                    cccl_determinism_t determinism, int cc_major, int cc_minor, const char* cub_path,
                                    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
                                    cccl_build_config* config) {
    return jitprim_cccl_reduce_compile(build, in, out, op, init, init_kind, determinism, cc_major, cc_minor, cub_path,
                                       thrust_path, libcudacxx_path, ctk_path, config);
}

CUresult cccl_device_reduce_build_ex(cccl_device_reduce_build_result_t* build, cccl_iterator_t in, cccl_iterator_t out,
                                     cccl_op_t op, cccl_type_info init, cccl_init_kind_t init_kind,
                                     cccl_determinism_t determinism, int cc_major, int cc_minor, const char* cub_path,
                                     const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
                                     cccl_build_config* config) {
    /* A failure must leave `*build` as it was. A null one is passed on, to be refused with a message. */
    cccl_device_reduce_build_result_t built = {0};
    CUresult result =
        jitprim_cccl_reduce_compile(build == NULL ? NULL : &built, in, out, op, init, init_kind, determinism, cc_major,
                                    cc_minor, cub_path, thrust_path, libcudacxx_path, ctk_path, config);
    if (result == CUDA_SUCCESS)
        result = cccl_device_reduce_load(&built);
    if (result == CUDA_SUCCESS)
        *build = built;
    else
        cccl_device_reduce_cleanup(&built);
    return result;
}

CUresult cccl_device_reduce_build(cccl_device_reduce_build_result_t* build, cccl_iterator_t in, cccl_iterator_t out,
                                  cccl_op_t op, cccl_type_info init, cccl_init_kind_t init_kind,
                                  cccl_determinism_t determinism, int cc_major, int cc_minor, const char* cub_path,
                                  const char* thrust_path, const char* libcudacxx_path, const char* ctk_path) {
    return cccl_device_reduce_build_ex(build, in, out, op, init, init_kind, determinism, cc_major, cc_minor, cub_path,
                                       thrust_path, libcudacxx_path, ctk_path, NULL);
}
