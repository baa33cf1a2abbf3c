# Cuts the C and CUDA code out of the manual: the second such block of api.md becomes api_2.inc.

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
file(STRINGS docs_test.c included REGEX "\\.inc")
file(STRINGS docs_kernel.cu included_by_kernel REGEX "\\.inc")
foreach(page IN LISTS pages)
    cmake_path(GET page STEM name)
    file(READ "${page}" rest)
    set(number 0)
    while(rest MATCHES "```(c|cuda)\n([^`]*)```(.*)")
        math(EXPR number "${number} + 1")
        set(code "${CMAKE_MATCH_2}")
        set(rest "${CMAKE_MATCH_3}")
        file(CONFIGURE OUTPUT ${name}_${number}.inc CONTENT "@code@" @ONLY)
        if(NOT "${included} ${included_by_kernel}" MATCHES "\"${name}_${number}\\.inc")
            message(SEND_ERROR "No file in test/docs includes ${name}_${number}.inc, from ${page}")
        endif()
    endwhile()
endforeach()

add_custom_command(
    OUTPUT docs_kernel.ptx
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" --ptx -arch=sm_75 --Werror all-warnings "-I${PROJECT_SOURCE_DIR}/include" -I.
            -MD -MF docs_kernel.d -o docs_kernel.ptx "${CMAKE_CURRENT_SOURCE_DIR}/docs_kernel.cu"
    DEPENDS docs_kernel.cu
    DEPFILE docs_kernel.d
    VERBATIM)

add_executable(docs_test docs_test.c docs_kernel.ptx)
target_include_directories(docs_test PRIVATE "${PROJECT_SOURCE_DIR}/examples")
target_include_directories(docs_test SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(docs_test PRIVATE example_support)
add_test(NAME "the C code in the manual" COMMAND ${on_device} $<TARGET_FILE:docs_test>)
set_tests_properties("the C code in the manual" PROPERTIES LABELS device)
