// This is only compiled. test/device/warp_kernel.cu runs the same call.
#include <jitprim/warp_reduce.cuh>

__global__ void sum_sevens(float* values) {
    const float value = values[threadIdx.x];
#include "algorithms_3.inc"
    values[threadIdx.x] = total;
}
