# The native half of the Python package. A wheel gets it with a copy of the library. Any other build leaves a package
# that can be imported from python/ in the build folder.

find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
if(Python_FOUND)
    execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    find_package(nanobind CONFIG QUIET)
    # A version in find_package() would refuse the next major one.
    if(nanobind_VERSION VERSION_LESS 2.10.2)
        set(nanobind_FOUND FALSE)
    endif()
endif()
if(NOT nanobind_FOUND AND SKBUILD)
    message(FATAL_ERROR "The wheel needs Python's headers (Debian: python3-dev) and nanobind 2.10.2 or later.")
elseif(NOT nanobind_FOUND)
    message(STATUS "Python's headers or nanobind 2.10.2 not found: the Python package will not be built")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
# nanobind uses the stable ABI from Python 3.12 on. An older Python gets a module of its own.
nanobind_add_module(_core STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(_core PRIVATE jitprim fmt::fmt-header-only ${CMAKE_DL_LIBS})
# Its code is not ours to keep free of warnings.
foreach(library nanobind-static nanobind-static-abi3)
    if(TARGET ${library})
        target_compile_options(${library} PRIVATE -w)
    endif()
endforeach()

include(../cmake/cccl-shims.cmake)

if(SKBUILD)
    set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN")
    install(TARGETS _core DESTINATION jitprim)
    install(TARGETS jitprim LIBRARY DESTINATION jitprim NAMELINK_SKIP)
    return()
endif()

set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/jitprim")
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/jitprim")
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" jitprim/*.py jitprim/device)
foreach(module IN LISTS modules)
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${module}" "${CMAKE_CURRENT_BINARY_DIR}/${module}" SYMBOLIC)
endforeach()
set(JITPRIM_PYTHON "${Python_EXECUTABLE}" PARENT_SCOPE)
