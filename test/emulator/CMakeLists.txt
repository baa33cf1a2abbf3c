# Stand-ins for the driver, NVRTC and nvJitLink. A program runs on the CPU when build/emulator is on LD_LIBRARY_PATH.

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/emulator")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(major "${CUDAToolkit_VERSION_MAJOR}")

# It checks the kernels' accesses itself, and the sanitizers cannot follow its fibers.
add_compile_options(-fno-sanitize=all)

function(add_stand_in target name soversion)
    add_library(${target} SHARED ${ARGN})
    target_link_libraries(${target} PRIVATE jitprim_headers fmt::fmt-header-only)
    # The real compilers' symbols are versioned by their file names.
    target_link_options(${target} PRIVATE LINKER:--default-symver)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${soversion})
endfunction()

add_stand_in(emulated_driver cuda 1 driver.cpp grid.cpp memory.cpp)
target_link_libraries(emulated_driver PRIVATE Boost::context ${CMAKE_DL_LIBS})
target_link_options(emulated_driver PRIVATE LINKER:-Bsymbolic-functions)
target_compile_options(emulated_driver PRIVATE -fno-semantic-interposition)

add_library(host_compiler OBJECT host_compiler.cpp)
target_link_libraries(host_compiler PRIVATE fmt::fmt-header-only)
target_compile_definitions(
    host_compiler
    PUBLIC EMULATOR_COMPILER="${JITPRIM_EMULATOR_COMPILER}"
           EMULATOR_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
           EMULATOR_TEMPLATE_DIR="${PROJECT_SOURCE_DIR}/jit_templates"
           EMULATOR_CACHE_DIR="${PROJECT_BINARY_DIR}/emulator/cache"
           EMULATOR_DRIVER="${PROJECT_BINARY_DIR}/emulator/libcuda.so.1")

add_stand_in(emulated_nvrtc nvrtc ${major} nvrtc.cpp)
add_stand_in(emulated_nvjitlink nvJitLink ${major} nvjitlink.cpp)
target_link_libraries(emulated_nvrtc PRIVATE host_compiler)
target_link_libraries(emulated_nvjitlink PRIVATE host_compiler)
target_include_directories(emulated_nvjitlink PRIVATE ../../src)

add_custom_target(emulator DEPENDS emulated_driver emulated_nvrtc emulated_nvjitlink)
