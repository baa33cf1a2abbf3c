/* PageRank as one segmented reduce per iteration, through the cccl.c.parallel ABI.
 *
 * A node's new rank sums what flows along its incoming edges. With the edges sorted by target, each node is a segment,
 * and an iterator gathers the flow of each edge from its source's rank. In-degrees differ by orders of magnitude,
 * which is what segmented reduce balances.
 *
 * Usage: pagerank [EDGE_LIST] */
#include "device.h"
#include "edge_list.h"

#include <cccl/c/segmented_reduce.h>
#include <cccl/c/serialization.h>
#include <jitprim/jitprim.h>

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DAMPING 0.85
#define TOLERANCE 1e-10 /* on the sum of all changes in one iteration */

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* The nodes that appear in an edge, numbered in the order of their labels. */
typedef struct graph {
    size_t nodes;
    size_t edges;
    uint64_t* labels;
    int64_t* first_edge; /* where each node's incoming edges begin, and then the number of edges */
    uint32_t* sources;   /* by edge */
    double* shares;      /* the part of a node's rank that each outgoing edge carries: 0 if it has none */
} graph;

static int compare_labels(const void* left, const void* right) {
    return (*(const uint64_t*)left > *(const uint64_t*)right) - (*(const uint64_t*)left < *(const uint64_t*)right);
}

static size_t node_of(const graph* g, uint64_t label) {
    return (size_t)((uint64_t*)bsearch(&label, g->labels, g->nodes, sizeof label, compare_labels) - g->labels);
}

static graph sort_by_target(edge_list list) {
    graph g = {.edges = list.count, .labels = allocate(list.count, sizeof(edge))};
    memcpy(g.labels, list.edges, list.count * sizeof(edge));
    qsort(g.labels, 2 * list.count, sizeof(uint64_t), compare_labels);
    for (size_t index = 0; index < 2 * list.count; ++index) {
        if (index == 0 || g.labels[index] != g.labels[g.nodes - 1])
            g.labels[g.nodes++] = g.labels[index];
    }
    if (g.nodes == 0 || g.nodes > UINT32_MAX)
        errx(1, "this example takes 1 to 2^32 - 1 nodes, and the graph has %zu", g.nodes);

    g.first_edge = allocate(g.nodes + 1, sizeof(int64_t));
    g.sources = allocate(g.edges, sizeof(uint32_t));
    g.shares = allocate(g.nodes, sizeof(double));
    for (size_t index = 0; index < g.edges; ++index) {
        ++g.first_edge[node_of(&g, list.edges[index].to)];
        ++g.shares[node_of(&g, list.edges[index].from)];
    }
    for (size_t node = 0; node < g.nodes; ++node) {
        g.first_edge[node + 1] += g.first_edge[node];
        g.shares[node] = g.shares[node] == 0 ? 0 : DAMPING / g.shares[node];
    }
    for (size_t index = g.edges; index-- > 0;)
        g.sources[--g.first_edge[node_of(&g, list.edges[index].to)]] = (uint32_t)node_of(&g, list.edges[index].from);
    free(list.edges);
    return g;
}

/* The iterator's state, as the device code below declares it. */
typedef struct gather {
    const uint32_t* sources;
    double* ranks;
    const double* shares;
} gather;

static const char gather_source[] =
    "struct gather { const unsigned* source; const double* ranks; const double* shares; };\n"
    "extern \"C\" __device__ void skip_edges(gather* it, const unsigned long long* count) { it->source += *count; }\n"
    "extern \"C\" __device__ void read_flow(const gather* it, double* flow) {\n"
    "    *flow = it->ranks[*it->source] * it->shares[*it->source];\n"
    "}\n";

static const cccl_type_info float64 = {sizeof(double), sizeof(double), CCCL_FLOAT64};
static const cccl_type_info int64 = {sizeof(int64_t), sizeof(int64_t), CCCL_INT64};
static const cccl_op_t plus = {.type = CCCL_PLUS};

static cccl_iterator_t array(const void* address, cccl_type_info type) {
    return (cccl_iterator_t){.type = CCCL_POINTER, .value_type = type, .state = (void*)address};
}

