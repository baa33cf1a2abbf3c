add_executable(pagerank pagerank.c edge_list.c)
target_link_libraries(pagerank PRIVATE cccl.c.parallel CUDA::cuda_driver m)
