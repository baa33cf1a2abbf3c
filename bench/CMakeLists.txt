file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bench ${sources})
target_include_directories(bench PRIVATE "${PROJECT_SOURCE_DIR}/test")
target_compile_definitions(bench PRIVATE CCCL_C_EXPERIMENTAL=1 JITPRIM_CUDA_INCLUDE_DIR="${cuda_include_dir}")
# It opens jitprim at run time: linking it would put our functions in the place of the peer's own.
target_link_libraries(bench PRIVATE jitprim_headers fmt::fmt-header-only CUDA::cuda_driver "${JITPRIM_NVRTC}"
                                    Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(bench PROPERTIES BUILD_RPATH "$ORIGIN/../lib")
add_dependencies(bench jitprim)