static cccl_iterator_t flows(gather* state) {
    return (cccl_iterator_t){.size = sizeof(gather),
                             .alignment = _Alignof(gather),
                             .type = CCCL_ITERATOR,
                             .advance = {.name = "skip_edges",
                                         .code = gather_source,
                                         .code_size = strlen(gather_source),
                                         .code_type = CCCL_OP_CPP_SOURCE},
                             .dereference = {.name = "read_flow"},
                             .value_type = float64,
                             .state = state};
}

/* Compiling needs only types, so a program can do it on a build machine and ship the blob. This one writes the blob and
 * reads it back. */
static cccl_device_segmented_reduce_build_result_t compile_and_round_trip(int major, int minor, size_t* blob_size) {
    cccl_device_segmented_reduce_build_result_t build;
    const cccl_value_t init = {float64, NULL};
    require_jitprim(cccl_device_segmented_reduce_compile(&build, flows(NULL), array(NULL, float64), array(NULL, int64),
                                                         array(NULL, int64), plus, init, major, minor, NULL, NULL, NULL,
                                                         NULL, NULL));
    void* blob = NULL;
    require_jitprim(cccl_device_segmented_reduce_serialize(&build, &blob, blob_size));
    require_jitprim(cccl_device_segmented_reduce_cleanup(&build));
    require_jitprim(cccl_device_segmented_reduce_deserialize(&build, blob, *blob_size));
    cccl_serialization_buffer_free(blob);
    return build;
}

static double* even_ranks(const graph* g) {
    double* ranks = allocate(g->nodes, sizeof(double));
    for (size_t node = 0; node < g->nodes; ++node)
        ranks[node] = 1.0 / (double)g->nodes;
    return ranks;
}

/* What every node gets besides its edges: the random jumps, and the rank of the nodes with no way out. */
static double base_rank(const graph* g, const double* ranks) {
    double stranded = 0;
    for (size_t node = 0; node < g->nodes; ++node)
        stranded += g->shares[node] == 0 ? ranks[node] : 0;
    return (1 - DAMPING + DAMPING * stranded) / (double)g->nodes;
}

/* Copies `next` over `ranks`, and returns how far apart they were. */
static double take_ranks(const graph* g, double* ranks, const double* next) {
    double distance = 0;
    for (size_t node = 0; node < g->nodes; ++node) {
        distance += fabs(next[node] - ranks[node]);
        ranks[node] = next[node];
    }
    return distance;
}

static int rank_on_device(const graph* g, cccl_device_segmented_reduce_build_result_t build, double* ranks) {
    const size_t rank_bytes = g->nodes * sizeof(double);
    gather state = {copy_to_device(g->sources, g->edges * sizeof(uint32_t)), copy_to_device(ranks, rank_bytes),
                    copy_to_device(g->shares, rank_bytes)};
    const int64_t* offsets = copy_to_device(g->first_edge, (g->nodes + 1) * sizeof(int64_t));
    const cccl_iterator_t begins = array(offsets, int64);
    const cccl_iterator_t ends = array(offsets + 1, int64);
    double* sums = copy_to_device(ranks, rank_bytes);
    double base = 0;
    const cccl_value_t init = {float64, &base};

    size_t scratch_bytes = 0;
    CUdeviceptr scratch = 0;
    require_jitprim(cccl_device_segmented_reduce(build, NULL, &scratch_bytes, flows(&state), array(sums, float64),
                                                 g->nodes, begins, ends, plus, init, 0, NULL));
    CUDA(cuMemAlloc(&scratch, scratch_bytes));

    double* next = allocate(g->nodes, sizeof(double));
    int iterations = 0;
    do {
        base = base_rank(g, ranks);
        require_jitprim(cccl_device_segmented_reduce(build, (void*)scratch, &scratch_bytes, flows(&state),
                                                     array(sums, float64), g->nodes, begins, ends, plus, init, 0,
                                                     NULL));
        copy_to_host(next, sums, rank_bytes);
        double* previous = state.ranks;
        state.ranks = sums;
        sums = previous;
    } while (take_ranks(g, ranks, next) > TOLERANCE && ++iterations < 1000);

    const void* allocations[] = {state.sources, state.ranks, state.shares, offsets, sums, (void*)scratch};
    for (size_t index = 0; index < sizeof allocations / sizeof *allocations; ++index)
        free_on_device(allocations[index]);
    free(next);
    return iterations + 1;
}

