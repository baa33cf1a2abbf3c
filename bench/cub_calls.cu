#include "cub_calls.hpp"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>

namespace {

struct IsBelow {
    int limit;
    __device__ bool operator()(int item) const { return item < limit; }
};

} // namespace

int cub_select(void* temp, size_t* temp_bytes, const int* in, int count, int limit, int* out, int* count_out) {
    return cub::DeviceSelect::If(temp, *temp_bytes, in, out, count_out, count, IsBelow{limit});
}

int cub_sum_by_key(void* temp, size_t* temp_bytes, const int* keys, const unsigned* in, int count, int* keys_out,
                   unsigned* out, int* count_out) {
    return cub::DeviceReduce::ReduceByKey(temp, *temp_bytes, keys, keys_out, in, out, count_out, cuda::std::plus<>{},
                                          count);
}
