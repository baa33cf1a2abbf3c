# The library's sources with compilers that do nothing, so that a whole build takes microseconds.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(JITPRIM_SANITIZE MATCHES fuzzer)
    add_executable(fuzz ${sources} $<TARGET_OBJECTS:jitprim_objects> $<TARGET_OBJECTS:jitprim>)
    target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz PRIVATE ${fmt_target} Threads::Threads ${CMAKE_DL_LIBS})
else()
    # Any other build only checks that it compiles.
    add_library(fuzz OBJECT ${sources})
endif()
target_include_directories(fuzz PRIVATE .. ../../src)
target_compile_definitions(fuzz PRIVATE CCCL_C_EXPERIMENTAL=1)
target_link_libraries(fuzz PRIVATE jitprim_headers ZLIB::ZLIB)