static void rank_on_host(const graph* g, double* ranks) {
    double* next = allocate(g->nodes, sizeof(double));
    do {
        const double base = base_rank(g, ranks);
        for (size_t node = 0; node < g->nodes; ++node) {
            next[node] = base;
            for (int64_t in = g->first_edge[node]; in < g->first_edge[node + 1]; ++in)
                next[node] += ranks[g->sources[in]] * g->shares[g->sources[in]];
        }
    } while (take_ranks(g, ranks, next) > TOLERANCE);
    free(next);
}

/* Spoils `ranks`. */
static void print_top_five(const graph* g, double* ranks) {
    for (size_t place = 1; place <= 5 && place <= g->nodes; ++place) {
        size_t best = 0;
        for (size_t node = 1; node < g->nodes; ++node)
            best = ranks[node] > ranks[best] ? node : best;
        printf("%zu. node %-8" PRIu64 " %.7f\n", place, g->labels[best], ranks[best]);
        ranks[best] = -1;
    }
}

static void run_on_device(const graph* g) {
    const CUdevice device = use_first_device();
    char name[256];
    int major = 0;
    int minor = 0;
    CUDA(cuDeviceGetName(name, sizeof name, device));
    CUDA(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    CUDA(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    printf("Device: %s\n", name);

    double* ranks = even_ranks(g);
    double* reference = even_ranks(g);
    size_t blob_size = 0;
    const double start = milliseconds();
    cccl_device_segmented_reduce_build_result_t build = compile_and_round_trip(major, minor, &blob_size);
    require_jitprim(cccl_device_segmented_reduce_load(&build));
    const double built = milliseconds();
    const int iterations = rank_on_device(g, build, ranks);
    const double ranked = milliseconds();
    rank_on_host(g, reference);
    const double checked = milliseconds();
    require_jitprim(cccl_device_segmented_reduce_cleanup(&build));

    const double distance = take_ranks(g, reference, ranks);
    if (!(distance < 10 * TOLERANCE))
        errx(1, "the device's ranks differ from the CPU's by %g in all", distance);
    printf("Converged in %d iterations, and agrees with the CPU.\n", iterations);
    print_top_five(g, ranks);
    /* An emulator's times would say nothing. */
    if (strstr(name, "emulator") == NULL)
        printf("Compile, round trip and load: %.0f ms. GPU, with copies: %.1f ms. CPU: %.1f ms.\n", built - start,
               ranked - built, checked - ranked);
    free(ranks);
    free(reference);
}

int main(int argc, char** argv) {
    if (argc > 2)
        errx(2, "usage: pagerank [EDGE_LIST]");
    const graph g = sort_by_target(argc == 2 ? read_edge_list(argv[1]) : generate_power_law_graph(5000, 100000));
    printf("%s: %zu nodes, %zu edges\n", argc == 2 ? argv[1] : "A generated power-law graph", g.nodes, g.edges);

    CUdevice device = 0;
    if (cuInit(0) == CUDA_SUCCESS && cuDeviceGet(&device, 0) == CUDA_SUCCESS) {
        run_on_device(&g);
    } else {
        size_t blob_size = 0;
        cccl_device_segmented_reduce_build_result_t build = compile_and_round_trip(9, 0, &blob_size);
        printf("Compiled for sm_90, serialized to %zu bytes and deserialized.\n"
               "There is no GPU, so the kernel was not loaded or run, and no ranks were computed.\n",
               blob_size);
        require_jitprim(cccl_device_segmented_reduce_cleanup(&build));
    }
    free(g.labels);
    free(g.first_edge);
    free(g.sources);
    free(g.shares);
    return 0;
}
