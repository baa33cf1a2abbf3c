# Finds a package, or with JITPRIM_FETCH fetches it into the build folder: prebuilt from conda-forge where a conda tool
# is installed, and otherwise as source from its makers.

include(FetchContent)
find_program(JITPRIM_CONDA NAMES micromamba mamba conda)

# jitprim_find(<find_package arguments> FROM_CONDA <package> [FROM_GIT <repository> <tag>])
macro(jitprim_find name)
    cmake_parse_arguments(wanted "" "FROM_CONDA" "FROM_GIT" ${ARGN})
    set(fetched "${JITPRIM_FETCH_DIR}/${name}")
    list(APPEND CMAKE_PREFIX_PATH "${fetched}")
    find_package(${name} ${wanted_UNPARSED_ARGUMENTS} QUIET)
    if(NOT ${name}_FOUND AND JITPRIM_FETCH AND JITPRIM_CONDA)
        message(STATUS "Fetching ${wanted_FROM_CONDA} from conda-forge")
        execute_process(COMMAND "${JITPRIM_CONDA}" create --yes --quiet --prefix "${fetched}" --override-channels
                                --channel conda-forge "${wanted_FROM_CONDA}")
        find_package(${name} ${wanted_UNPARSED_ARGUMENTS} QUIET)
    endif()
    if(NOT ${name}_FOUND AND JITPRIM_FETCH AND wanted_FROM_GIT)
        list(GET wanted_FROM_GIT 0 repository)
        list(GET wanted_FROM_GIT 1 tag)
        message(STATUS "Fetching ${name} ${tag} from ${repository}")
        FetchContent_Declare(${name} GIT_REPOSITORY "${repository}" GIT_TAG "${tag}" GIT_SHALLOW ON SYSTEM)
        FetchContent_MakeAvailable(${name})
        set(${name}_FOUND TRUE)
    endif()
endmacro()
