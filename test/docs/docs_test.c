/* Runs the manual's C code, each piece on the variables that it takes for granted. */
#include "device.h"

#include "README_1.inc"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define jitprim_X jitprim_reduce
#define jitprim_X_args jitprim_reduce_args
#define jitprim_X_compile jitprim_reduce_compile
#include "api_1.inc"

#define ON_DEVICE(type, ...) copy_to_device((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
#define EXPECT(array, type, ...) expect(__func__, array, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static void expect(const char* piece, const void* on_device, const void* expected, size_t bytes) {
    char actual[64];
    copy_to_host(actual, on_device, bytes);
    if (memcmp(actual, expected, bytes) != 0) {
        fprintf(stderr, "%s gives a wrong result\n", piece);
        exit(1);
    }
}

static void first_example(void) {
    float* sums = ON_DEVICE(float, -1, -1, -1);
    require_jitprim(sum_rows(ON_DEVICE(float, 1, 2, 3), ON_DEVICE(int64_t, 0, 2, 2, 3), 3, sums));
    EXPECT(sums, float, 3, 0, 3);
}

static void owned_plan(CUdevice device) {
    int major = 0;
    CUDA(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    if (major != 9) {
        puts("Left out: the example of a plan, which is for sm_90.");
        return;
    }
    const jitprim_reduce_args args = {.in = jitprim_counting(1, 1, CCCL_INT32),
                                      .count = 10,
                                      .out = jitprim_array(ON_DEVICE(int32_t, 0), CCCL_INT32),
                                      .op = jitprim_builtin(CCCL_PLUS)};
#include "api_2.inc"
    EXPECT(args.out.state, int32_t, 55);
}

static void argmax(void) {
    const uint64_t rows = 2, columns = 3;
    const float* scores = ON_DEVICE(float, 1, 5, 5, 2, 0, 9);
    int32_t* best_columns = ON_DEVICE(int32_t, -1, -1);
#include "algorithms_1.inc"
    require_jitprim(jitprim_segmented_reduce(NULL, &best_in_row, NULL));
    EXPECT(best_columns, int32_t, 1, 2);
}

static void segmented_scan(void) {
    int32_t* values = ON_DEVICE(int32_t, 1, 2, 3, 4, 5, 6, 7, 8);
    const int32_t* offsets = ON_DEVICE(int32_t, 0, 3, 5, 8);
#include "algorithms_2.inc"
    require_jitprim(jitprim_segmented_scan(NULL, &running_sums, NULL));
    EXPECT(values, int32_t, 0, 1, 3, 0, 4, 0, 6, 13);
}

static void source_operator(void) {
    const cccl_iterator_t ranges = jitprim_array_of(ON_DEVICE(float, 2, 3, 1, 2), jitprim_struct(8, 4));
#include "operators_1.inc"
    require_jitprim(
        jitprim_scan(NULL, &(jitprim_scan_args){.in = ranges, .count = 2, .out = ranges, .op = join}, NULL));
    EXPECT(ranges.state, float, 2, 3, 1, 3);
}

static void gather(void) {
    const float* rank_of_node = ON_DEVICE(float, 10, 20);
    const int32_t* source_of_edge = ON_DEVICE(int32_t, 1, 1, 0);
#include "operators_2.inc"
    const jitprim_transform_args copy = {.in = rank_of_edge,
                                         .count = 3,
                                         .out = jitprim_array(ON_DEVICE(float, 0, 0, 0), CCCL_FLOAT32),
                                         .op = jitprim_builtin(CCCL_IDENTITY)};
    require_jitprim(jitprim_transform(NULL, &copy, NULL));
    EXPECT(copy.out.state, float, 20, 20, 10);
}

static void rows(void) {
    const uint64_t table_length = 3, width = 2, bags = 2;
    const float* table = ON_DEVICE(float, 1, 2, 3, 4, 5, 6);
    const int32_t* indices = ON_DEVICE(int32_t, 2, 0, 1);
    const int32_t* offsets = ON_DEVICE(int32_t, 0, 1, 3);
    float* means = ON_DEVICE(float, 0, 0, 0, 0);
#include "rows_1.inc"
    require_jitprim(jitprim_segmented_reduce(NULL, &embedding_bags, NULL));
    EXPECT(means, float, 5, 6, 2, 3);
}

int main(void) {
    const CUdevice device = use_first_device();
    first_example();
    owned_plan(device);
    argmax();
    segmented_scan();
    source_operator();
    gather();
    rows();
    return 0;
}
