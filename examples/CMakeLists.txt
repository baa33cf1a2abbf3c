add_library(example_support STATIC device.c)
target_link_libraries(example_support PUBLIC jitprim CUDA::cuda_driver m)

add_executable(row_sums row_sums.c)
target_link_libraries(row_sums PRIVATE example_support)

add_executable(moving_averages moving_averages.c)
target_link_libraries(moving_averages PRIVATE example_support)

add_executable(sales_graph sales_graph.c)
target_link_libraries(sales_graph PRIVATE example_support)

add_executable(pagerank pagerank.c edge_list.c)
target_link_libraries(pagerank PRIVATE example_support cccl.c.parallel)
