add_executable(has_gpu has_gpu.c)
target_link_libraries(has_gpu PRIVATE ${CMAKE_DL_LIBS})

# All that scripts/on-device needs.
add_custom_target(on_device DEPENDS has_gpu)

# The emulator relies on GCC's way of instrumenting memory accesses.
find_program(JITPRIM_EMULATOR_COMPILER g++)
if(boost_context_FOUND AND JITPRIM_EMULATOR_COMPILER)
    add_subdirectory(emulator)
    add_dependencies(on_device emulator)
else()
    message(STATUS "Boost.Context or g++ not found: the device tests will need a GPU")
endif()

add_subdirectory(fuzz)

if(NOT Catch2_FOUND)
    message(STATUS "Catch2 3 not found: the tests will not be built (scripts/test fetches it)")
    return()
endif()
list(APPEND CMAKE_MODULE_PATH "${Catch2_SOURCE_DIR}/extras")
include(Catch)

# Each public header must stand alone, twice over, in both languages.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/include/*.h")
foreach(header IN LISTS headers)
    foreach(extension c cpp)
        set(unit "${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.${extension}")
        file(CONFIGURE OUTPUT "${unit}" CONTENT "#include <${header}>\n#include <${header}>\ntypedef int not_empty;\n")
        list(APPEND header_units "${unit}")
        if(header MATCHES "^cccl/")
            set_source_files_properties("${unit}" PROPERTIES COMPILE_DEFINITIONS CCCL_C_EXPERIMENTAL)
        endif()
    endforeach()
endforeach()
add_library(headers_alone OBJECT ${header_units})
target_link_libraries(headers_alone PRIVATE jitprim_headers)
target_compile_options(headers_alone PRIVATE -Wpedantic)

add_test(NAME "the library exports what the headers declare"
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/host/check_exports.sh" "$<TARGET_FILE_DIR:jitprim>"
                 "${PROJECT_SOURCE_DIR}/include")

function(add_test_program name)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
    add_executable(${name}_tests ${sources} support/no_user_cache.cpp)
    target_include_directories(${name}_tests PRIVATE .)
    target_compile_definitions(${name}_tests PRIVATE JITPRIM_STORED_DIR="${CMAKE_CURRENT_SOURCE_DIR}/stored")
    target_link_libraries(${name}_tests PRIVATE Catch2::Catch2WithMain ZLIB::ZLIB "${JITPRIM_NVRTC}" ${ARGN})
    # A prebuilt Catch2 may need the newer libstdc++ that lies beside it, which the linker does not look at.
    target_link_options(${name}_tests PRIVATE LINKER:--allow-shlib-undefined)
    # Some distributions bind all symbols at the start. Doing so everywhere shows any function that the emulator lacks.
    target_link_options(${name}_tests PRIVATE LINKER:-z,now)
    # Tests are slow to compile and quick to run.
    target_compile_options(${name}_tests PRIVATE -O1)
endfunction()

