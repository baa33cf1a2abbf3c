cmake_minimum_required(VERSION 3.25)
project(jitprim VERSION 0.1.0 DESCRIPTION "GPU parallel primitives behind a C ABI" LANGUAGES C CXX)

option(JITPRIM_BUILD_TESTS "Build the tests, if Catch2 3 is found" ${PROJECT_IS_TOP_LEVEL})
option(JITPRIM_BUILD_PROGRAMS "Build the examples and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(JITPRIM_BUILD_PYTHON "Build the Python package, if Python and nanobind are found" ${PROJECT_IS_TOP_LEVEL})
option(JITPRIM_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(JITPRIM_FETCH "Fetch missing dependencies into the build folder" OFF)
option(JITPRIM_LINK_FMT "Link the compiled fmt, which builds several times faster but is then needed at run time" OFF)
option(JITPRIM_WARNINGS_AS_ERRORS "Fail on any compiler warning" OFF)
set(JITPRIM_FETCH_DIR "${PROJECT_BINARY_DIR}/dependencies" CACHE PATH "Where prebuilt dependencies are fetched to")
set(JITPRIM_SANITIZE "" CACHE STRING "Sanitizers for the host code, as for -fsanitize")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${JITPRIM_WARNINGS_AS_ERRORS})

include(cmake/dependencies.cmake)
jitprim_find(fmt 9 FROM_CONDA fmt FROM_GIT https://github.com/fmtlib/fmt.git 11.2.0)
jitprim_find(ZLIB FROM_CONDA zlib)
if(NOT fmt_FOUND OR NOT ZLIB_FOUND)
    message(FATAL_ERROR "jitprim needs fmt 9 or newer and zlib (Debian: libfmt-dev and zlib1g-dev). "
                        "Install them, or configure with -DJITPRIM_FETCH=ON.")
endif()
if(JITPRIM_LINK_FMT)
    set(fmt_target fmt::fmt)
else()
    set(fmt_target fmt::fmt-header-only)
endif()
if(JITPRIM_BUILD_TESTS)
    jitprim_find(Catch2 3.4 FROM_CONDA catch2 FROM_GIT https://github.com/catchorg/Catch2.git v3.8.1)
    # Ask for the component itself, since the package Boost can count as found without it.
    jitprim_find(boost_context CONFIG FROM_CONDA libboost-devel)
endif()

# Members left out of a descriptor are meant to be zero.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers)
# RUNPATH, unlike RPATH, lets LD_LIBRARY_PATH choose another NVRTC or nvJitLink.
add_link_options(LINKER:--enable-new-dtags)

if(JITPRIM_SANITIZE)
    add_compile_options(-fsanitize=${JITPRIM_SANITIZE} -fno-sanitize-recover=all -g1)
    add_link_options(-fsanitize=${JITPRIM_SANITIZE})
    set(CMAKE_CXX_FLAGS_RELEASE -O1)
else()
    # A sanitizer's runtime may be left to the program.
    set(all_symbols_defined LINKER:-z,defs)
endif()

find_package(CUDAToolkit 12.9 REQUIRED)
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include_dir)
find_package(Threads REQUIRED)
# CMake's library folder is wherever it met libcudart first, which may be a link outside the toolkit.
set(cuda_library_dirs "${CUDAToolkit_LIBRARY_DIR}" "${CUDAToolkit_BIN_DIR}/../lib64" "${CUDAToolkit_BIN_DIR}/../lib")
find_library(JITPRIM_NVJITLINK nvJitLink HINTS ${cuda_library_dirs} REQUIRED)
find_library(JITPRIM_NVRTC nvrtc HINTS ${cuda_library_dirs} REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB_RECURSE embedded_inputs CONFIGURE_DEPENDS jit_templates/*.cuh src/*pp)
set(embedded "${PROJECT_BINARY_DIR}/generated/embedded.cpp")
add_custom_command(
    OUTPUT "${embedded}"
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${embedded}" -P
            "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    DEPENDS ${embedded_inputs} cmake/embed.cmake
    COMMENT "Embedding jit_templates"
    VERBATIM)

# The public headers alone, for programs that open the library themselves.
add_library(jitprim_headers INTERFACE)
target_include_directories(jitprim_headers INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_include_directories(jitprim_headers SYSTEM INTERFACE "$<BUILD_INTERFACE:${CUDAToolkit_INCLUDE_DIRS}>")

# Two libraries are made of these objects. They differ in the three functions that changed in cuda-cccl 1.2.
list(FILTER library_sources EXCLUDE REGEX "/reduce_1_1.cpp$")
add_library(jitprim_objects OBJECT ${library_sources} "${embedded}")
target_include_directories(jitprim_objects PUBLIC src jit_templates)
math(EXPR version_number "10000 * ${PROJECT_VERSION_MAJOR} + 100 * ${PROJECT_VERSION_MINOR} + ${PROJECT_VERSION_PATCH}")
set_source_files_properties(src/api/plan.cpp PROPERTIES COMPILE_DEFINITIONS JITPRIM_PROJECT_VERSION=${version_number})
target_compile_definitions(jitprim_objects PUBLIC CCCL_C_EXPERIMENTAL=1)
target_link_libraries(jitprim_objects PUBLIC jitprim_headers ${fmt_target} ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS}
                                             "${JITPRIM_NVRTC}" "${JITPRIM_NVJITLINK}")

add_library(jitprim SHARED src/compat/reduce_1_1.cpp)
add_library(cccl.c.parallel-1.2 SHARED src/compat/reduce_1_2.c)
set_target_properties(jitprim_objects jitprim cccl.c.parallel-1.2
                      PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
foreach(library jitprim cccl.c.parallel-1.2)
    target_link_libraries(${library} PUBLIC jitprim_headers PRIVATE $<BUILD_INTERFACE:jitprim_objects>)
    target_link_options(${library} PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map"
                                           ${all_symbols_defined})
    # The thread that shrinks the default pool may outlive a dlclose.
    target_link_options(${library} PRIVATE LINKER:-z,nodelete)
endforeach()

target_compile_definitions(cccl.c.parallel-1.2 PUBLIC CCCL_C_EXPERIMENTAL=1 JITPRIM_CCCL_1_2=1)
set_target_properties(cccl.c.parallel-1.2 PROPERTIES OUTPUT_NAME cccl.c.parallel
                                                     LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/cccl-1.2")
add_library(jitprim::cccl.c.parallel-1.2 ALIAS cccl.c.parallel-1.2)

set_target_properties(jitprim PROPERTIES SOVERSION 0)
# Building this one target gives all that is installed.
add_dependencies(jitprim cccl.c.parallel-1.2)
add_custom_command(
    TARGET jitprim POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink "$<TARGET_FILE_NAME:jitprim>"
            "$<TARGET_FILE_DIR:jitprim>/libcccl.c.parallel.so"
    VERBATIM)
add_library(jitprim::jitprim ALIAS jitprim)

add_library(cccl.c.parallel INTERFACE)
target_link_libraries(cccl.c.parallel INTERFACE jitprim)
target_compile_definitions(cccl.c.parallel INTERFACE CCCL_C_EXPERIMENTAL=1)

# The toolkit's stub under the driver's name, so that programs that link the driver can start on a machine without one.
list(TRANSFORM cuda_library_dirs APPEND /stubs OUTPUT_VARIABLE cuda_stub_dirs)
find_library(JITPRIM_DRIVER_STUB cuda PATHS ${cuda_stub_dirs} NO_DEFAULT_PATH)
if(JITPRIM_DRIVER_STUB)
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/stub")
    file(CREATE_LINK "${JITPRIM_DRIVER_STUB}" "${PROJECT_BINARY_DIR}/stub/libcuda.so.1" SYMBOLIC)
endif()

if(JITPRIM_INSTALL)
    include(cmake/install.cmake)
endif()
if(JITPRIM_BUILD_PYTHON)
    add_subdirectory(python)
endif()
if(JITPRIM_BUILD_PROGRAMS)
    add_subdirectory(examples)
    add_subdirectory(bench)
endif()
if(JITPRIM_BUILD_TESTS)
    enable_testing()
    add_subdirectory(test)
endif()
