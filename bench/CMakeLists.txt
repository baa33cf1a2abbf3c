set(cub_source "${CMAKE_CURRENT_SOURCE_DIR}/cub_calls.cu")
add_custom_command(
    OUTPUT cub_calls.o
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -c -O3 -arch=sm_90 -Xcompiler -fPIC -o cub_calls.o "${cub_source}"
    DEPENDS "${cub_source}" cub_calls.hpp
    VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bench ${sources} cub_calls.o)
target_include_directories(bench PRIVATE "${PROJECT_SOURCE_DIR}/test")
target_compile_definitions(bench PRIVATE CCCL_C_EXPERIMENTAL=1 JITPRIM_CUDA_INCLUDE_DIR="${cuda_include_dir}")
# bench opens jitprim at run time. Linking it would make our functions override the peer's own.
target_link_libraries(bench PRIVATE jitprim_headers ${fmt_target} CUDA::cuda_driver "${JITPRIM_NVRTC}"
                                    CUDA::cudart_static Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(bench PROPERTIES BUILD_RPATH "$ORIGIN/../lib")
add_dependencies(bench jitprim)
