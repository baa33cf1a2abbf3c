// CUB's top-k of floats with their indices, for ranking.py. It is given the easiest job: results in any order, and any
// choice among equal items.
#include <cub/device/device_batched_topk.cuh>
#include <cub/device/device_topk.cuh>

#include <cuda/iterator>

namespace {

namespace execution = cuda::execution;

// The batched form chooses its kernel by a bound on the length.
template <int longest>
cudaError_t of_rows(void* scratch, size_t& bytes, const float* in, int64_t rows, int length, int k, float* out,
                    int64_t* indices, cudaStream_t stream) {
    const auto needs = execution::require(execution::determinism::not_guaranteed, execution::tie_break::unspecified,
                                          execution::output_ordering::unsorted);
    const auto each_row = [](auto first, int64_t step) {
        return cuda::make_strided_iterator(cuda::make_counting_iterator(first), step);
    };
    return cub::DeviceBatchedTopK::MaxPairs(scratch, bytes, each_row(in, length), each_row(out, k),
                                            cuda::make_constant_iterator(cuda::make_counting_iterator(int64_t{0})),
                                            each_row(indices, k),
                                            cuda::args::immediate{length, cuda::args::bounds<1, longest>()},
                                            cuda::args::immediate{k, cuda::args::bounds<1, 64>()}, rows,
                                            cuda::std::execution::env{cuda::stream_ref{stream}, needs});
}

} // namespace

// With null `scratch`, this only stores its size. Several rows have at most 2^17 items each, and a k of at most 64.
extern "C" int cub_top_k(void* scratch, size_t* bytes, const float* in, int64_t rows, int length, int k, float* out,
                         int64_t* indices, cudaStream_t stream) {
    if (length <= 1 << 17) {
        const auto run = length <= 128 ? of_rows<128> : length <= 4096 ? of_rows<4096> : of_rows<1 << 17>;
        return run(scratch, *bytes, in, rows, length, k, out, indices, stream);
    }
    const auto needs = execution::require(execution::determinism::not_guaranteed, execution::output_ordering::unsorted);
    return cub::DeviceTopK::MaxPairs(scratch, *bytes, in, out, cuda::make_counting_iterator(int64_t{0}), indices,
                                     length, k, cuda::std::execution::env{cuda::stream_ref{stream}, needs});
}
