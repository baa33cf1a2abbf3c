/* The takings of each shop from its large sales, day after day, as one CUDA graph.
 *
 * The graph selects the large sales, sorts them by shop, and sums each shop's. Every step takes its count from device
 * memory, so the host waits for none of them, and one graph serves days with any number of sales. */
#include "device.h"

#include <jitprim/jitprim.h>

#include <stdio.h>
#include <stdlib.h>

enum { most_sales = 20000, shop_count = 300, large_amount = 500 };

typedef struct counts {
    int32_t sales;
    int32_t large_sales;
    int32_t shops_with_any;
} counts;

/* Two arrays in device memory, with room for `most_sales`. */
typedef struct table {
    int32_t* shops;
    int32_t* amounts;
} table;

typedef struct pipeline {
    table sales;
    table large;
    table sorted;
    table takings;
    counts* counts;
} pipeline;

static const char* const is_large =
    "struct sale { int shop, amount; };\n"
    "extern \"C\" __device__ void is_large(const int* least, const sale* one, bool* result) {\n"
    "    *result = one->amount >= *least;\n"
    "}\n";

static cccl_iterator_t integers(const int32_t* array) {
    return jitprim_array(array, CCCL_INT32);
}

/* Each `count` is only a bound here. jitprim_first() says where the real one will be. */
static void enqueue(const pipeline* data, CUstream stream) {
    const jitprim_env env = {.stream = stream};
    const int32_t least = large_amount;
    const cccl_iterator_t sale_parts[] = {integers(data->sales.shops), integers(data->sales.amounts)};
    const cccl_iterator_t large_parts[] = {integers(data->large.shops), integers(data->large.amounts)};
    const cccl_iterator_t sales = jitprim_zip(sale_parts, 2);
    const jitprim_select_args select = {
        .in = jitprim_first(&sales, &data->counts->sales, CCCL_INT32),
        .count = most_sales,
        .out = jitprim_zip(large_parts, 2),
        .count_out = integers(&data->counts->large_sales),
        .predicate = jitprim_with_state(jitprim_source("is_large", is_large), &least, jitprim_type(CCCL_INT32)),
    };
    require_jitprim(jitprim_select(NULL, &select, &env));

    const cccl_iterator_t sorted_shops = integers(data->sorted.shops);
    const jitprim_radix_sort_args sort = {
        .keys = jitprim_first(&large_parts[0], &data->counts->large_sales, CCCL_INT32),
        .count = most_sales,
        .keys_out = sorted_shops,
        .values = large_parts[1],
        .values_out = integers(data->sorted.amounts),
    };
    require_jitprim(jitprim_radix_sort(NULL, &sort, &env));

    const jitprim_reduce_by_key_args sum = {
        .keys = jitprim_first(&sorted_shops, &data->counts->large_sales, CCCL_INT32),
        .in = integers(data->sorted.amounts),
        .count = most_sales,
        .keys_out = integers(data->takings.shops),
        .out = integers(data->takings.amounts),
        .count_out = integers(&data->counts->shops_with_any),
        .op = jitprim_builtin(CCCL_PLUS),
    };
    require_jitprim(jitprim_reduce_by_key(NULL, &sum, &env));
}

static CUgraphExec capture(const pipeline* data, CUstream stream) {
    CUgraph graph = NULL;
    CUgraphExec instance = NULL;
    CUDA(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    enqueue(data, stream);
    CUDA(cuStreamEndCapture(stream, &graph));
    CUDA(cuGraphInstantiate(&instance, graph, 0));
    CUDA(cuGraphDestroy(graph));
    return instance;
}

/* Makes up a day's sales, replays the graph, and returns whether its takings are those of a plain loop. */
static bool run_day(const pipeline* data, CUgraphExec graph, CUstream stream, int32_t sales) {
    static int32_t shops[most_sales];
    static int32_t amounts[most_sales];
    int32_t expected[shop_count] = {0};
    for (int32_t sale = 0; sale < sales; ++sale) {
        shops[sale] = (sale * 7919 + sales) % shop_count;
        amounts[sale] = (sale * 7477 + sales) % 997;
        expected[shops[sale]] += amounts[sale] >= large_amount ? amounts[sale] : 0;
    }
    CUDA(cuMemcpyHtoDAsync((CUdeviceptr)data->sales.shops, shops, sizeof shops, stream));
    CUDA(cuMemcpyHtoDAsync((CUdeviceptr)data->sales.amounts, amounts, sizeof amounts, stream));
    CUDA(cuMemcpyHtoDAsync((CUdeviceptr)&data->counts->sales, &sales, sizeof sales, stream));
    CUDA(cuGraphLaunch(graph, stream));
    require_jitprim(jitprim_check(stream));

    counts found = {0};
    copy_to_host(&found, data->counts, sizeof found);
    copy_to_host(shops, data->takings.shops, sizeof shops);
    copy_to_host(amounts, data->takings.amounts, sizeof amounts);
    printf("%d sales: %d are large, in %d shops.\n", found.sales, found.large_sales, found.shops_with_any);
    int32_t row = 0;
    for (int32_t shop = 0; shop < shop_count; ++shop) {
        if (expected[shop] != 0 && (shops[row] != shop || amounts[row++] != expected[shop]))
            return false;
    }
    return row == found.shops_with_any;
}

static table new_table(void) {
    static const int32_t zeros[most_sales];
    return (table){copy_to_device(zeros, sizeof zeros), copy_to_device(zeros, sizeof zeros)};
}

int main(void) {
    use_first_device();
    const counts none = {0};
    const pipeline data = {new_table(), new_table(), new_table(), new_table(), copy_to_device(&none, sizeof none)};
    CUstream stream = NULL;
    CUDA(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    CUgraphExec graph = capture(&data, stream);

    const int32_t days[] = {12000, 40, most_sales, 0, 700};
    bool agrees = true;
    for (size_t day = 0; day < sizeof days / sizeof *days; ++day)
        agrees &= run_day(&data, graph, stream, days[day]);
    CUDA(cuGraphExecDestroy(graph));
    CUDA(cuStreamDestroy(stream));
    puts(agrees ? "All takings agree with the CPU's." : "Some takings are wrong.");
    return agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}
