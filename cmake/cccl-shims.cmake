# What jitprim.accelerate_cuda_compute() loads: for each ABI of cuda-cccl, a thin library that has the SONAME of the
# peer's and gets nearly all its functions from libjitprim.so. Included by the Python package.

# libjitprim.so itself has the ABI of 1.1, so the library for 1.1 adds nothing to it.
file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/nothing.c" CONTENT "typedef int not_empty;\n")
add_library(cccl_shim_1.1 MODULE "${CMAKE_CURRENT_BINARY_DIR}/nothing.c")
add_library(cccl_shim_1.2 MODULE "${PROJECT_SOURCE_DIR}/src/compat/reduce_1_2.c")
target_compile_definitions(cccl_shim_1.2 PRIVATE CCCL_C_EXPERIMENTAL=1 JITPRIM_CCCL_1_2=1)

foreach(abi 1.1 1.2)
    set(shim cccl_shim_${abi})
    target_link_libraries(${shim} PRIVATE jitprim)
    target_link_options(${shim} PRIVATE LINKER:--no-as-needed LINKER:-soname,libcccl.c.parallel.so)
    set_target_properties(${shim} PROPERTIES OUTPUT_NAME cccl-${abi}-cu${CUDAToolkit_VERSION_MAJOR} INSTALL_RPATH "$ORIGIN"
                                             LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/jitprim")
    add_dependencies(_core ${shim})
    if(SKBUILD)
        install(TARGETS ${shim} DESTINATION jitprim)
    endif()
endforeach()
