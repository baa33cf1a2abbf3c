/* The sums of the rows of a ragged matrix, in one call. */
#include "device.h"

#include <jitprim/jitprim.h>

#include <stdio.h>

static CUresult sum_rows(const float* values, const int64_t* row_starts, uint64_t rows, float* sums) {
    const jitprim_segmented_reduce_args args = {
        .in = jitprim_array(values, CCCL_FLOAT32),
        .segments = jitprim_offsets(row_starts, CCCL_INT64, rows),
        .out = jitprim_array(sums, CCCL_FLOAT32),
        .op = jitprim_builtin(CCCL_PLUS),
    };
    return jitprim_segmented_reduce(NULL, &args, NULL);
}

int main(void) {
    enum { rows = 4 };
    const float values[] = {1, 2, 3, 4, 5, 6, 7, 8};
    const int64_t row_starts[rows + 1] = {0, 3, 3, 5, 8};
    float sums[rows] = {0};

    use_first_device();
    float* device_sums = copy_to_device(sums, sizeof sums);
    require_jitprim(sum_rows(copy_to_device(values, sizeof values), copy_to_device(row_starts, sizeof row_starts), rows,
                             device_sums));
    copy_to_host(sums, device_sums, sizeof sums);
    printf("%g %g %g %g\n", sums[0], sums[1], sums[2], sums[3]);
    return 0;
}
