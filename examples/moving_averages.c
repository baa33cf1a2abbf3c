/* Exponential moving averages of many series of very different lengths, in one segmented scan.
 *
 * A step turns the average y into (1 - weight) * y + weight * x. That is an affine map of y, and composing such maps is
 * associative. A series starts from the map that ignores y and gives its first value, so each prefix is a constant map,
 * whose value is the average. */
#include "device.h"

#include <jitprim/jitprim.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct affine {
    float scale;
    float shift;
} affine;

static const char* const maps =
    "struct affine { float scale, shift; };\n"
    "extern \"C\" __device__ void start(const float* first, affine* map) { *map = {0, *first}; }\n"
    "extern \"C\" __device__ void step(const float* weight, const float* value, affine* map) {\n"
    "    *map = {1 - *weight, *weight * *value};\n"
    "}\n"
    "extern \"C\" __device__ void compose(const affine* first, const affine* then, affine* both) {\n"
    "    *both = {first->scale * then->scale, first->shift * then->scale + then->shift};\n"
    "}\n"
    "extern \"C\" __device__ void average(const affine* map, float* result) { *result = map->shift; }\n";

static CUresult smooth(const float* values, const int64_t* starts, uint64_t series, float weight, float* averages) {
    const cccl_iterator_t in = jitprim_array(values, CCCL_FLOAT32);
    const jitprim_segments segments = jitprim_offsets(starts, CCCL_INT64, series);
    const jitprim_segmented_scan_args args = {
        .in = in,
        .segments = segments,
        .out = jitprim_array(averages, CCCL_FLOAT32),
        .op = jitprim_source("compose", maps),
        .device_init = jitprim_gather(&in, &segments.begins),
        .accumulator = JITPRIM_STRUCT(affine),
        .convert = {.from_item = jitprim_with_state(jitprim_source("step", maps), &weight, jitprim_type(CCCL_FLOAT32)),
                    .from_init = jitprim_source("start", maps),
                    .to_output = jitprim_source("average", maps)},
    };
    return jitprim_segmented_scan(NULL, &args, NULL);
}

/* The largest difference from the plain recurrence, or NaN. */
static double largest_error(const float* values, const int64_t* starts, int series, float weight,
                            const float* averages) {
    double largest = 0;
    for (int one = 0; one < series; ++one) {
        double average = 0;
        for (int64_t item = starts[one]; item < starts[one + 1]; ++item) {
            average += (item == starts[one] ? 1 : weight) * (values[item] - average);
            const double error = fabs(average - averages[item]);
            largest = error > largest || isnan(error) ? error : largest;
        }
    }
    return largest;
}

int main(void) {
    enum { series = 2000, longest = 200000 };
    const float weight = 0.05F;

    /* A few series hold most of the values, and the last ones are empty. */
    int64_t starts[series + 1] = {0};
    for (int one = 0; one < series; ++one)
        starts[one + 1] = starts[one] + (int64_t)(longest / pow(one + 1, 1.62));
    const size_t count = (size_t)starts[series];
    const size_t bytes = count * sizeof(float);
    float* values = allocate(count, sizeof(float));
    float* averages = allocate(count, sizeof(float));
    for (size_t item = 0; item < count; ++item)
        values[item] = (float)(sin((double)item / 500) + (double)(item * 7919 % 101) / 100);

    use_first_device();
    float* device_averages = copy_to_device(averages, bytes);
    require_jitprim(
        smooth(copy_to_device(values, bytes), copy_to_device(starts, sizeof starts), series, weight, device_averages));
    copy_to_host(averages, device_averages, bytes);

    const double error = largest_error(values, starts, series, weight, averages);
    printf("%d series of 0 to %d values: the averages differ from the CPU's by at most %.1e.\n", series, longest,
           error);
    free(values);
    free(averages);
    return error < 1e-5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
