// The three functions whose arguments changed after cuda-cccl 1.1. The library for 1.2 has reduce_1_2.c in their place.
#include "compat/reduce.hpp"

using namespace jitprim;

namespace {

using Result = cccl_device_reduce_build_result_t;

CUresult create(Result* build, Stage stage, const cccl_iterator_t& in, const cccl_iterator_t& out, const cccl_op_t& op,
                const cccl_value_t& init, u32 determinism, const Toolchain& toolchain) {
    // A caller of 1.2 passes one argument more. Its determinism then arrives as `cc_major`, and its cc_major as
    // `cc_minor`. Its cc_minor arrives as a path, which must not be read.
    if (toolchain.cc_major >= 0 && toolchain.cc_major <= CCCL_GPU_TO_GPU && toolchain.cc_minor > CCCL_GPU_TO_GPU) {
        return guarded(reduce_algorithm.name, [&] {
            throw_invalid("the caller seems to be built for cuda-cccl 1.2, since cc_major is {}, and this library has "
                          "the ABI of 1.1: use jitprim's lib/cccl-1.2/libcccl.c.parallel.so",
                          toolchain.cc_major);
        });
    }
    return build_reduce(build, stage, {in, out, op, init.type, CCCL_VALUE_INIT, determinism}, toolchain);
}

} // namespace

CUresult cccl_device_reduce_compile(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                    cccl_value_t init, cccl_determinism_t determinism, int cc_major, int cc_minor,
                                    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                    const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::compiled, in, out, op, init, number_in(determinism),
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_reduce_build_ex(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                     cccl_value_t init, cccl_determinism_t determinism, int cc_major, int cc_minor,
                                     const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                     const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::loaded, in, out, op, init, number_in(determinism),
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_reduce_build(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                  cccl_value_t init, cccl_determinism_t determinism, int cc_major, int cc_minor,
                                  const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                  const char* ctk_path) {
    return create(build, Stage::loaded, in, out, op, init, number_in(determinism),
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, nullptr});
}
