# A project of someone else's, which scripts/check-install builds beside a copy of examples/.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C)

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(jitprim GIT_REPOSITORY "${REPOSITORY}" GIT_TAG "${COMMIT}")
    FetchContent_MakeAvailable(jitprim)
else()
    find_package(jitprim 0.1 REQUIRED)
endif()
find_package(CUDAToolkit REQUIRED)

add_executable(row_sums row_sums.c device.c)
target_link_libraries(row_sums PRIVATE jitprim::jitprim CUDA::cuda_driver)

add_executable(pagerank pagerank.c edge_list.c device.c)
target_link_libraries(pagerank PRIVATE cccl.c.parallel CUDA::cuda_driver m)

add_executable(row_sums_1_2 row_sums_1_2.c device.c)
target_link_libraries(row_sums_1_2 PRIVATE jitprim::cccl.c.parallel-1.2 CUDA::cuda_driver)