# These use the real compilers and need no GPU.
add_test_program(host cccl.c.parallel ${CMAKE_DL_LIBS})
target_compile_definitions(host_tests PRIVATE JITPRIM_CUDA_INCLUDE_DIR="${cuda_include_dir}"
                                              JITPRIM_CCCL_INCLUDE_DIR="${cuda_include_dir}/cccl"
                                              JITPRIM_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")
catch_discover_tests(host_tests PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:")

# These run on the GPU, or else on the emulator.
add_test_program(device cccl.c.parallel CUDA::cuda_driver "${JITPRIM_NVJITLINK}")
set(warp_kernel "${CMAKE_CURRENT_SOURCE_DIR}/device/warp_kernel.cu")
set(warp_fatbin "${CMAKE_CURRENT_BINARY_DIR}/warp_kernel.fatbin")
add_custom_command(
    OUTPUT "${warp_fatbin}"
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" --fatbin -arch=sm_75 --Werror all-warnings "-I${PROJECT_SOURCE_DIR}/include"
            -MD -MF "${warp_fatbin}.d" -o "${warp_fatbin}" "${warp_kernel}"
    DEPENDS "${warp_kernel}"
    DEPFILE "${warp_fatbin}.d"
    VERBATIM)
target_sources(device_tests PRIVATE "${warp_fatbin}")
target_compile_definitions(
    device_tests PRIVATE JITPRIM_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include" JITPRIM_WARP_KERNEL_SOURCE="${warp_kernel}"
                         JITPRIM_WARP_KERNEL_FATBIN="${warp_fatbin}")
# The tests stay out of the user's disk cache.
set(on_device env JITPRIM_CACHE_DISABLE=1 "${PROJECT_SOURCE_DIR}/scripts/on-device" "${PROJECT_BINARY_DIR}")
set_target_properties(device_tests PROPERTIES CROSSCOMPILING_EMULATOR "${on_device}")
add_dependencies(device_tests on_device)
set(device_properties LABELS device SKIP_REGULAR_EXPRESSION "SKIPPED:")
catch_discover_tests(device_tests TEST_SPEC "~[big]~[alone]" PROPERTIES ${device_properties})
catch_discover_tests(device_tests TEST_SPEC "[alone]" PROPERTIES ${device_properties} RUN_SERIAL ON)
# Together these would fill any GPU, so they take turns, and start early.
catch_discover_tests(device_tests TEST_SPEC "[big]" PROPERTIES ${device_properties} RESOURCE_LOCK gpu_memory COST 500)

# The other ABI has the same names, so it needs a program of its own.
add_test_program(cccl_1_2 cccl.c.parallel-1.2 CUDA::cuda_driver)
set_target_properties(cccl_1_2_tests PROPERTIES CROSSCOMPILING_EMULATOR "${on_device}")
add_dependencies(cccl_1_2_tests on_device)
catch_discover_tests(cccl_1_2_tests PROPERTIES ${device_properties})
# scripts/check-install runs this. Here it is only compiled, for the linter.
add_library(consumer_1_2 OBJECT consumer/row_sums_1_2.c)
target_include_directories(consumer_1_2 PRIVATE ../examples)
target_link_libraries(consumer_1_2 PRIVATE cccl.c.parallel-1.2)

add_executable(fresh_process fresh_process.cpp support/no_user_cache.cpp)
target_include_directories(fresh_process PRIVATE .)
target_link_libraries(fresh_process PRIVATE cccl.c.parallel CUDA::cuda_driver)
add_library(range_printer MODULE range_printer.c)
target_link_libraries(range_printer PRIVATE jitprim_headers)

# add_fresh_test(<title> <argument of fresh_process> <command to run it under>...)
function(add_fresh_test title check)
    add_test(NAME "${title}" COMMAND ${ARGN} env JITPRIM_CACHE_DISABLE=1 $<TARGET_FILE:fresh_process> ${check})
endfunction()
add_fresh_test("a child can run what its parent compiled" compile_then_fork ${on_device})
add_fresh_test("a static destructor may clean up" clean_up_at_exit ${on_device})
add_fresh_test("each call is an NVTX range" make_calls ${on_device} env NVTX_INJECTION64_PATH=$<TARGET_FILE:range_printer>)
set_tests_properties("each call is an NVTX range" PROPERTIES PASS_REGULAR_EXPRESSION "^scan\\(\\)reduce\\(\\)")
if(JITPRIM_DRIVER_STUB)
    add_fresh_test("a stub for a driver gets advice" stub_driver env LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/stub)
endif()
if(TARGET emulator)
    add_fresh_test("an old driver gets advice" old_driver env JITPRIM_EMULATE=1 JITPRIM_EMULATOR_DRIVER_VERSION=11040
                   ${on_device})
endif()

if(JITPRIM_BUILD_PROGRAMS)
    add_subdirectory(docs)
    add_test(NAME "the example row_sums" COMMAND ${on_device} $<TARGET_FILE:row_sums>)
    set_tests_properties("the example row_sums" PROPERTIES LABELS device PASS_REGULAR_EXPRESSION "^6 0 9 21\n$")
    add_test(NAME "the example moving_averages" COMMAND ${on_device} $<TARGET_FILE:moving_averages>)
    set_tests_properties("the example moving_averages" PROPERTIES LABELS device)
    add_test(NAME "the example sales_graph" COMMAND ${on_device} $<TARGET_FILE:sales_graph>)
    set_tests_properties("the example sales_graph" PROPERTIES LABELS device)
    add_executable(print_edges print_edges.c ../examples/edge_list.c)
    target_include_directories(print_edges PRIVATE ../examples)
    target_link_libraries(print_edges PRIVATE example_support)
    add_test(NAME "the example pagerank reads the right graph or says why not"
             COMMAND ${on_device} "${CMAKE_CURRENT_SOURCE_DIR}/check_edge_lists.sh" $<TARGET_FILE:print_edges>)
endif()

if(JITPRIM_PYTHON)
    set(pytest env PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1
               "${JITPRIM_PYTHON}" -m pytest -q -rs -p no:cacheprovider)
    # These take as long as all the other tests together, so they get half of the cores. Each part also holds its
    # own copy of every array library on the GPU, which limits their number.
    execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/cores" OUTPUT_VARIABLE cores OUTPUT_STRIP_TRAILING_WHITESPACE)
    math(EXPR parts "(${cores} + 1) / 2")
    if(parts GREATER 8)
        set(parts 8)
    endif()
    foreach(part RANGE 1 ${parts})
        set(title "the Python package, part ${part} of ${parts}")
        add_test(NAME "${title}"
                 COMMAND ${on_device} ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/python" --part=${part}/${parts})
        set_tests_properties("${title}" PROPERTIES LABELS device COST 1000)
    endforeach()
    # The emulator replaces NVRTC too, so that the source which Python writes would never meet the real one.
    add_test(NAME "Python compiles with the real compilers"
             COMMAND env JITPRIM_CACHE_DISABLE=1 ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/python/test_plans.py"
                     "${CMAKE_CURRENT_SOURCE_DIR}/python/test_operator_types.py" -k target)
    add_test(NAME "the example ctypes_binding"
             COMMAND ${on_device} "${JITPRIM_PYTHON}" "${PROJECT_SOURCE_DIR}/examples/ctypes_binding.py"
                     $<TARGET_FILE:jitprim>)
    add_test(NAME "the example graph_attention reads the right graph or says why not"
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_edge_lists.sh" "${JITPRIM_PYTHON}" -S
                     "${PROJECT_SOURCE_DIR}/examples/edge_list.py")
    set_tests_properties("the example ctypes_binding" PROPERTIES LABELS device)
endif()
