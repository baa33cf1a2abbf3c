#include "algorithms/even_bins.hpp"
#include "algorithms/list.hpp"
#include "algorithms/parts.hpp"
#include "algorithms/tuning.hpp"
#include "kernels/histogram_launch.cuh"
#include "runtime/context.hpp"
#include "runtime/error.hpp"
#include "runtime/range_faults.hpp"

namespace jitprim {
namespace role {

constexpr Role<uint64_t> bins{"bins"};
constexpr Role<uint64_t> rows{"rows"};
constexpr Role<uint64_t> row_stride{"row_stride"};
constexpr IteratorRole edges{"edges"};
constexpr IteratorRole weights{"weights"};

} // namespace role
namespace {

u64 rows_of(const Call& call) {
    return larger<u64>(call[role::rows], 1);
}

u64 samples_of(const Call& call) {
    return call[role::bins] == 0 ? 0 : call[role::count] * rows_of(call);
}

// The padding between rows is not touched, and may hold another array.
Reach each_sample(const Run& run) {
    const Call& call = run.call;
    if (samples_of(call) == 0)
        return {};
    const u64 end = (rows_of(call) - 1) * call[role::row_stride] + call[role::count];
    return {end <= samples_of(call) ? end : call[role::count], end};
}

Reach each_bin(const Run& run) {
    return exactly(run.call[role::bins]);
}

Reach each_edge(const Run& run) {
    return exactly(samples_of(run.call) == 0 ? 0 : run.call[role::bins] + 1);
}

using Args = jitprim_histogram_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(in).required().reads(each_sample), JITPRIM_MEMBER(out).required().writes(each_bin),
                   JITPRIM_MEMBER(edges).reads(each_edge), JITPRIM_MEMBER(weights).reads(each_sample),
                   JITPRIM_MEMBER(count), JITPRIM_MEMBER(bins), JITPRIM_MEMBER(lower), JITPRIM_MEMBER(upper),
                   JITPRIM_MEMBER(rows), JITPRIM_MEMBER(row_stride), JITPRIM_MEMBER(includes_upper));

constexpr Computed<HistogramLaunch> launch_parameter{Role<HistogramLaunch>{"launch"}};
constexpr Computed<Bound> edges_bound{Role<Bound>{"bound of the edges"}};

enum Kernel : u32 { samples_kernel, rounding_kernel };

// A lane loads `vectors_per_lane` times `vector_items` samples at once.
JITPRIM_POLICY(HistogramPolicy, has_weights, has_edges, vectors_per_lane, vector_items);

constexpr u64 most_bins = (u64{1} << 31) - 1;

// A block's counters have 32 bits.
constexpr u64 most_samples_per_block = u64{1} << 31;

const Type& require_number(std::string_view label, const Type& type) {
    if (!type.is_integer() && !type.is_float())
        throw_unbuildable("{} has {}, and must have numbers", label, name_of(type));
    return type;
}

// The type in which samples are compared with edges.
std::string_view spell_comparable(const Type& sample, const Type& edge) {
    const auto fits_float = [](const Type& type) { return type.size <= (type.is_float() ? 4 : 2); };
    if (sample.is_float() || edge.is_float())
        return fits_float(sample) && fits_float(edge) ? "float" : "double";
    if (sample.is_unsigned() && edge.is_unsigned())
        return "u64";
    return sample.kind == CCCL_UINT64 || edge.kind == CCCL_UINT64 ? "AnyInteger" : "i64";
}

Parameter spell_bins(SourceWriter& source, const Request& request) {
    const Type& sample = require_number(role::in.name, request[role::in].value);
    if (request.has(role::edges) == request.has(role::lower) || request.has(role::lower) != request.has(role::upper))
        throw_invalid("either lower and upper, or edges, must be given");
    if (request.has(role::edges)) {
        const Type& edge = require_number(role::edges.name, request[role::edges].value);
        return nest("BinsWithEdges<{}, {}, {}>", spell_input(source, role::edges).parameter,
                    spell_comparable(sample, edge), request.is_on(role::includes_upper), edges_bound.as("Bound"));
    }
    if (!request[role::lower].is_same_as(request[role::upper]))
        throw_invalid("lower has {}, and upper has {}", name_of(request[role::lower]), name_of(request[role::upper]));
    require_number(role::lower.name, request[role::lower]);
    return spell_even_bins(request);
}

// Floats narrower than a double are counted in doubles in scratch, and rounded at the end.
bool is_rounded(const Type& counter) {
    return counter.is_float() && counter.size < sizeof(double);
}

void check_counters(const Request& request) {
    const Iterator& out = request[role::out];
    const Type& counter = require_number(role::out.name, out.value);
    if (!out.is_array() || (counter.is_integer() && counter.size < sizeof(u32)))
        throw_unbuildable("out must be an array of floats, or of integers of 32 or 64 bits");
    if (counter.is_float() && request.determinism() != CCCL_NOT_GUARANTEED)
        throw_invalid("out has {}, whose sums depend on the order of the samples: count in integers, or give "
                      "env.determinism as JITPRIM_NOT_GUARANTEED",
                      name_of(counter));
    const Iterator* const weights = request.find(role::weights);
    if (weights != nullptr && require_number(role::weights.name, weights->value).is_float() && !counter.is_float())
        throw_unbuildable("weights has {}, which would lose its fractions in out, {}", name_of(weights->value),
                          name_of(counter));
}

void design(SourceWriter& source, const Request& request) {
    check_counters(request);
    const bool has_weights = request.has(role::weights);
    source.include("kernels/histogram.cuh");
    source.parameter("bins", spell_bins(source, request));
    source.parameter("samples", Parts(source).input(role::in));
    source.parameter("weights", has_weights ? spell_input(source, role::weights).parameter : spell_discard(uint8_type));
    source.parameter("results", spell_output(source, role::out).parameter);
    source.parameter("count", spell_count(source, {role::in, role::weights}));
    source.parameter("launch", launch_parameter.as("HistogramLaunch"));
    source.kernel("jitprim_histogram", "Histogram");
    if (is_rounded(request[role::out].value))
        source.kernel("jitprim_histogram_round", "RoundCounters");

    // One large block a multiprocessor has room for the most bins, and the fewest copies to add up.
    choose_block(source, {.warps_per_block = 32, .blocks_per_sm = 1});
    const Iterator& array = request[role::in].fetcher();
    const bool loads_vectors = !has_weights && array.is_array() && !array.value.is_storage();
    const auto vector_items = static_cast<u32>(loads_vectors ? vector_bytes / array.value.size : 1);
    const u32 items_per_lane = choose_items_per_lane(request, smaller(4 * vector_items, 16U), 32);
    source.add_policy(HistogramPolicy{.has_weights = has_weights,
                                      .has_edges = request.has(role::edges),
                                      .vectors_per_lane = larger(items_per_lane / vector_items, 1U),
                                      .vector_items = vector_items});
}

void check_sizes(const Run& run) {
    const Call& call = run.call;
    const u64 stride = rows_of(call) > 1 ? call[role::row_stride] : call[role::count];
    if (stride < call[role::count] && !run.request.conventions.allows_overlapping_rows)
        throw_invalid("row_stride {} is below the count {} of a row", stride, call[role::count]);
    if (rows_of(call) > 1 && call.has_counts())
        throw_invalid("rows cannot be given with a count on the device");
    if (call[role::bins] > most_bins)
        throw_invalid("bins is {}, past the limit of {}", call[role::bins], most_bins);
    if (larger<u64>(call[role::count], stride) > (u64{1} << 61) / rows_of(call))
        throw_invalid("the count, rows and row_stride pass 2^61 samples");
}

HistogramLaunch lay_out_samples(const Run& run) {
    const Call& call = run.call;
    if (rows_of(call) > 1 && call[role::row_stride] != call[role::count])
        return {.row_items = call[role::count], .rows = rows_of(call), .row_stride = call[role::row_stride]};
    HistogramLaunch launch{.row_items = samples_of(call), .rows = 1};
    if (const u32 vector_items = run.policy<HistogramPolicy>().vector_items; vector_items > 1) {
        const u64 before_boundary =
            (0 - call[role::in].fetcher().address()) % vector_bytes / (vector_bytes / vector_items);
        launch.find_vectors(before_boundary, vector_items);
    }
    return launch;
}

void enqueue_samples(Run& run, HistogramLaunch& launch, u64 counter_bytes) {
    const CUdevice device = current_device();
    const auto& block = run.policy<BlockPolicy>();
    const u64 samples = samples_of(run.call);
    const u64 part_bytes = launch.bins * (run.policy<HistogramPolicy>().has_weights != 0 ? counter_bytes : sizeof(u32));
    const bool counts_in_shared = part_bytes <= most_shared_bytes_per_block(device);
    launch.counts_in_shared = counts_in_shared;
    // A block should count at least as many samples as it has counters to add up.
    const u64 worthwhile =
        divide_up(samples, larger<u64>(u64{16} * threads_in(block), counts_in_shared ? launch.bins : 0));
    // The blocks also share the check of the edges, which may far outnumber the samples.
    const u64 for_edges = run.policy<HistogramPolicy>().has_edges != 0 ? launch.bins / (4 * threads_in(block)) : 0;
    const u64 resident = u64{multiprocessor_count(device)} * block.blocks_per_sm;
    const u64 blocks =
        larger(smaller(larger(worthwhile, for_edges), resident), divide_up(samples, most_samples_per_block));
    run.launch(samples_kernel, {.blocks = static_cast<u32>(blocks),
                                .threads_per_block = threads_in(block),
                                .shared_bytes = static_cast<u32>(counts_in_shared ? part_bytes : 0)});
}

void enqueue(Run& run) {
    check_sizes(run);
    const auto bins = static_cast<u32>(run.call[role::bins]);
    const Items& out = run.call[role::out];
    const bool rounds = is_rounded(out.value);
    const u64 counter_bytes = rounds ? sizeof(double) : out.value.size;
    ScratchLayout layout;
    layout.add(rounds ? bins * counter_bytes : 0);
    if (!run.prepare(layout) || bins == 0)
        return;
    const bool has_edges = run.call.find(role::edges) != nullptr;
    if (has_edges)
        run.set(edges_bound, bound_of(u64{bins} + 1, RangeFault::edge));
    const bool may_count = has_edges || set_even_bins(run, bins);

    HistogramLaunch& launch = run.set(launch_parameter, lay_out_samples(run));
    launch.bins = bins;
    launch.counters = rounds ? run.acquire_scratch() : const_cast<void*>(out.data);
    enqueue_zeroing(launch.counters, bins * counter_bytes, run.stream);
    if (may_count && samples_of(run.call) != 0)
        enqueue_samples(run, launch, counter_bytes);
    if (const u32 threads = threads_in(run.policy<BlockPolicy>()); rounds)
        run.launch(rounding_kernel, {.blocks = blocks_for(bins, threads), .threads_per_block = threads});
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(histogram);

} // namespace jitprim
