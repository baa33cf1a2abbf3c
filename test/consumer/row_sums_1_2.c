/* The sums of row_sums.c, one row at a time, through the ABI of cuda-cccl 1.2. */
#include "device.h"

#include <cccl/c/reduce.h>
#include <jitprim/helpers.h>
#include <stdio.h>

int main(void) {
    const int values[] = {1, 2, 3, 4, 5, 6, 7, 8}, starts[] = {0, 3, 3, 5, 8};
    int sums[4] = {0}, major = 0, minor = 0;
    const CUdevice device = use_first_device();
    CUDA(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    CUDA(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    const int* in = copy_to_device(values, sizeof values);
    const int* out = copy_to_device(sums, sizeof sums);
    static const char zeros[1 << 16];
    void* temp = copy_to_device(zeros, sizeof zeros);
    size_t temp_bytes = sizeof zeros;

    const cccl_op_t plus = jitprim_builtin(CCCL_PLUS);
    cccl_device_reduce_build_result_t build;
    require_jitprim(cccl_device_reduce_build(&build, jitprim_array(in, CCCL_INT32), jitprim_array(out, CCCL_INT32),
                                             plus, jitprim_type(CCCL_INT32), CCCL_NO_INIT, CCCL_RUN_TO_RUN, major,
                                             minor, NULL, NULL, NULL, NULL));
    for (int row = 0; row < 4; ++row) {
        require_jitprim(cccl_device_reduce(build, temp, &temp_bytes, jitprim_array(in + starts[row], CCCL_INT32),
                                           jitprim_array(out + row, CCCL_INT32),
                                           (uint64_t)(starts[row + 1] - starts[row]), plus, (cccl_value_t){0}, NULL));
    }
    copy_to_host(sums, out, sizeof sums);
    printf("%d %d %d %d\n", sums[0], sums[1], sums[2], sums[3]);
    return 0;
}
